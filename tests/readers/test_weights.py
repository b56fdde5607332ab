import pytest

import plsflow

TABLE = "sample,w,y,a,b\ns1,1,1,2,7\ns2,{},2,3,1\ns3,0.5,4,1,5\n"


def test_a_weight_column_is_a_coordinate_and_no_predictor(tmp_path):
    (file := tmp_path / "t.csv").write_text(TABLE.format(2))
    data = plsflow.read(file, responses="y", weights="w")
    assert data["weight"].values.tolist() == [1, 2, 0.5]
    assert data["variable"].values.tolist() == ["a", "b"]


@pytest.mark.parametrize("cell", ["-1", ""])
def test_a_negative_or_missing_weight_is_refused_with_its_place(tmp_path, cell):
    (file := tmp_path / "t.csv").write_text(TABLE.format(cell))
    with pytest.raises(plsflow.InputError, match=r'row 3, column "w".*at least 0'):
        plsflow.read(file, responses="y", weights="w")
