"""Every release must read these files of format 2 alike. Never write them anew.

They were fitted to every fifth channel of 48 of Tecator's samples: an average for a number and a
class, and local PLS of a logarithm. The notice in examples/tecator applies.
"""

from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from plsflow.stages.predict import predict_file

FOLDER = Path(__file__).parent / "format_2"
EXPECTED = pd.read_csv(FOLDER / "expected.csv", index_col=["file", "sample", "response"])


@pytest.mark.parametrize("file", ["average.nc", "local.nc"])
def test_a_file_of_format_2_gives_the_answers_it_gave_when_written(file):
    expected = EXPECTED.loc[file].dropna(axis="columns", how="all")
    found = predict_file(FOLDER / file, FOLDER.with_name("format_1") / "new.csv")
    found = found.drop_dims("class", errors="ignore").to_dataframe().loc[expected.index]
    for name in expected:
        assert_allclose(found[name], expected[name], rtol=1e-7, err_msg=name)
