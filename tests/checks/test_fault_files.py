"""The reference data's small faulty tables get their right verdicts with the defaults."""

import pytest

from plsflow import calibrate


def summary(reference, folder, response):
    file = reference / "faults" / folder / "data.csv"
    return calibrate(file, responses=response).summary["responses"][response]


@pytest.mark.parametrize(
    ("folder", "response", "words"),
    [
        ("replicates_id_suffix", "kind", "replicates of 12 samples"),
        ("replicates_subject_column", "kind", "replicates of 12 samples"),
        ("replicates_same_lab_value", "carbon", "replicates of 5 samples"),
        ("timestamps_random_folds", "purity", "in time order"),
        ("bookkeeping_as_predictor", "kind", '"Batch" is confounded'),
    ],
)
def test_noise_is_not_predictive(reference, folder, response, words):
    found = summary(reference, folder, response)
    assert found["verdict"] == "no predictive model"
    assert words in found["attention"][0]


def test_one_wild_cell_is_named_and_does_no_harm(reference):
    found = summary(reference, "one_wild_prediction", "y")
    assert found["q2_nested"] == pytest.approx(0.94, abs=0.01)
    assert '"s05" ("mha" is 50' in found["attention"][0]


def test_a_lone_class_is_named_and_does_no_harm(reference):
    found = summary(reference, "one_sample_class", "kind")
    assert found["accuracy_nested"] == 1
    assert '"c"' in found["attention"][0]
