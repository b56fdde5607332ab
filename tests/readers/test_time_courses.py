"""Long tables, cubes, their wide form, and blocks."""

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_array_equal

from plsflow import InputError, read
from plsflow.readers import ReadOptions, read_new

SIGNALS, TIMES = ["AKT", "ERK"], [0, 5, 15]
CUBE = np.array([[[1, 4, 1], [2, 2, 8]], [[0, 3, 6], [5, 1, 0]], [[7, 7, 1], [3, 9, 6]]], float)
DEATH = {"none": 0.5, "EGF": 1.5, "TNF": 4.5}
LONG = {"condition": "cue", "signal": "protein", "time": "min", "value": "level"}


def long_rows():
    return [["cue", "protein", "min", "level", "death"]] + [
        [cue, SIGNALS[s], TIMES[t], CUBE[c, s, t], death]
        for c, (cue, death) in enumerate(DEATH.items())
        for t in (2, 0, 1)
        for s in (1, 0)
    ]


def wide_rows(label):
    names = [label.format(signal=signal, time=time) for signal in SIGNALS for time in TIMES]
    rows = ([*pair, *row.ravel()] for pair, row in zip(DEATH.items(), CUBE, strict=True))
    return [["cue", "death", *names], *rows]


def test_long_table_unfolds_with_derived_features(write):
    data = read(write(long_rows()), responses="death", long=LONG, derive=["area", "peak", "mean"])
    assert list(data["id"]) == list(DEATH) and list(data.Y[:, 0]) == list(DEATH.values())
    assert list(data["variable"][:6]) == [f"AKT@{at}" for at in (0, 5, 15, "peak", "mean", "area")]
    assert_array_equal(data.X[0, :6], [1, 4, 1, 4, 2, 37.5])
    assert_array_equal(data["time"][6:], [0, 5, 15, np.nan, np.nan, np.nan])
    assert list(data["feature"][2:4]) == ["", "peak"] and list(data["signal"][5:7]) == SIGNALS


def test_long_wide_cube_and_saved_forms_agree(write, tmp_path):
    options = {"responses": "death", "derive": "peak"}
    long = read(write(long_rows()), long=LONG, **options)
    cube = xr.Dataset(
        {"level": (("time", "cue", "signal"), CUBE.transpose(2, 0, 1))},
        {"cue": list(DEATH), "signal": SIGNALS, "time": TIMES},
    )
    cube.assign(death=("cue", list(DEATH.values()))).to_netcdf(tmp_path / "cube.nc")
    long.to_netcdf(tmp_path / "saved.nc")
    pattern = "{signal}_{time}min"
    for other in (
        read(write(wide_rows("{signal}@{time}")), **options),
        read(write(wide_rows(pattern)), wide=pattern, **options),
        read(tmp_path / "cube.nc", **options),
        read(tmp_path / "saved.nc"),
    ):
        xr.testing.assert_equal(other, long)


def test_repeated_measurements_are_refused_or_averaged(write):
    path = write([*long_rows(), ["none", "AKT", 0, 3, 0.5]])
    with pytest.raises(InputError, match='row 20: a second value of AKT@0 for "none"'):
        read(path, long=LONG)
    assert read(path, long=LONG | {"replicates": "mean"}).X[0, 0] == 2


def test_a_response_must_be_constant_within_a_condition(write):
    with pytest.raises(InputError, match=r'row 20, column "death": "9" differs from "0.5"'):
        read(write([*long_rows(), ["none", "AKT", 30, 3, 9]]), responses="death", long=LONG)


def test_new_time_courses_derive_features_from_the_model_s_times_only(write):
    options = {"long": LONG, "derive": ["peak"]}
    train = read(write(long_rows()), **options)
    stored = ReadOptions.parse({"file": "x", **options}).layout_options()
    labels = train["variable"].values
    plain = [
        ["sample", *labels],
        *([n, *row] for n, row in zip(DEATH, train.X.values, strict=True)),
    ]
    later = [*long_rows(), ["none", "AKT", 60, 99, 0.5]]
    for rows in (later, wide_rows("{signal}@{time}"), plain):
        new = read_new(write(rows, "new.csv"), labels, [], stored)
        assert_array_equal(new.X.sel(variable=labels), train.X)


def test_blocks_join_by_id_for_fitting_and_for_new_samples(write, tmp_path):
    main = write("id,y,pH\np,1,7.5\nq,2,6.5\nr,3,7\n", "run/chem.csv")
    blocks = {"nir": write("id;900 nm;902 nm;904 nm\nq;4;6;5\np;1;3;2\n", "run/nir.csv")}
    data = read(main, responses="y", blocks=blocks)
    labels = data["variable"].values
    assert list(labels) == ["chem:pH", "nir:900", "nir:902", "nir:904"]
    assert list(data["block"]) == ["chem", "nir", "nir", "nir"]
    assert_array_equal(data.X, [[7.5, 1, 3, 2], [6.5, 4, 6, 5], [7, np.nan, np.nan, np.nan]])
    stored = ReadOptions.parse({"file": main, "blocks": blocks}).layout_options()
    assert_array_equal(read_new(tmp_path / "run", labels, ["y"], stored).X, data.X)
    assert_array_equal(
        read_new(write([labels, [7, 1, 2, 3]]), labels, [], stored).X, [[7, 1, 2, 3]]
    )


def test_conditions_whose_parts_join_to_one_name_stay_apart(tmp_path):
    rows = ["cue,dose,signal,time,value", "a_b,c,ERK,0,1", "a_b,c,ERK,5,2", "a,b_c,ERK,0,3"]
    (tmp_path / "long.csv").write_text("\n".join([*rows, "a,b_c,ERK,5,4"]))
    data = read(tmp_path / "long.csv", long={"condition": ["cue", "dose"], "replicates": "mean"})
    assert_array_equal(data.X, [[1, 2], [3, 4]])
    assert "not used as predictors" not in data.attrs["notes"]
