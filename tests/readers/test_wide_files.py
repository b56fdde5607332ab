"""Tables with more columns than rows, which are parsed a row at a time."""

import numpy as np
import pandas as pd
import pytest

import plsflow
from plsflow.errors import InputError


@pytest.fixture(params=[3000, 40_000], ids=["wide", "header longer than the top"])
def frame(request):
    rng = np.random.default_rng(0)
    names = [f"gene{n}x" for n in range(request.param)]
    frame = pd.DataFrame(rng.normal(size=(14, len(names))).round(4), columns=names)
    frame.iloc[11, [0, 5, 6, 7, -1]] = np.nan
    frame.insert(0, "y", ["ill, badly", "well"] * 7)
    return frame.set_axis(pd.Index([f"{n:03}" for n in range(14)], name="sample"))


@pytest.mark.parametrize(
    "style", [{}, {"sep": ";", "decimal": ","}, {"sep": "\t", "na_rep": "NA"}, {"na_rep": "#N/A"}]
)
def test_a_wide_table_keeps_its_ids_classes_numbers_and_gaps(frame, style, tmp_path):
    frame.to_csv(tmp_path / "wide.csv", **style)
    data = plsflow.read(tmp_path / "wide.csv", responses="y")
    assert data["sample"].values.tolist() == frame.index.tolist()
    assert data["Y"].values[:, 0].tolist() == [0, 1] * 7
    np.testing.assert_allclose(data["X"], frame.iloc[:, 1:], rtol=1e-15)


def test_a_word_deep_in_a_wide_table_is_named(frame, tmp_path):
    frame["gene999x"] = [*frame["gene999x"][:-1], "<LOD"]
    frame.to_csv(tmp_path / "wide.csv")
    with pytest.raises(InputError, match='row 15, column "gene999x": "<LOD"'):
        plsflow.read(tmp_path / "wide.csv", responses="y")
