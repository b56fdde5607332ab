"""Small files that the readers' tests write for themselves."""

import numpy as np
import openpyxl
import pytest


@pytest.fixture
def write(tmp_path):
    """Write text, or rows of cells as CSV or as a workbook, and return the path."""

    def write_file(content, name="data.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(content, dict):
            book = openpyxl.Workbook()
            book.remove(book.active)
            for title, rows in content.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(list(row))
            book.save(path)
            return path
        if not isinstance(content, str):
            content = "".join(",".join(map(str, row)) + "\n" for row in content)
        path.write_bytes(content.encode(encoding))
        return path

    return write_file


@pytest.fixture
def curves():
    """Six spectra of 30 points, from 900 to 958."""
    axis = np.arange(900, 960, 2)
    heights = np.random.default_rng(0).uniform(0.5, 1.5, (6, 1))
    return axis, np.round(heights * (0.2 + np.exp(-(((axis - 930) / 12) ** 2))), 5)
