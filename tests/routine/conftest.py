import pandas as pd
import pytest
from click.testing import CliRunner
from routine.meat import QUICK

import plsflow
from plsflow.cli import main


@pytest.fixture(scope="session")
def meat(tecator_file):
    return pd.read_csv(tecator_file, index_col=0)


@pytest.fixture(scope="session")
def calibration(tecator_file):
    return plsflow.calibrate(
        tecator_file,
        responses=["fat", "protein"],
        test={"column": "set", "value": "test"},
        report={"units": {"fat": "%"}},
        accept={"fat": {"rmse": 4}},
        **QUICK | {"average": True},
    )


@pytest.fixture
def command(calibration, meat, tmp_path, monkeypatch):
    """Runs the command line beside model.nc and new.csv, which holds the test samples."""
    monkeypatch.chdir(tmp_path)
    plsflow.save(calibration.model, "model.nc")
    meat[meat.set == "test"].to_csv("new.csv")
    return lambda line: CliRunner().invoke(main, line.split(), catch_exceptions=False)
