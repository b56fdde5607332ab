"""Models of blocks and of time courses."""

import numpy as np
import pandas as pd
import pytest
from pipeline import run
from sklearn.cross_decomposition import PLSRegression

import plsflow
from plsflow import storage

QUICK = {"permutations": 0}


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
    result = run(entry, validation=QUICK, methods="pls", components=2)
    storage.save(result.model, tmp_path / "model.nc")
    in_python = plsflow.fit(result.data.X, result.data.Y, "pls", 2, ["autoscale", "block_scale"])
    for model in (tmp_path / "model.nc", in_python):
        np.testing.assert_allclose(plsflow.predict(model, result.data.X).predicted[:, 0], expected)


def test_a_big_block_of_noise_drowns_a_small_one_only_without_block_scaling(blocks):
    scaled, drowned = (run(blocks[3], {"a": r}, QUICK) for r in ("auto", ["autoscale"]))
    assert scaled.summary("y")["q2_nested"] > 0.9
    assert drowned.summary("y")["q2_nested"] < 0.5
    assert scaled.response("y").block_share.sel(block_name="lab") > 0.8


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
        run({"file": tmp_path / name, **keys}, validation=QUICK)
        for name in ("long.csv", "wide.csv")
    )
    ours, theirs = (own.response("death").coefficients.to_pandas() for own in (first, second))
    assert ours.abs().to_numpy().min() > 0
    pd.testing.assert_frame_equal(ours.sort_index(), theirs.sort_index(), rtol=1e-9)
    for figure in ("components", "rmsecv", "rmse_nested"):
        assert first.summary("death")[figure] == pytest.approx(second.summary("death")[figure])
