import csv
import io

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from report.reporting import analysed, linear_table

import plsflow
from plsflow.report import spreadsheet
from plsflow.report.tables import write_predictions, write_preprocessed


def by_equation(report, response, X):
    """What SUMPRODUCT would give, from the file alone."""
    rows = report.table("coefficients").query("response == @response")
    terms = rows.set_index("variable")["coefficient"]
    variables = [name for name in terms.index if not name.startswith("(")]
    return X[variables].to_numpy() @ terms[variables].to_numpy() + terms["(intercept)"]


@pytest.mark.parametrize("response", ["moisture", "fat", "protein"])
def test_a_linear_recipes_equation_reproduces_the_predictions_from_raw_data(
    meat, tecator_file, response
):
    predicted = meat.table("predictions").query("response == @response")["predicted"]
    assert set(meat.table("coefficients")["applies_to"]) == {"raw data"}
    raw = pd.read_csv(tecator_file)
    np.testing.assert_allclose(by_equation(meat, response, raw), predicted, rtol=0, atol=1e-9)


def test_after_snv_the_equation_applies_to_the_exported_preprocessed_data(tmp_path):
    columns = [str(900 + 2 * k) for k in range(12)]
    frame = linear_table(columns)
    report = analysed(tmp_path, frame, {"responses": "y"}, recipes={"a": ["snv"]}, methods="pls")
    transformed = plsflow.transform(report.run.model, frame[columns])
    write_preprocessed({"y": transformed}, tmp_path / "snv.csv")
    exported = pd.read_csv(tmp_path / "snv.csv")

    X = frame[columns]
    snv = X.sub(X.mean(axis=1), axis=0).div(X.std(axis=1), axis=0)
    np.testing.assert_allclose(exported[columns], snv, atol=1e-13)
    assert set(report.table("coefficients")["applies_to"]) == {"preprocessed data"}
    predicted = report.table("predictions")["predicted"]
    np.testing.assert_allclose(by_equation(report, "y", exported), predicted, rtol=1e-12)


def test_the_equation_and_the_class_centres_reproduce_the_classes(classes):
    X, rows = pd.read_csv(classes.folder.parent / "data.csv"), classes.table("coefficients")
    columns = rows["response"].unique()
    scores = np.column_stack([by_equation(classes, column, X) for column in columns])
    centres = rows[rows["variable"].str.startswith("(centre")].pivot(
        index="variable", columns="response", values="coefficient"
    )[columns]
    nearest = np.linalg.norm(scores[:, None] - centres.to_numpy(), axis=2).argmin(axis=1)
    predicted = classes.table("predictions")["predicted"].str.lstrip("'")
    assert list(centres.index[nearest]) == [f"(centre of class {name})" for name in predicted]


def test_the_summarys_errors_are_those_of_the_exported_predictions(meat):
    rows = meat.table("predictions").query("response == 'fat'")
    summary = meat.summary

    def rmse(column, part):
        own = rows[rows["set"] == part]
        return pytest.approx(np.sqrt(np.mean((own["reference"] - own[column]) ** 2)))

    assert (summary["samples"], summary["variables"]) == ({"train": 172, "test": 43}, 100)
    fat = summary["responses"]["fat"]
    assert fat["rmsep"] == rmse("predicted", "test")
    assert fat["rmsecv"] == rmse("cross_validated", "train")
    assert fat["rmse_nested"] == rmse("nested", "train")


def test_every_candidate_is_ranked_and_one_is_chosen(meat):
    rows = meat.table("candidates").query("response == 'fat'")
    assert len(rows) == 1 + 2 * 12
    assert rows["cv_error"].round(6).is_monotonic_increasing
    [chosen] = rows[rows["chosen"]].itertuples()
    fat = meat.summary["responses"]["fat"]
    assert (chosen.method, chosen.components) == (fat["method"], fat["components"])
    assert chosen.tie


