from dataclasses import replace

import numpy as np
import pytest
import xarray as xr
import yaml
from report.reporting import analysed, linear_table, report_of

import plsflow
from plsflow import storage
from plsflow.cli.options import dataset_keys
from plsflow.readers import ReadOptions
from plsflow.report.wording import code_apart
from plsflow.results import Results

QUICK = {"validation": {"folds": 4, "permutations": 0}, "methods": "pls", "max_components": 3}
SINGLE = QUICK | {"average": False, "recipes": {"plain": []}}


def table(columns="abc"):
    frame = linear_table(list(columns), rows=40)
    kinds = np.where(frame[columns[0]] > 0, "cow", "goat")
    return frame.assign(z=frame["y"] + frame[columns[2]], kind=kinds)


def saved(frame, path, **options):
    frame.to_csv(path, index=False, **options)
    return path


def excluded(run):
    return run.predictions.query("set == 'excluded'").set_index(["sample", "response"])


def test_excluding_a_value_equals_leaving_its_cell_empty(tmp_path):
    frame, responses = table().astype({"z": object}), ["y", "z", "kind"]
    frame.loc[7, ["z", "kind"]] = "12,3.4", "Cow"
    exclude = {"s2": "spilled", "s5": {"Y": "mistyped"}, "s7": ["z", "kind"]}
    path = saved(frame, tmp_path / "data.csv")
    run = plsflow.calibrate(path, responses=responses, exclude=exclude, **QUICK)
    reference = frame.loc[5, "y"]
    frame.loc[5, "y"] = frame.loc[7, "z"] = frame.loc[7, "kind"] = None
    empty = plsflow.calibrate(saved(frame.drop(2), path), responses=responses, **QUICK)

    assert run.summary["responses"] == empty.summary["responses"]
    assert run.results.model_files == empty.results.model_files
    ours = run.predictions.query("sample != 's2'").reset_index(drop=True)
    marks = ["set", "reference", "status"]
    assert ours.drop(columns=marks).to_csv() == empty.predictions.drop(columns=marks).to_csv()
    rows = excluded(run).drop("s2", level="sample")
    assert list(rows.index) == [("s5", "y"), ("s7", "z"), ("s7", "kind")]
    assert list(rows["reference"].fillna("")) == [pytest.approx(reference), "", "Cow"]
    assert list(rows["status"]) == ["mistyped", "", ""]


def test_an_excluded_sample_has_its_reference_and_the_final_models_predictions(tmp_path):
    frame = table().astype({"b": object})
    frame.loc[4, "b"] = "broken"
    dataset = {"responses": ["y", "kind"], "ignore": "z", "exclude": {"s2": "=spilled", "s4": None}}
    run = analysed(tmp_path, frame, dataset, methods="pls").run
    storage.save(run.results, tmp_path / "results.nc", {})
    run = replace(run, results=Results.load(tmp_path / "results.nc"))
    rows = report_of(run, tmp_path / "stored").table("predictions").query("set == 'excluded'")
    rows, new = rows.set_index(["sample", "response"]), frame.loc[[2], list("abc")].astype(float)
    single, average = plsflow.predict(run.model, new), plsflow.predict(run.average, new)
    expected = [single[name].item(0) for name in ("predicted", "lower", "upper", "t2")]
    found = rows.loc[("s2", "y"), ["reference", "average", "predicted", "lower", "upper", "t2"]]
    assert list(found.astype(float)) == pytest.approx(
        [frame.loc[2, "y"], average["predicted"].item(0), *expected]
    )
    kind = rows.loc[("s2", "kind"), ["reference", "predicted", "status"]]
    assert list(kind) == [frame.loc[2, "kind"], single["predicted_class"].item(1), "'=spilled"]
    assert float(rows.loc[("s4", "y"), "reference"]) == pytest.approx(frame.loc[4, "y"])
    assert rows.loc["s4", ["predicted", "in_domain"]].isna().all(axis=None)


