"""Every scheme of folds, and every kind of test set."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from made_up import dataset, frame, linear
from scipy.spatial.distance import cdist

import plsflow
from plsflow.analysis.options import FoldOptions
from plsflow.readers.options import ReadOptions
from plsflow.stages.ingest import ingest
from plsflow.stages.split import split
from plsflow.validation.sampling import kennard_stone

ROWS = np.arange(24)
X, Y = linear()
TABLE = frame(X, Y)
LABELLED = frame(X, Y, batch=[f"b{row % 6}" for row in ROWS])


@pytest.fixture
def splitting(tmp_path):
    def splits_of(table=TABLE, validation=None, seed=0, **options):
        data = ingest(ReadOptions.parse(dataset(table, tmp_path, **options)), seed)
        splits = split(data, FoldOptions.parse(validation or {}), seed)
        return SimpleNamespace(**vars(splits), test=data["test"].values)

    return splits_of


def same_sets(labels, expected):
    labels, expected = np.asarray(labels), np.asarray(expected)
    return np.array_equal(labels == labels[:, None], expected == expected[:, None])


@pytest.mark.parametrize(
    ("validation", "options", "expected"),
    [
        ({"scheme": "loo"}, {}, ROWS),
        ({"scheme": "interleaved", "folds": 5}, {}, ROWS % 5),
        ({"scheme": "blocks", "folds": 4}, {}, ROWS // 6),
        ({"scheme": "forward", "folds": 3}, {}, ROWS // 6),
        ({"scheme": "group"}, {"group": "batch"}, ROWS % 6),
        ({"scheme": "column"}, {"fold": "batch"}, ROWS % 6),
        ({}, {"fold": "batch"}, ROWS % 6),
    ],
)
def test_a_scheme_makes_the_folds_that_its_name_says(splitting, validation, options, expected):
    splits = splitting(LABELLED if options else TABLE, validation, **options)
    assert same_sets(splits.partitions[0], expected)


def test_repeats_are_different_even_partitions(splitting):
    splits = splitting(validation={"folds": 4, "repeats": 3})
    first, second, third = splits.partitions[splits.levels == 0]
    assert all(np.bincount(labels).tolist() == [6] * 4 for labels in (first, second, third))
    assert not (same_sets(first, second) or same_sets(second, third) or same_sets(first, third))


SCHEMES = [
    {},
    {"folds": 2},
    {"folds": 3, "repeats": 2},
    {"scheme": "loo"},
    {"scheme": "interleaved", "folds": 3},
    {"scheme": "blocks", "folds": 5},
    {"scheme": "forward", "folds": 4},
    {"scheme": "group", "folds": 4},
]


@pytest.mark.parametrize("validation", SCHEMES, ids=str)
def test_inner_folds_hold_exactly_the_outer_training_rows_and_no_fold_parts_a_group(
    splitting, validation
):
    pairs = np.arange(60) // 2
    table = frame(*linear(60), batch=pairs, kind=np.where(pairs < 27, "old", "new"))
    splits = splitting(table, validation, group="batch", test={"column": "kind", "value": "new"})
    outer, forward = splits.outer_fold, validation.get("scheme") == "forward"
    assert set(splits.levels) == {0, *range(1 + forward, outer.max() + 2)}
    for level, labels in zip(splits.levels, splits.partitions, strict=True):
        trains = (outer < level - 1 if forward else outer != level - 1) | (level == 0)
        assert np.array_equal(labels >= 0, trains)
        assert np.array_equal(labels[::2], labels[1::2])
        assert not forward or (np.diff(labels[labels >= 0]) >= 0).all()


def test_scans_of_one_id_share_a_fold_unless_told_otherwise(splitting):
    scans = frame(*linear(36)).assign(sample=[f"s{row // 3}" for row in range(36)])
    assert (np.ptp(splitting(scans).partitions.reshape(-1, 12, 3), axis=2) == 0).all()
    assert np.ptp(splitting(scans, {"together": False}).partitions[0].reshape(12, 3), axis=1).any()


def test_rows_linked_through_an_id_a_group_and_predictors_share_one_fold(splitting):
    table = frame(X[np.where(ROWS == 1, 0, ROWS)], Y, batch=np.where(ROWS == 3, 2, ROWS))
    table.loc[2, "sample"] = table.loc[1, "sample"]
    splits = splitting(table, {"scheme": "loo"}, group="batch")
    assert same_sets(splits.partitions[0], np.maximum(ROWS, 3))


@pytest.mark.parametrize("test", [None, {"random": 0.25}, {"kennard_stone": 0.25}], ids=str)
def test_folds_and_test_sets_do_not_depend_on_the_row_order(splitting, test):
    table, order = TABLE, np.random.default_rng(0).permutation(24)
    options = {"validation": {"folds": 3, "repeats": 2}, "test": test}
    plain, shuffled = splitting(table, **options), splitting(table.iloc[order], **options)
    assert np.array_equal(shuffled.partitions[:, shuffled.samples.argsort()], plain.partitions)
    assert np.array_equal(shuffled.test, plain.test[order])


def test_the_seed_changes_the_folds_and_a_random_test_set(splitting):
    assert not same_sets(splitting(seed=0).partitions[0], splitting(seed=1).partitions[0])
    first, second = (splitting(seed=seed, test={"random": 0.25}).test for seed in (0, 1))
    assert first.sum() == second.sum() == 6
    assert not np.array_equal(first, second)


@pytest.mark.parametrize("kind", ["random", "kennard_stone"])
def test_a_drawn_test_set_takes_whole_groups(splitting, kind):
    test = splitting(LABELLED, group="batch", test={kind: 0.3}).test.reshape(4, 6)
    assert (test == test[0]).all()
    assert test[0].sum() == 2


def _kennard_stone(points):
    distances = cdist(points, points)
    chosen = [*np.unravel_index(distances.argmax(), distances.shape)]
    while len(chosen) < len(points):
        chosen.append(distances[chosen].min(axis=0).argmax())
    return chosen


def test_kennard_stone_takes_the_farthest_pair_and_then_the_farthest_row():
    order, expected = kennard_stone(X).tolist(), _kennard_stone(X)
    assert (set(order[:2]), order[2:]) == (set(expected[:2]), expected[2:])


def test_kennard_stone_holds_out_the_last_of_the_autoscaled_order(splitting):
    test = splitting(test={"kennard_stone": 0.25}).test
    assert set(np.flatnonzero(test)) == set(_kennard_stone(X / X.std(axis=0))[18:])


def test_a_test_set_comes_from_a_column_or_a_second_file(splitting, tmp_path):
    marked = splitting(LABELLED, test={"column": "batch", "value": ["b0", "b1"]})
    assert np.array_equal(marked.test, ROWS % 6 < 2)
    TABLE[20:].iloc[:, ::-1].to_csv(tmp_path / "second.csv", index=False)
    joined = splitting(TABLE[:20], test={"file": tmp_path / "second.csv"})
    assert np.array_equal(joined.test, ROWS >= 20)
    assert joined.samples.tolist() == TABLE["sample"][:20].tolist()


def test_excluded_samples_take_no_part(splitting):
    samples = splitting(exclude=["s003", "s010"]).samples
    assert set(TABLE["sample"]) - set(samples) == {"s003", "s010"}


def test_seven_of_tecators_test_samples_repeat_a_training_sample(tecator_file):
    options = {"file": tecator_file, "responses": "fat", "test": {"column": "set", "value": "test"}}
    data = ingest(ReadOptions.parse(options | {"ignore": ["moisture", "protein"]}))
    test, spectra = data["test"].values, data["X"].values
    expected = test & (cdist(spectra, spectra[~test]).min(axis=1) == 0)
    assert np.array_equal(data["repeats_training"], expected)
    assert expected.sum() == 7


def test_eight_samples_get_leave_one_out_with_a_note(splitting):
    splits = splitting(TABLE[:8])
    assert same_sets(splits.partitions[0], ROWS[:8])
    assert "only 8 samples, so validation is leave-one-out" in splits.notes[0]


GAPPY = LABELLED.assign(batch=LABELLED["batch"].mask(pd.Series(ROWS == 4)))


@pytest.mark.parametrize(
    ("table", "validation", "options", "message"),
    [
        (TABLE[:8], {"folds": 10}, {}, r"validation.folds: 10 folds .* only 8 samples. Ask for"),
        (TABLE, {"scheme": "group"}, {}, r'Add "group: COLUMN" to the dataset'),
        (TABLE, {"scheme": "column"}, {}, r'Add "fold: COLUMN" to the dataset'),
        (LABELLED, {"folds": 3}, {"fold": "batch"}, r'"fold" column sets the folds. Remove'),
        (TABLE.assign(batch=1), {}, {"fold": "batch"}, r"one value only. Name"),
        (GAPPY, {}, {"fold": "batch"}, r'row 6, column "batch"'),
        (TABLE, {"scheme": "loo", "folds": 3}, {}, r'Remove "folds"'),
        (TABLE, {"scheme": "blocks", "repeats": 2}, {}, r'Remove "repeats"'),
        (TABLE, {}, {"test": {"random": 0.99}}, r"0 of its 24 samples are left .* smaller"),
    ],
)
def test_an_impossible_or_idle_option_is_refused(splitting, table, validation, options, message):
    with pytest.raises(plsflow.InputError, match=message):
        splitting(table, validation, **options)