def test_no_exported_cell_is_a_formula(typed, classes):
    for path in [*typed.folder.glob("*.csv"), *classes.folder.glob("*.csv")]:
        with path.open(encoding="utf-8-sig", newline="") as file:
            cells = {cell for row in csv.reader(file) for cell in row}
        assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))], path.name
    samples = list(typed.table("predictions")["sample"][:5])
    assert samples == ["<script>", "'=1+1", "$x_1$", "a/b", "試料1"]


@pytest.mark.parametrize(
    ("label", "cell"),
    [
        *[(label, f"'{label}") for label in ("=A1", "+A1", "-A1", "@A1", " =A1", "\t=A1", "-1+2")],
        *[(label, label) for label in ("-20", "+1.5e3", "a=b", 'a,"b"')],
        ("a\r=A1", "a\n=A1"),
    ],
)
def test_only_what_a_spreadsheet_would_run_is_quoted(label, cell):
    text = io.StringIO(newline="")
    spreadsheet.write_csv(text, [label, "n"], [{label: np.array([label]), "n": 1}], [])
    text.seek(0)
    assert list(csv.reader(text)) == [[cell, "n"], [cell, "1"]]


def test_only_a_table_that_needs_it_tells_excel_its_encoding(meat, typed):
    assert (meat.folder / "predictions.csv").read_bytes().startswith(b"sample,")
    assert (typed.folder / "predictions.csv").read_bytes().startswith(b"\xef\xbb\xbfsample,")


def test_new_predictions_have_a_row_per_sample_and_response_whatever_the_block(
    meat, tecator_file, monkeypatch
):
    new = plsflow.predict(meat.run.model, pd.read_csv(tecator_file)[:7])
    monkeypatch.setattr("plsflow.report.tables.BLOCK_CELLS", 40)
    text = io.StringIO()
    write_predictions(new, text)
    assert text.getvalue().startswith(
        "sample,response,predicted,lower,upper,t2,q,in_domain,status\n"
    )
    written = pd.read_csv(io.StringIO(text.getvalue()), index_col=["sample", "response"])
    expected = new.to_dataframe(["sample", "response"])[written.columns]
    pd.testing.assert_frame_equal(written, expected, check_exact=True, check_index_type=False)


def test_a_class_is_predicted_by_name(classes, tmp_path):
    write_predictions(
        plsflow.predict(classes.run.model, pd.read_csv(classes.folder.parent / "data.csv")),
        tmp_path / "new.csv",
    )
    written = pd.read_csv(tmp_path / "new.csv")
    assert np.mean(written["predicted"] == np.tile(["cow", "goat", "'=sheep"], 16)) > 0.9


def test_responses_with_different_variables_share_one_preprocessed_table(tmp_path):
    def array(values, variables):
        return xr.DataArray([values], {"sample": ["s"], "variable": variables})

    arrays = {"a": array([1.0], [902.0]), "b": array([2.0, 3.0], [900.0, 902.0])}
    write_preprocessed(arrays, tmp_path / "x.csv")
    lines = (tmp_path / "x.csv").read_text().splitlines()
    assert lines == ["sample,response,900,902", "s,a,,1.0", "s,b,2.0,3.0"]


def test_each_of_three_classes_has_its_coefficients_and_intervals(classes):
    table = classes.table("variables")
    assert table["response"].value_counts().tolist() == [5, 5, 5]
    middle = (table["jackknife_lower"] + table["jackknife_upper"]) / 2
    np.testing.assert_allclose(middle, table["coefficient"])


@pytest.mark.parametrize("name", ["predictions", "candidates"])
def test_the_tables_in_python_are_those_in_the_files(meat, name):
    table = getattr(meat.run, name).replace({"flags": {"": np.nan}})
    pd.testing.assert_frame_equal(table, meat.table(name), check_dtype=False)


def test_the_tables_in_python_have_names_as_typed(typed, classes):
    assert list(typed.run.predictions["sample"][:2]) == ["<script>", "=1+1"]
    assert list(classes.run.predictions["reference"][:3]) == ["cow", "goat", "=sheep"]
