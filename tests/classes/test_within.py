import re

import numpy as np
import pandas as pd
import pytest
import yaml

import plsflow
from plsflow.readers.options import ReadOptions
from plsflow.stages.ingest import ingest
from plsflow.stages.predict import transform_files
from plsflow.validation.shuffling import shuffled_response

QUICK = {"responses": ["visit"], "methods": ["pls"], "validation": {"permutations": 19}}


def trial(subjects=16, effect=0.8, seed=0, width=30):
    """Intensities that differ far more between subjects than between a subject's two visits."""
    generator = np.random.default_rng(seed)
    logs = np.repeat(generator.normal(8, 1.2, (subjects, width)), 2, axis=0)
    logs += generator.normal(0, 0.3, logs.shape)
    logs[1::2, :3] += effect
    table = pd.DataFrame(np.exp(logs)).add_prefix("m").rename(index="s{}".format)
    people = np.repeat([f"p{number}" for number in range(subjects)], 2)
    return table.assign(subject=people, visit=["before", "after"] * subjects)


def saved(table, folder, name="trial.csv"):
    table.to_csv(folder / name, index_label="sample")
    return folder / name


def ingested(table, folder, **keys):
    return ingest(ReadOptions.parse({"file": saved(table, folder), "responses": "visit", **keys}))


def half_log_ratios(table):
    logs = np.log10(table.filter(regex=r"^m\d").to_numpy())
    halves = (logs[::2] - logs[1::2]) / 2
    return np.stack([halves, -halves], axis=1).reshape(logs.shape)


def offered(data):
    lines = re.findall(r"`(within: .*?)`", data.attrs["notes"])
    return yaml.safe_load(lines[0]) if lines else None


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    path = saved(trial(40), tmp_path_factory.mktemp("trial"))
    return plsflow.calibrate(path, within="subject", **QUICK)


def test_it_finds_an_effect_that_the_subjects_hide(run, tmp_path):
    plain = plsflow.calibrate(saved(trial(40), tmp_path), group="subject", average=False, **QUICK)
    figures = run.summary["responses"]["visit"]
    assert plain.summary["responses"]["visit"]["accuracy_nested"] < 0.8
    assert (figures["accuracy_nested"] > 0.9, figures["permutation_p"]) == (True, 0.05)
    assert not [note for note in run.results.notes if "exactly dependent" in note]
    assert set(np.argsort(run.response("visit").importance.vip.ravel())[-3:]) == {0, 1, 2}


def test_folds_and_shuffles_keep_to_the_subjects(run):
    assert (run.splits.partitions[:, ::2] == run.splits.partitions[:, 1::2]).all()
    y = np.tile([1.0, 0.0], 40)
    shuffle = shuffled_response(y, run.splits.units, 0, 0, True)
    assert (shuffle.reshape(-1, 2).sum(axis=1) == 1).all()
    assert (shuffle != y).any()


