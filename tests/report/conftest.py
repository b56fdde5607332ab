import numpy as np
import pytest
from report.reporting import TYPED, analysed, linear_table, report_of

import plsflow


@pytest.fixture(scope="session")
def meat(tmp_path_factory, tecator_file):
    """Tecator's three responses, after a recipe that is linear and changes the axis."""
    test = {"column": "set", "value": "test"}
    finished = plsflow.calibrate(
        tecator_file,
        responses=["moisture", "fat", "protein"],
        test=test,
        recipes={"slope": [{"savgol": {"window": 11, "derivative": 1}}, {"crop": [860, 1040]}]},
        validation={"folds": 5, "permutations": 19},
        methods=["pcr", "pls1"],
        max_components=12,
    )
    return report_of(finished, tmp_path_factory.mktemp("meat"), units={"fat": "%"})


@pytest.fixture(scope="session")
def typed(tmp_path_factory):
    """Samples, variables, groups and the response, all with names that look like code."""
    frame = linear_table(TYPED, rows=20).rename(columns={"y": "=../y</script>"})
    frame.loc[:4, "sample"] = TYPED
    frame["batch"] = np.tile(["<i>", "@b", "$c$", "_d"], 5)
    dataset = {"responses": "=../y</script>", "id": "sample", "group": "batch"}
    return analysed(tmp_path_factory.mktemp("typed"), frame, dataset, methods="pls")


@pytest.fixture(scope="session")
def classes(tmp_path_factory):
    frame = linear_table(list("abcde"), rows=48).drop(columns="y")
    codes = np.arange(48) % 3
    frame[list("abc")] += 3 * np.eye(3)[codes]
    frame["kind"] = np.array(["cow", "goat", "=sheep"])[codes]
    frame["set"] = np.where(np.arange(48) < 36, "train", "test")
    dataset = {"responses": "kind", "test": {"column": "set", "value": "test"}}
    return analysed(tmp_path_factory.mktemp("classes"), frame, dataset, methods="pls")
