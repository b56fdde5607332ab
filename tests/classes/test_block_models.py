"""Models of blocks and of time courses."""

import numpy as np
import pandas as pd
import pytest
from made_up import linear, spectra
from scipy.signal import savgol_filter
from scipy.stats import zscore
from sklearn.cross_decomposition import PLSRegression

import plsflow
from plsflow import calibrate, storage
from plsflow.readers import ReadOptions, read_dataset

QUICK = {"permutations": 0}


def read(entry):
    return read_dataset(ReadOptions.parse(entry))


@pytest.fixture
def blocks(tmp_path):
    """Two lab values that explain y, beside 150 variables of noise in another row order."""
    generator = np.random.default_rng(0)
    ids = pd.Index([f"s{row}" for row in range(40)], name="sample")
    lab = pd.DataFrame(generator.normal(size=(40, 2)), ids, ["pH", "salt"])
    genes = pd.DataFrame(generator.normal(size=(40, 150)), ids).add_prefix("gene_")
    y = lab.pH - lab.salt + 0.1 * generator.normal(size=40)
    lab.assign(y=y).to_csv(tmp_path / "lab.csv")
    genes[::-1].to_csv(tmp_path / "genes.csv")
    entry = {"file": tmp_path / "lab.csv", "responses": "y"}
    return lab, genes, y, entry | {"blocks": {"genes": tmp_path / "genes.csv"}}


def test_block_scaling_divides_each_block_by_the_root_of_its_size(blocks, tmp_path):
    lab, genes, y, entry = blocks
    Z = np.hstack([own / own.std() / np.sqrt(own.shape[1]) for own in (lab, genes)])
    expected = PLSRegression(2, scale=False).fit(Z, y).predict(Z)
    result = calibrate(**entry, validation=QUICK, methods="pls", components=2)
    storage.save(result.model, tmp_path / "model.nc")
    data = read(entry)
    in_python = plsflow.fit(data.X, data.Y, "pls", 2, ["autoscale", "block_scale"])
    for model in (tmp_path / "model.nc", in_python):
        np.testing.assert_allclose(plsflow.predict(model, data.X).predicted[:, 0], expected)


def test_a_big_block_of_noise_drowns_a_small_one_only_without_block_scaling(blocks):
    scaled, drowned = (
        calibrate(**blocks[3], recipes={"a": r}, validation=QUICK) for r in ("auto", ["autoscale"])
    )
    assert scaled.summary["responses"]["y"]["q2_nested"] > 0.9
    assert drowned.summary["responses"]["y"]["q2_nested"] < 0.5
    shares = scaled.response("y").blocks
    assert shares.shares[shares.names == "lab"] > 0.8


@pytest.fixture
def instruments(tmp_path):
    """Lab values and two spectra, as tables and as a dataset's entry."""
    nir, y = spectra(np.arange(1000.0, 1060, 2))
    raman = spectra(np.arange(900.0, 400, -20), seed=1)[0]
    lab = pd.DataFrame(linear(variables=2)[0], y.index, ["pH", "salt"])
    for name, table in {"lab": lab.assign(y=y), "nir": nir, "raman": raman}.items():
        table.rename_axis("sample").to_csv(tmp_path / f"{name}.csv")
    files = {name: tmp_path / f"{name}.csv" for name in ("nir", "raman")}
    return lab, nir, raman, y, {"file": tmp_path / "lab.csv", "responses": "y", "blocks": files}


def test_each_block_takes_its_own_steps(instruments, tmp_path):
    lab, nir, raman, y, entry = instruments
    slope = savgol_filter(nir, 7, 2, deriv=1, delta=2)[:, :21]
    even = np.array(
        [
            np.interp(np.arange(900, 419, -30), raman.columns[::-1], row[::-1])
            for row in raman.values
        ]
    )
    Z = np.hstack([lab / lab.std(), slope, zscore(even, axis=1, ddof=1)])
    expected = PLSRegression(3, scale=False).fit(Z, y).predict(Z)
    steps = {
        "lab": "autoscale",
        "nir": [{"savgol": {"window": 7, "derivative": 1}}, {"crop": [1000, 1040]}],
        "raman": [{"resample": {"step": 30}}, "snv"],
    }
    result = calibrate(
        **entry,
        recipes={"own": [{"in_block": steps}]},
        validation=QUICK,
        methods="pls",
        components=3,
    )
    storage.save(result.model, tmp_path / "model.nc")
    found = plsflow.predict(tmp_path / "model.nc", read(entry).X).predicted[:, 0]
    np.testing.assert_allclose(found, expected)
    names = result.response("y").space.axis.labels
    assert names[[1, 2, 22, 23, 24]].tolist() == [
        "lab:salt",
        "nir:1000",
        "nir:1040",
        "raman:900",
        "raman:870",
    ]
    assert result.summary["responses"]["y"]["steps"].endswith("snv(in raman) + autoscale(in lab)")


