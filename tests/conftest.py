import os
from pathlib import Path

import pytest

import plsflow

TECATOR = Path(__file__).parents[1] / "examples" / "tecator" / "tecator.csv"


@pytest.fixture(scope="session")
def reference():
    """The folder of public data and other tools' answers, which is not ours to ship."""
    folder = os.environ.get("PLSFLOW_REFERENCE_DATA")
    if not folder:
        pytest.skip("PLSFLOW_REFERENCE_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def tecator_file():
    return TECATOR


@pytest.fixture(scope="session")
def tecator():
    test = {"column": "set", "value": "test"}
    return plsflow.read(TECATOR, responses=["moisture", "fat", "protein"], test=test)
