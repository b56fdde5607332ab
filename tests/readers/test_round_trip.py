"""Seeded tables, written in random ways, read back exactly."""

import csv
import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from plsflow import read


@pytest.mark.parametrize("seed", range(150))
def test_a_written_table_reads_back_exactly(write, seed):
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    count, width = pick(3, 8, 40, 200), pick(1, 3, 12, 60)
    values = rng.normal(pick(0, 50), 10.0 ** rng.integers(-4, 4), (count, 1 + width))
    values[2:][rng.random((count - 2, 1 + width)) < pick(0, 0.05)] = np.nan
    spectral = width >= 3 and pick(True, False)
    axis = 1100.5 + pick(2, -4) * np.arange(width)
    names = [f"{chr(97 + n % 26)}{'q' * (n // 26)}v" for n in range(width)]
    style = pick("s{}", "{:04d}", "lot {}, top", "Größe {}")
    ids = [style.format(n) for n in rng.permutation(count)]
    separator, decimal, gap = pick(",", ";", "\t", "|"), pick(".", ","), pick("", "NA", "NaN")
    workbook = pick(False, False, False, True) and count < 200

    def cell(number):
        if np.isnan(number):
            return gap
        # Sixteen digits are all that a workbook keeps.
        return float(number) if workbook else repr(float(number)).replace(".", decimal)

    values = np.array([[float(f"{number:.14g}") for number in row] for row in values])
    header = [
        pick("sample", "ID", ""),
        pick("fat", "FAT"),
        *(map(cell, axis) if spectral else names),
    ]
    rows = [header, *([name, *map(cell, row)] for name, row in zip(ids, values, strict=True))]
    if pick(False, False, False, True):
        rows = list(zip(*rows, strict=True))
    rows = [*pick([], [["Results of 2024"], []]), *rows, *pick([], [[], ["Checked by the lab"]])]
    if workbook:
        path = write({"Sheet": rows}, "data.xlsx")
    else:
        text, quoting = io.StringIO(), pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
        ending = pick("\n", "\r\n")
        csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending).writerows(
            rows
        )
        path = write(text.getvalue(), encoding=pick("utf-8", "utf-8-sig", "utf-16"))

    data = read(path, responses="fat")
    assert_array_equal(data.X, values[:, 1:])
    assert_array_equal(data.Y, values[:, :1])
    assert list(data["id"].values) == ids
    assert_array_equal(data["variable"], axis if spectral else names)
