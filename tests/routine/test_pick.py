import numpy as np
import pandas as pd
import pytest
from routine.meat import QUICK, spectra

import plsflow


def test_a_few_picks_reach_every_kind_of_sample():
    rng = np.random.default_rng(0)
    kinds = np.repeat(np.arange(4), [70, 10, 10, 10])
    X = 5 * rng.normal(size=(4, 8))[kinds] + 0.3 * rng.normal(size=(100, 8))
    assert set(kinds[plsflow.pick(X, 5)["sample"]]) == {0, 1, 2, 3}


def test_with_a_model_the_samples_beyond_its_range_come_first(meat):
    X, lean = spectra(meat), meat.fat < 20
    model = plsflow.calibrate(X[lean], meat.fat[lean], **QUICK).model
    picked = plsflow.pick(X, 8, given=model)["sample"]
    assert not lean.rename(index=str)[picked.astype(str)].any()


def test_a_second_scan_of_a_picked_sample_is_not_picked_next(meat):
    X = spectra(meat).drop_duplicates().rename(index=str)
    picked = plsflow.pick(pd.concat([X, X.rename(index="{} again".format)]), 8)["sample"]
    assert picked.str.removesuffix(" again").is_unique


@pytest.mark.parametrize("given", ["", "--given model.nc"])
def test_faulty_scans_are_set_aside(command, meat, given):
    pool = spectra(meat[:80])
    pool.iloc[3] = 0.001
    pool.iloc[9, 50] += 4
    pool.to_csv("pool.csv")
    done = command(f"pick pool.csv -n 15 {given} -o lab.csv")
    ranked = pd.read_csv("lab.csv")
    assert list(ranked)[:2] == ["rank", "sample"] and ranked["rank"].tolist() == [*range(1, 16)]
    for name in pool.index[[3, 9]]:
        assert name not in ranked["sample"].tolist() and f'"{name}"' in done.stderr
    assert command("pick pool.csv -n 79").exit_code == 2
