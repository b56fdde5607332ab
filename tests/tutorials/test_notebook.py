"""The example notebook's cells run, in order."""

import json
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

FOLDER = Path(__file__).parents[2] / "examples" / "tecator"


def test_the_notebook_goes_from_a_dataframe_to_figures_and_a_report(tmp_path, monkeypatch):
    shutil.copy(FOLDER / "tecator.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in json.loads((FOLDER / "calibrate.ipynb").read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    plt.close("all")
    errors = names["new"].predicted.values[:, 0] - names["table"].fat[names["is_test"]]
    assert np.sqrt(np.mean(errors**2)) < 0.45
    assert names["ax"].collections or names["ax"].lines
    assert (tmp_path / "fat" / "report.html").exists()
