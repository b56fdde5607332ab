"""The rules and `calibrate` are one analysis."""

import json

import numpy as np
import pandas as pd
from made_up import frame, linear
from workflow.projects import run, write_config

import plsflow


def test_a_run_gives_the_summary_and_the_tables_of_calibrate(tmp_path):
    X, Y = linear(36)
    messy = frame(X, Y, kind=np.where(Y[:, 0] > 10, "high", "low"), batch=np.arange(36) // 2)
    messy.loc[3, "y1"] = messy.loc[5, "x2"] = np.nan
    messy.to_csv(tmp_path / "messy.csv", index=False)
    frame(X, Y[:, :1]).iloc[:, 1:].to_csv(tmp_path / "nameless.csv", index=False)
    datasets = {
        "messy": {"responses": ["y0", "kind", "y1"], "group": "batch", "test": {"random": 0.2}},
        "nameless": {"responses": ["y0"]},
    }
    keys = {"recipes": "auto", "methods": None, "max_components": 4, "seed": 2}
    keys["validation"] = {"folds": 4, "permutations": 9}
    write_config(
        tmp_path, datasets={k: {"file": f"{k}.csv"} | v for k, v in datasets.items()}, **keys
    )
    run(tmp_path)
    for name, dataset in datasets.items():
        result, folder = (
            plsflow.calibrate(tmp_path / f"{name}.csv", **dataset, **keys),
            tmp_path / "results" / name,
        )
        assert json.loads((folder / "summary.json").read_text("utf-8")) == result.summary
        result.write(tmp_path / name)
        for table in ("predictions.csv", "candidates.csv", "variables.csv"):
            pd.testing.assert_frame_equal(
                *(pd.read_csv(own / table) for own in (folder, tmp_path / name))
            )