@pytest.mark.parametrize("layout", ["test", "block", "lab", "stack", "netcdf", "bare", "factor"])
def test_exclusions_reach_every_kind_of_file(tmp_path, layout):
    axis = [str(900 + 2 * k) for k in range(12)]
    frame = table(axis).drop(columns="kind")
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    keys, ids, y = {"responses": ["y", "z"]}, ["s3", "s35", "s36"], "y"
    saved(frame, first)
    if layout in ("test", "stack"):
        saved(frame[:30], first), saved(frame[30:], second)
        keys |= {"test": {"file": second}} if layout == "test" else {}
        first = first if layout == "test" else [first, second]
    elif layout in ("block", "lab"):
        moved = axis[6:] if layout == "block" else ["y", "z"]
        saved(frame.drop(columns=moved), first), saved(frame[["sample", *moved]][::-1], second)
        keys |= {"blocks": {"more": second}} if layout == "block" else {"response_file": second}
    elif layout == "netcdf":
        plsflow.read(first, **keys).to_netcdf(first := tmp_path / "data.nc")
    elif layout == "bare":
        saved(frame.drop(columns="sample"), first, header=False)
        keys, ids, y = {"responses": ["12", "13"]}, ["4", "36", "37"], "12"
    else:
        named = frame.rename(columns=dict(zip(axis, "abcdefghijkl", strict=True)))
        saved(named.assign(line=["north", "south"] * 20), first)
    exclude = {ids[0]: "", ids[1]: "", ids[2]: [y]}
    run = plsflow.calibrate(first, **keys, exclude=exclude, **SINGLE)
    X = plsflow.read(first, **keys)["X"].sel(sample=ids)
    rows = excluded(run).xs(y, level="response").loc[ids]
    assert len(excluded(run)) == 5
    assert list(rows["reference"]) == pytest.approx(list(frame.loc[[3, 35, 36], "y"]))
    expected = plsflow.predict(run.model, X)["predicted"].sel(response=y).values
    assert list(rows["predicted"]) == pytest.approx(list(expected))


def test_the_methods_and_the_chosen_config_keep_an_exclusion_for_one_response(tmp_path):
    dataset = {"responses": ["y", "kind"], "ignore": "z", "exclude": {"s5": {"y": "`mistyped`"}}}
    report = analysed(tmp_path, table(), dataset, methods=["pls", "mlr"], average=False)
    assert 'as missing for that response alone: y of "s5" (`mistyped`).' in report.text
    assert 'Left out by exclude : "s5" for "y" ("`mistyped`").' in report.text
    assert "further sample" not in report.text
    report.run.write(tmp_path / "run")
    for own in yaml.safe_load((tmp_path / "run/chosen.yaml").read_text())["datasets"].values():
        assert own.get("exclude") == (dataset["exclude"] if "y" in own["responses"] else None)


def test_a_saved_dataset_with_exclusions_reads_as_it_was(tmp_path):
    data = plsflow.read(saved(table(), tmp_path / "data.csv"), responses="y", exclude="s1")
    data.to_netcdf(tmp_path / "data.nc")
    xr.testing.assert_equal(plsflow.read(tmp_path / "data.nc", responses="y")["X"], data["X"])


@pytest.mark.parametrize(
    ("exclude", "message"),
    [
        ({"s1": {"yy": ""}}, '"s1" out of "yy", which is not in `responses`'),
        ({"s99": {"y": ""}}, 'no sample has the id "s99"'),
        ({"s1": "y"}, 'the response "y" as the reason'),
    ],
)
def test_a_mistaken_exclusion_is_refused(tmp_path, exclude, message):
    with pytest.raises(plsflow.InputError, match=message):
        plsflow.read(saved(table(), tmp_path / "data.csv"), responses="y", exclude=exclude)


def test_the_command_line_takes_responses_and_reasons():
    given = ["a:fat", "a:oil", "10:30", "b", "b:fat", "{c: spilled, 007: {oil: late}}", "{D-1}"]
    keys = dataset_keys((), None, responses=("fat", "oil"), exclude=given)
    assert ReadOptions.parse(keys | {"file": "x.csv"}).exclude == {
        "a": {"fat": "", "oil": ""},
        "c": "spilled",
        "007": {"oil": "late"},
    } | dict.fromkeys(["10:30", "b", "{D-1}"], "")


def test_options_in_a_message_are_code_and_names_stay_text():
    sentence = '"`<b>`" is odd. Set `classes: ["<i>`"]` or `ignore`.'
    code = [text for text, is_code in code_apart(sentence) if is_code]
    assert code == ['classes: ["<i>`"]', "ignore"]
    assert code_apart(sentence)[0] == ('"`<b>`"', False)