@pytest.mark.parametrize("steps", [["msc"], ["autoscale", "snv"], ["detrend", "pareto"]])
def test_a_block_s_steps_are_learned_in_each_fold_as_if_it_were_alone(instruments, steps):
    lab, nir, raman, y, entry = instruments
    X, folds = plsflow.read(entry.pop("file"), **entry).X, np.arange(len(y)) % 3
    found = plsflow.cross_validate(
        X, y, components=3, folds=folds, recipe={"in_block": {"nir": steps}}
    )
    for out in np.arange(3)[:, None] == folds:
        alone = plsflow.fit(nir[~out], y[~out], recipe=steps)
        Z = np.hstack([lab, plsflow.transform(alone, nir) * alone.x_multipliers, raman])
        expected = PLSRegression(3, scale=False).fit(Z[~out], y[~out]).predict(Z[out])
        np.testing.assert_allclose(found.predicted[-1, out, 0], expected)


def test_linear_steps_in_a_block_fold_into_an_equation_for_the_raw_data(instruments):
    steps = {"nir": [{"savgol": {"window": [5, 9]}}, {"crop": [1010, 1040]}], "raman": ["detrend"]}
    result = calibrate(
        **instruments[-1],
        recipes={"own": [{"in_block": steps}]},
        validation=QUICK,
        methods="pls",
        components=3,
    )
    own = result.response("y")
    by_hand = (
        read(instruments[-1]).X.values @ own.equation.raw.coefficients + own.equation.intercept
    )
    np.testing.assert_allclose(by_hand[:, 0], own.predictions.predicted)
    assert len(set(own.candidates.steps[own.candidates.method == "pls"])) == 2


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ({"NIRS": ["snv"]}, 'no block "NIRS". Did you mean "nir"'),
        ({"lab": ["savgol"]}, r"in lab\): it needs variables in order"),
        ({"nir": ["select_vip"]}, "Move it after this step"),
        (["snv"], "give each block's steps"),
    ],
)
def test_a_faulty_step_in_a_block_is_refused_with_its_mend(instruments, steps, message):
    with pytest.raises(plsflow.InputError, match=message):
        calibrate(**instruments[-1], recipes={"own": [{"in_block": steps}]}, validation=QUICK)


def test_a_long_table_and_its_wide_form_give_the_same_model(tmp_path):
    generator = np.random.default_rng(0)
    index = pd.MultiIndex.from_product(
        [[f"cue {n}" for n in range(14)], ["Akt", "ERK", "JNK"], [0, 5, 15, 60]],
        names=["condition", "signal", "time"],
    )
    values = pd.Series(generator.lognormal(size=len(index)), index, name="value")
    wide = values.unstack(["signal", "time"])
    death = (wide["JNK"].sum(axis=1) - wide["Akt"].sum(axis=1)).rename("death")
    long = values.reset_index().join(death, on="condition")
    long.sample(frac=1, random_state=0).to_csv(tmp_path / "long.csv", index=False)
    wide.columns = [f"{signal}@{time}" for signal, time in wide.columns]
    wide.join(death).rename_axis("sample").to_csv(tmp_path / "wide.csv")
    keys = {"responses": "death", "derive": ["peak", "area"]}
    first, second = (
        calibrate(tmp_path / name, **keys, validation=QUICK) for name in ("long.csv", "wide.csv")
    )
    ours, theirs = (
        pd.DataFrame(own.equation.coefficients, own.space.axis.labels)
        for own in (first.response("death"), second.response("death"))
    )
    assert ours.abs().to_numpy().min() > 0
    pd.testing.assert_frame_equal(ours.sort_index(), theirs.sort_index(), rtol=1e-9)
    for figure in ("components", "rmsecv", "rmse_nested"):
        assert first.summary["responses"]["death"][figure] == pytest.approx(
            second.summary["responses"]["death"][figure]
        )


def test_a_fitted_model_with_imputation_remembers_its_blocks(instruments):
    *_, y, entry = instruments
    X = plsflow.read(entry.pop("file"), **entry).X
    plain, imputed = (
        plsflow.predict(plsflow.fit(X, y, components=2, recipe=[*first, "block_scale"]), X)
        for first in ([], ["impute"])
    )
    np.testing.assert_allclose(imputed.upper, plain.upper)
