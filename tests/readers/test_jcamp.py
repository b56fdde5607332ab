"""JCAMP-DX: the standard's forms of a table, its blocks, and its checks."""

from itertools import groupby
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from plsflow import InputError, read

FAULTS = Path(__file__).parent / "faults" / "jcamp"
PLAIN = [[1, 2, 4, 3]]


def block(lines, count, form="XYDATA=(X++(Y..Y))", more=""):
    labels = f"##TITLE=t\n##FIRSTX=100\n##LASTX={99 + count}\n##NPOINTS={count}\n{more}"
    return f"{labels}##{form}\n{lines}\n##END=\n"


def lettered(number, positive, negative):
    first, *rest = str(abs(number))
    return (negative if number < 0 else positive)[int(first)] + "".join(rest)


def difdup(values, width):
    """The standard's most compressed form, with a check value at the start of each line."""
    lines = []
    for start in [*range(0, len(values) - 1, width), len(values) - 1]:
        line = f"{100 + start}{lettered(values[start], '@ABCDEFGHI', ' abcdefghi')}"
        for step, run in groupby(np.diff(values[start : start + width + 1])):
            count = len(list(run))
            line += lettered(step, "%JKLMNOPQR", " jklmnopqr")
            line += lettered(count, " STUVWXYZs", "") if count > 1 else ""
        lines.append(line)
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("comment_on_data", PLAIN),
        ("comment_on_label", PLAIN),
        ("cr_line_ends", PLAIN),
        ("label_spelling", PLAIN),
        ("points_comment", PLAIN),
        ("dif_then_sqz", [[5, 6, 7, 15]]),
        ("sqz_dup", [[5, 10, 10, 10]]),
        ("long_dup", [np.arange(5, 11.5, 0.5)]),
        ("invalid_point", [[1, np.nan, 4, 3]]),
        ("two_blocks", [[1, 2, 4, 3], [10, 20, 40, 30]]),
    ],
)
def test_each_form_gives_its_values(name, expected):
    data = read(FAULTS / f"{name}.jdx")
    assert_array_equal(data.X, expected)
    assert_array_equal(data["variable"], 400 + 2 * np.arange(len(expected[0])))


@pytest.mark.parametrize(
    ("name", "cause"),
    [("points_truncated", "3 points, and NPOINTS is 4"), ("link_with_ntuples", "no number for")],
)
def test_no_point_or_block_is_dropped_in_silence(name, cause):
    with pytest.raises(InputError, match=cause):
        read(FAULTS / f"{name}.jdx")


@pytest.mark.parametrize(
    ("name", "points", "total"),
    [("dupinc2", 3734, 237612.6), ("jtpolys", 1844, 1794.158), ("xyinc1", 3601, 2291.479)],
)
def test_the_public_test_files_give_their_sums(reference, name, points, total):
    data = read(reference / f"faults/jcamp_public/{name}.jdx")
    assert data.X.shape == (1, points)
    assert float(data.X.sum()) == pytest.approx(total, rel=3e-7)


@pytest.mark.parametrize("seed", range(10))
def test_compressed_values_come_back_exactly(write, seed):
    random = np.random.default_rng(seed)
    steps = random.integers(-60, 60, 30) * random.choice([0, 1, 1000], 30)
    values = np.cumsum(np.repeat(steps, random.choice([1, 1, 2, 23], 30)))
    text = block(difdup(values, width=random.integers(2, 40)), len(values))
    assert_array_equal(read(write(text, "x.jdx")).X, [values])


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("100+1-2+30-4", [1, -2, 30, -4]),
        ("1.0E+02 1.5E-01,2e1\n102;-.5 4.", [0.15, 20, -0.5, 4]),
        ("100E1E2e3E", [51, 52, -53, 5]),
        ("100AJ\n101BTK\n103D", [1, 2, 2, 4]),
        ("100AJU\n103@", [1, 2, 3, 4]),
    ],
)
def test_signs_exponents_and_letters_are_told_apart(write, lines, expected):
    assert_allclose(read(write(block(lines, 4), "x.jdx")).X, [expected])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (block("100AJ\n101CJJ", 4), "line 7: its check value is 3, but .* ends with 2"),
        (block("103 4 5 6\n100 1 2 3", 6), "line 6: it starts at 103"),
        (block("100AJs99999999999", 4), "more points than NPOINTS"),
        (block("100 1 2 # 4", 4), "line 6: .* is not a value"),
        (block("100 1 2 3 45", 4).partition("5\n")[0], "cut off"),
        (block("100,1\n101\n102,3", 3, "XYPOINTS=(XY..XY)"), "line 7: it does not hold pairs"),
        (block("100 1 2 3 4", 4, more="##YFACTOR=half\n"), "no number for YFACTOR"),
    ],
)
def test_a_failed_check_names_its_place(write, text, cause):
    with pytest.raises(InputError, match=cause):
        read(write(text, "x.jdx"))


def test_each_page_of_ntuples_is_a_spectrum_and_a_list_of_peaks_is_not(write):
    pages = (
        "##TITLE=n\n##NTUPLES=IR\n##SYMBOL=X, R, I\n##VAR_DIM=3, 3, 3\n##FIRST=100, 1, 1\n"
        "##LAST=102, 1, 1\n##FACTOR=2,\n 0.5, 1\n"
        "##PAGE=N=1\n##DATA TABLE=(X++(R..R)), XYDATA\n50 2 4 8\n"
        "##PAGE=N=2\n##DATA TABLE=(X++(I..I)), XYDATA\n50 7 7 7\n"
        "##PAGE=N=3\n##DATA TABLE=(X++(R..R)), XYDATA\n50 6 2 0\n##END NTUPLES=IR\n##END=\n"
    )
    peaks = block("101,9", 1, "PEAK TABLE=(XY..XY)")
    text = f"##TITLE=all\n##BLOCKS=3\n{block('100 5 9 6', 3)}{peaks}{pages}##END=\n"
    assert_array_equal(read(write(text, "x.jdx")).X, [[5, 9, 6], [1, 2, 4], [3, 1, 0]])
