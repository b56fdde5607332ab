"""Each message's advice is followed, word for word, and must lead to the right table."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from plsflow import InputError, read
from plsflow.config.text import parse_yaml
from plsflow.metadata import facts, notes
from plsflow.readers import read_new
from plsflow.readers.description import description

FAULTS = Path(__file__).parent / "faults"
ROWS = "".join(f"s{n},{n}.5,{n * n % 7}.25,{n % 4}\n" for n in range(8))


def advice_in(text):
    return [parse_yaml(keys, "advice") for keys in re.findall(r"`(\w+: [^`]+)`", text)]


def followed(path, **options):
    """The message, and the dataset that each piece of its advice gives."""
    with pytest.raises(InputError) as fault:
        read(path, **options)
    return str(fault.value), [read(path, **options | keys) for keys in advice_in(str(fault.value))]


def test_all_the_words_of_a_historian_are_in_one_message():
    path = FAULTS / "historian_states_one_at_a_time/data.csv"
    message, (filled, narrowed) = followed(path, responses="purity")
    assert '["Bad Input", "I/O Timeout", "Shutdown"]' in message
    assert np.isnan(filled.X).sum() == 4
    assert narrowed.sizes["variable"] == filled.sizes["variable"] - 3


def test_advice_keeps_the_missing_words_that_were_given_and_sums_up_limits(write):
    cells = ["x", "<0.1", "<0.2", "<0.3", "<0.4", "1.5", "2.5", "0.7", "9", "4", "3.3"]
    path = write([["id", "a", "b"], *([f"s{n}", c, n * n] for n, c in enumerate(cells))])
    message, (filled, _) = followed(path, missing="x")
    assert '["x", "<*"]' in message and np.isnan(filled.X).sum() == 5


def test_mixed_decimal_marks_get_no_advice_but_to_correct_them(write):
    path = FAULTS / "mixed_decimal_marks/data.csv"
    message, datasets = followed(path, responses="purity")
    assert 'Write every number with "."' in message and not datasets
    assert read(write(path.read_text().replace(",", ".")), responses="purity").X.max() == 1230


def test_the_axes_of_one_table_are_named_and_each_can_be_picked():
    path = FAULTS / "three_prefixed_axes/data.csv"
    message, (first, every) = followed(path, responses="fat")
    assert '"spectrum_*", "wr_raw_*", "sample_raw_*"' in message
    assert first.X.shape == (20, 30) and facts(first)["spectral"] and every.X.shape == (20, 90)
    last = read(path, responses="fat", predictors="sample_raw_*")
    assert_array_equal(last.X, every.X[:, 60:])
    again = read_new(path, last["variable"].values, [], {"predictors": ["sample_raw_*"]})
    assert_array_equal(again.X, last.X)


def test_the_sections_of_a_stacked_export_are_named_and_each_can_be_picked():
    path = FAULTS / "stacked_sections/plate.csv"
    message, (medians,) = followed(path)
    assert '"Median", "Count"' in message
    counts = read(path, section="count")
    assert medians.X.shape == counts.X.shape == (10, 4)
    assert list(medians.X[0, :2]) == [1460, 375] and list(counts.X[-1, :2]) == [109, 91]
    with pytest.raises(InputError, match='Did you mean "Median"'):
        read(path, section="Medain")


@pytest.mark.parametrize("header", ["id,y,a,b\n", "id,900,902,904\n"])
def test_a_repeated_header_gives_one_section_or_all_the_rows(write, header):
    _, (one, both) = followed(write(header + ROWS + header + ROWS.replace("s", "t")))
    assert (one.sizes["sample"], both.sizes["sample"]) == (8, 16)


def test_stacked_tables_of_other_columns_are_not_read_as_one(write):
    path = write("id,y,a,b\n" + ROWS + "\nid,p,q,r\n" + ROWS)
    assert list(followed(path)[1][0]["variable"]) == ["y", "a", "b"]
    assert list(read(path, section=2)["variable"]) == ["p", "q", "r"]


def test_several_quantities_for_each_sample_are_named(write):
    header = [f"s{n} Peak {what}" for n in range(4) for what in ("area", "height")]
    values = np.random.default_rng(0).integers(100, 900, (5, 8))
    path = write([["row m/z", *header], *([150.5 + 7 * n, *row] for n, row in enumerate(values))])
    message, (areas,) = followed(path)
    assert '"Peak area", "Peak height"' in message
    assert_array_equal(areas.X, values[:, ::2].T)


def test_a_line_that_is_one_quoted_cell_is_named():
    with pytest.raises(InputError, match="each line is one quoted cell"):
        read(FAULTS / "whole_line_quoted/data.csv", responses="kind")


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("id,y,a,b\n" + ROWS + "t,1,2\nu,1,2,3,4\nv,1,2,3\n", 1),
        ("id;y;a\np;1;1,234\nq;2;5,678\n", 2),
        ("id;y;a\np;1.5;1,234\nq;2.25;5,678\n", 1),
        ("id,y,a,b\n" + ROWS + "t,lost,n.d.,inf\nu,3,2,1\n", 1),
        ("id,y,a,b\n" + ROWS + ",1,2,3\n", 1),
        ("id,y,900,902,9O4,906\np,1,2,3,4,5\nq,2,4,3,2,1\n", 1),
    ],
)
def test_every_key_that_a_message_spells_out_works(write, text, count):
    assert len(followed(write(text), responses="y")[1]) == count


def test_a_response_of_zeros_and_ones_gets_a_hint_that_works(write):
    path = write("id,ill,a\np,0,1.5\nq,1,2\nr,1,4\n")
    (keys,) = advice_in(notes(read(path, responses="ill"))[0])
    assert facts(read(path, responses="ill", **keys))["classes"] == {"ill": ["0", "1"]}


def test_a_response_that_is_not_found_points_to_the_other_sheets_and_to_no_wavelength(
    write, curves
):
    axis, spectra = curves
    scans = [["id", *axis, "oil"], *([f"s{n}", *row, n * n] for n, row in enumerate(spectra))]
    book = write({"NIR": scans, "Lab": [["id", "RON"], ["s1", 88]]}, "fuel.xlsx")
    with pytest.raises(InputError, match=r'Choose from "id", "oil". .* sheet \("Lab"\), set `resp'):
        read(book, responses="RON")


def test_inspect_says_once_what_was_left_out(write):
    path = write("Trial 4\nid,y,a,b\n" + ROWS)
    text = " ".join(description(read(path, responses="y", ignore="b")).split())
    assert (text.count("Trial 4"), text.count('"b" (by `ignore`)')) == (1, 1)