def test_the_report_says_what_was_centred(run, tmp_path):
    run.write(tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "the logarithms of the intensities were first centred" in page


def test_noise_gives_no_model(tmp_path):
    path = saved(trial(effect=0, width=100), tmp_path)
    noise = plsflow.calibrate(path, within="subject", average=False, **QUICK)
    assert noise.summary["responses"]["visit"]["verdict"] == "no predictive model"


def test_intensities_are_centred_after_the_logarithm_and_other_tables_as_they_are(tmp_path):
    table = trial()
    expected = half_log_ratios(table)
    np.testing.assert_allclose(ingested(table, tmp_path, within="subject").X, expected)
    table.iloc[:, :30] = np.log10(table.iloc[:, :30]) - 4
    np.testing.assert_allclose(ingested(table, tmp_path, within="subject").X, expected)


def test_a_zero_is_half_of_the_subjects_smallest_value(tmp_path):
    table = trial()
    table.iloc[[0, 2, 3], 5] = 0
    half = np.log10(2) / 2
    found = ingested(table, tmp_path, within="subject").X[:4, 5]
    np.testing.assert_allclose(found, [-half, half, 0, 0])


@pytest.mark.parametrize("design", ["column", "numbers", "group", "ids", "pattern", "dropout"])
def test_the_offer_works_when_followed(design, tmp_path):
    table, keys = trial(), {}
    expected = half_log_ratios(table)
    if design == "numbers":
        table["subject"] = np.repeat(np.arange(16) + 101, 2)
    elif design == "group":
        keys = {"group": "subject"}
    elif design == "ids":
        table = table.set_index("subject")
    elif design == "pattern":
        table.index, keys = table.pop("subject") + "_" + table.index, {"group": "{group}_*"}
    elif design == "dropout":
        table, expected = table[:-1], expected[:-2]
    followed = ingested(table, tmp_path, **keys, **offered(ingested(table, tmp_path, **keys)))
    np.testing.assert_allclose(followed.X, expected)
    assert ('several classes: "p15"' in followed.attrs["notes"]) == (design == "dropout")


def test_replicates_and_batches_get_no_offer(tmp_path):
    table = trial(subjects=30)
    replicates = table.assign(visit=np.repeat(["before", "after"], 30))
    batches = table.drop(columns="subject").assign(batch=np.repeat([*"abcde"], 12))
    assert [offered(ingested(own, tmp_path)) for own in (replicates, batches)] == [None, None]


def test_a_column_whose_values_pair_by_chance_gets_no_offer(tmp_path):
    ages = np.repeat(np.arange(20, 36), [1, 2, 3, 4, 5, 6, 7, 4] * 2)
    assert (
        offered(
            ingested(
                trial(32).drop(columns="subject").assign(donor=[f"a{age}" for age in ages]),
                tmp_path,
            )
        )
        is None
    )


def test_new_subjects_are_centred_alike_in_any_order(run, tmp_path):
    new = trial(seed=1)
    plsflow.save(run.model, tmp_path / "model.nc")
    path = saved(new.sample(frac=1, random_state=0).drop(columns="visit"), tmp_path)
    for model in (tmp_path / "model.nc", run.average):
        found = plsflow.predict_files(model, path).sel(sample=new.index.tolist())
        assert (found.predicted_class.values[:, 0] == new.visit).mean() > 0.9
    centred = transform_files(run.model, [path])["visit"].sel(sample=new.index.tolist())
    np.testing.assert_allclose(centred, half_log_ratios(new))
    assert run.response("visit").equation.raw is None


def test_a_subject_with_too_few_readable_rows_is_not_predicted(run, tmp_path):
    new = trial(subjects=4, seed=1)[1:].astype({"m4": object})
    new.loc["s2", "m4"] = "spilled"
    found = plsflow.predict_files(run.model, saved(new, tmp_path)).isel(response=0)
    assert (found.predicted_class == "").values.tolist() == [True] * 3 + [False] * 4
    assert 'needs 2 rows of "p0"' in found.status.values[0]
    assert 'needs 2 rows of "p1"' in found.status.values[2]


def test_new_samples_need_their_subjects_under_any_name(run, tmp_path):
    path = saved(trial(seed=1).rename(columns={"subject": "donor"}), tmp_path)
    with pytest.raises(plsflow.InputError, match='"subject" for `within`'):
        plsflow.predict_files(run.model, path)
    assert (plsflow.predict_files(run.model, path, within="donor").predicted_class != "").all()


def test_whatever_takes_rows_one_at_a_time_refuses(run, tmp_path):
    path, X = saved(trial(), tmp_path), trial().iloc[:, :30]
    for attempt in (
        lambda: plsflow.predict(run.model, X),
        lambda: plsflow.predict(run.average, X),
        lambda: plsflow.predict(run.model["model_0"].to_dataset(), X),
        lambda: plsflow.transform(run.model, X),
        lambda: plsflow.check(run.model, path),
        lambda: plsflow.transfer(run.model, path, original=path),
        lambda: plsflow.export(run.model, tmp_path / "model.onnx"),
        lambda: plsflow.predict_files(run.model, path, group="subject"),
    ):
        with pytest.raises(plsflow.InputError, match="within-subject model"):
            attempt()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"test": {"column": "set", "value": "test"}}, '"p0" have both training and test rows'),
        ({"responses": ["sex"]}, 'several classes of "sex"'),
        ({"responses": ["m0"]}, '"m0" holds numbers'),
        ({"group": "sex"}, "Remove `group`"),
        ({"weights": "m0"}, "Remove `weights`"),
        ({"check": ["new.csv"]}, "cannot be checked"),
        ({"recipes": {"logs": ["floored_log"]}}, "floored_log cannot follow `within`"),
    ],
)
def test_what_would_leak_or_mislead_is_refused(keys, message, tmp_path):
    table = trial().assign(set=["test"] + ["train"] * 31, sex=np.repeat([*"fm"], 16))
    with pytest.raises(plsflow.InputError, match=message):
        plsflow.calibrate(saved(table, tmp_path), within="subject", **QUICK | keys)


def test_spectra_get_only_the_steps_that_suit_differences(tmp_path):
    generator, axis = np.random.default_rng(0), np.arange(1000, 1080, 2)
    bands = np.exp(-(((axis - np.array([[1020], [1040], [1060]])) / 8) ** 2))
    heights = np.repeat(generator.normal(5, 1, (16, 3)), 2, axis=0)
    heights += generator.normal(0, 0.05, (32, 3)) + np.outer([0, 1] * 16, [0.4, 0, 0])
    spectra = heights @ bands + generator.normal(0, 0.005, (32, 40))
    table = trial(width=0).join(pd.DataFrame(spectra, trial().index, axis))
    found = plsflow.calibrate(
        saved(table, tmp_path), within="subject", test={"random": 0.25}, **QUICK
    )
    assert all(chain.linear for chain in found.results.tried[0].variants)
    assert found.summary["responses"]["visit"]["accuracy_test"] == 1
