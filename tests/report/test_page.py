import datetime
import re

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from report.reporting import PROVENANCE, TYPED, Report, analysed, linear_table, report_of

import plsflow
from plsflow.methods import METHODS
from plsflow.methods.interface import Method, Params, Regressor
from plsflow.report.figures import saving
from plsflow.solvers.arrays import Array


def test_the_page_opens_with_each_responses_verdict(meat):
    opening = meat.text.partition("How well it predicts")[0]
    for name, own in meat.summary["responses"].items():
        assert f"{name} predictive {own['rmse_nested']:#.3g}" in opening
        assert f"with {own['components']} components, after Savitzky-Golay" in opening
    assert opening.count("It beats chance (p = 0.05)") == 3 + 1


def test_a_section_opens_with_its_error_and_warnings_and_precedes_the_data(meat):
    page = (meat.folder / "report.html").read_text("utf-8")
    opening = page.partition('id="response-2"')[2].partition("<table")[0]
    fat = meat.summary["responses"]["fat"]
    assert f"<b>{fat['rmse_nested']:#.3g}" in opening
    assert opening.count("<li>") == len(fat["attention"]) > 0
    assert page.index('id="response-3"') < page.index("condition number")


def test_sec_secv_and_sep_each_have_their_row(meat):
    rows = meat.table("predictions").query("response == 'fat'")
    train, test = rows.query("set == 'train'"), rows.query("set == 'test'")
    freedom = 172 - meat.summary["responses"]["fat"]["components"] - 1
    sec = np.sqrt(((train["reference"] - train["predicted"]) ** 2).sum() / freedom)
    assert f"SEC {sec:#.3g} " in meat.text
    assert f"SECV {(train['reference'] - train['cross_validated']).std():#.3g} " in meat.text
    errors = test["reference"] - test["predicted"]
    assert f"SEP {errors.std():#.3g} {errors.mean():+#.2g} " in meat.text


def test_the_methods_state_what_was_excluded_screened_grouped_and_fixed(tmp_path):
    frame = linear_table(list("abc"), rows=40).assign(batch=np.arange(40) // 2)
    frame.loc[9, "y"] = -999
    dataset = {"responses": "y", "group": "batch", "exclude": {"s4": "spilled", "s5": None}}
    report = analysed(tmp_path, frame, dataset, methods="pls", components=2, average=False)
    methods = report.text.partition("The data comprised")[2]
    assert '"s4" (spilled) and "s5" (no reason given)' in methods
    assert 'set aside 1 sample ("s9")' in methods
    assert '"s6", "s7"' in methods
    assert "fixed in advance: 2 for y" in methods
    assert not re.search("lowest cross-validated RMSE|whole choice|up to|null", methods)
    rows = report.table("predictions").set_index("sample")
    assert list(rows.loc["s4", ["set", "status"]]) == ["excluded", "spilled"]
    assert rows["kept_together"]["s6"] == rows["kept_together"]["s7"] != rows["kept_together"]["s8"]


def test_a_spectral_model_has_every_figure_with_a_sentence_and_a_file(meat):
    own = "predicted residuals components permutations preprocessed scores weights loadings"
    own += " inner-relation coefficients vip selectivity distances contributions"
    own += " influence average-predicted average-variables"
    shared = [
        "as-read",
        "flagged-spectra",
        "singular-values",
        "cross-covariance",
        "scores",
        "loadings",
    ]
    expected = {f"response-{n}-{key}" for n in (1, 2, 3) for key in own.split()}
    assert meat.figures == expected | {f"data-{key}" for key in shared}
    tags = meat.parsed.tags
    linked = [attrs["data-file"] for _, attrs in tags if attrs.get("class") == "file"]
    assert sorted(linked) == sorted(f"figures/{name}.svg" for name in meat.figures)
    assert [tag for tag, _ in tags].count("figcaption") == len(linked)
    assert "Reference fat (%)" in meat.lettering("response-2-predicted")
    assert (meat.folder / "report.html").stat().st_size < 2e6


def test_ids_are_unique_and_every_link_within_the_page_has_its_target(meat):
    ids = [attrs["id"] for _, attrs in meat.parsed.tags if "id" in attrs]
    links = {
        v[1:]
        for _, attrs in meat.parsed.tags
        for k, v in attrs.items()
        if "href" in k and v[0] == "#"
    }
    assert len(ids) == len(set(ids))
    assert links <= set(ids)


def test_the_record_holds_the_config_the_versions_and_the_checksums(meat):
    for fact in ("max_components: 12", "numpy 9.8.7", PROVENANCE["inputs"]["data.csv"]):
        assert fact in meat.text
    methods = meat.text.rpartition("The data comprised")[2]
    for fact in ("215 samples", "PCR and PLS1", "5-fold", "19 permutations", "up to 12 components"):
        assert fact in methods


def test_the_best_model_without_preprocessing_stands_beside_the_winner(tmp_path):
    frame = linear_table(list("abc"))
    frame["c"] *= 1000
    recipes = {"plain": [], "scaled": ["autoscale"]}
    keys = {"methods": "pls", "components": 2, "average": False}
    report = analysed(tmp_path, frame, {"responses": "y"}, recipes=recipes, **keys)
    plain = report.table("candidates").query("steps == 'none' and components == 2").iloc[0]
    assert (
        f"the best is PLS with 2 components: its error is {plain['cv_error']:#.4g}" in report.text
    )


def test_the_audit_block_names_the_saved_model_and_judges_the_limits(tmp_path):
    frame = linear_table(list("abc"))
    keys = {"accept": {"y": {"rmse": 0.5, "sep": 0.01}}, "methods": "mlr"}
    signed = {"author": "A. Chemist", "date": datetime.date(2024, 3, 1)}
    run = plsflow.calibrate(frame[list("abc")], frame["y"], **keys, report=signed)
    run.write(tmp_path)
    audit, y = Report(tmp_path, run).text.partition("Models, with their id")[2], frame["y"]
    for file in ("model.nc", "average.nc"):
        checksum = plsflow.load(tmp_path / file).attrs["checksum"]
        assert f"{file} m{checksum[:8]} {checksum}" in audit
    assert f"y Training 30 {y.min():#.4g} {y.max():#.4g} {y.mean():#.4g} {y.std():#.4g}" in audit
    assert re.search(r"RMSE at most 0.5 Nested cross-validation \S+ pass", audit)
    assert re.search(r"Standard error at most 0.01 Nested cross-validation \S+ fail", audit)
    assert "Made by A. Chemist 2024-03-01 Reviewed by" in audit


def test_the_methods_name_the_rule_that_chose(meat, classes):
    assert "was the candidate with the lowest cross-validated RMSE times mean abs" in meat.text
    assert "The model for each response was the simplest candidate" in classes.text


def test_users_text_is_shown_as_typed_and_names_no_file(typed):
    assert set(TYPED) <= set(typed.lettering("response-1-coefficients"))
    assert {"<i>", "@b", "$c$", "_d"} <= set(typed.lettering("data-scores"))
    assert "=../y</script> too few samples" in typed.text
    assert "i" not in [tag for tag, _ in typed.parsed.tags]
    written = [path.name for path in typed.folder.parent.rglob("*")]
    assert all(re.fullmatch(r"[a-z0-9-]+(\.[a-z]+)?", name) for name in written)


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
@pytest.mark.parametrize(
    ("suffix", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")]
)
def test_the_same_results_give_the_same_bytes_on_any_cores_and_style(
    tmp_path, monkeypatch, suffix, start
):
    alone = analysed(tmp_path, linear_table(TYPED), {"responses": []}, {"folds": None})
    monkeypatch.setattr(saving, "workers", lambda: 1)
    first = alone.again(tmp_path / "first", figure_format=suffix).folder
    monkeypatch.setattr(saving, "workers", lambda: 2)
    monkeypatch.setattr(saving, "_FIGURES_PER_WORKER", 1)
    with mpl.rc_context({"font.family": "serif", "savefig.bbox": "tight"}):
        second = alone.again(tmp_path / "second", figure_format=suffix).folder
    assert (first / "figures" / f"data-scores.{suffix}").read_bytes().startswith(start)
    for path in first.rglob("*.*"):
        assert path.read_bytes() == (second / path.relative_to(first)).read_bytes(), path.name


def test_each_option_shows(meat, typed, tmp_path):
    options = {"axis_label": "Wavelength (nm)", "signal_label": "log(1/R)", "colour_by": "protein"}
    report = meat.again(
        tmp_path / "meat", title="Pork", units={"protein": "g", "fta": "%"}, **options
    )
    assert {"Wavelength (nm)", "log(1/R)", "protein (g)"} <= set(report.lettering("data-as-read"))
    assert "protein (g)" in report.lettering("response-1-scores")
    assert report.text.startswith("Pork")
    assert 'report.units names "fta", which this dataset lacks. Did you mean "fat"?' in report.text
    assert "@b" not in typed.again(tmp_path / "typed", colour_by="set").lettering("data-scores")


def test_a_wrong_reference_value_and_a_spike_are_listed_with_their_reasons(tmp_path):
    random = np.random.default_rng(0)
    amounts = random.normal(size=(60, 2))
    X = amounts @ random.normal(size=(2, 10)) + 0.01 * random.normal(size=(60, 10))
    frame = pd.DataFrame(X, columns=list("abcdefghij"))
    frame = frame.assign(
        y=amounts[:, 0] + 0.05 * random.normal(size=60), sample=[f"s{k}" for k in range(60)]
    )
    frame.loc[7, "y"] -= 3
    frame.loc[11, "g"] += 0.5
    report = analysed(
        tmp_path, frame, {"responses": "y"}, methods="pcr", components=2, screen=False
    )
    assert re.search(rf"s7 {frame['y'][7]:#.4g} \S+ far from its reference value", report.text)
    assert re.search(r"s11 \S+ \S+ high residual of the predictors \(Q\)( \S+){5} g,", report.text)
    assert "s7" in report.lettering("response-1-influence")
    flags = report.table("predictions").set_index("sample")["flags"]
    assert (flags["s7"], flags["s11"]) == ("residual", "Q")


def test_test_samples_are_listed_apart_and_crowd_out_no_training_sample(tmp_path):
    frame = linear_table(list("abc"), rows=100).assign(set=["train"] * 60 + ["test"] * 40)
    frame.loc[61:, "c"] += 30
    frame.loc[7, "y"] += 0.6
    frame.loc[60, "y"] += 9
    dataset = {"responses": "y", "test": {"column": "set", "value": "test"}}
    report = analysed(tmp_path, frame, dataset, methods="mlr", screen=False, average=False)
    training, _, test = report.text.partition("Test samples: the worst 25 of 40")
    assert " s7 " in training.partition("Training samples")[2]
    assert re.search(r" s60 \S+ \S+ far from its reference value \([\d.]+ . SECV\)", test)


@pytest.mark.parametrize(
    ("column", "key"), [("run", "run"), ("note", "late"), ("b", "b"), ("kind", "kind=v")]
)
def test_scores_are_coloured_by_any_column(tmp_path, column, key):
    frame = linear_table(list("ab")).assign(run=range(30), note=["early", "late", ""] * 10)
    frame.assign(kind=["u", "v"] * 15).to_csv(tmp_path / "data.csv", index=False)
    keys = {"responses": "y", "ignore": ["run", "note"], "report": {"colour_by": column}}
    run = plsflow.calibrate(tmp_path / "data.csv", **keys, methods="pls", average=False)
    figure = run.plot("scores", ax=Figure().add_subplot()).figure
    assert key in {text.get_text() for text in figure.findobj(Text)}
    assert not [note for note in run.summary["notes"] if "colour_by" in note]


@pytest.mark.parametrize(
    ("count", "keys"),
    [(13, ["predicted", "components", "coefficients", "distances"]), (25, ["predicted"])],
)
def test_past_a_dozen_responses_each_gets_its_key_figures_and_plot_the_others(
    tmp_path, count, keys
):
    frame = linear_table(list("abc"))
    Y = pd.DataFrame({f"y{k}": frame["y"] + k * frame["c"] for k in range(count)})
    quick = {"methods": "pls", "average": False, "validation": {"folds": 3, "permutations": 0}}
    run = plsflow.calibrate(frame[list("abc")], Y, **quick)
    report = report_of(run, tmp_path)
    drawn = {name for name in report.figures if name.startswith("response-13-")}
    assert report.text.count("The leading variables") == count
    assert drawn == {f"response-13-{key}" for key in keys}
    assert run.plot("vip", "y12", Figure().add_subplot()).get_xlabel() == "VIP"


def test_the_average_of_classes_claims_no_calibration_accuracy(classes):
    section = classes.text.partition("average.nc blends")[2].partition("How it was chosen")[0]
    assert "Nested cross-validation" in section and "Calibration" not in section


def test_noise_gets_a_finished_report_that_says_no(tmp_path):
    frame = linear_table([f"v{k}" for k in range(200)], noise=1e6)
    report = analysed(tmp_path, frame, {"responses": "y"})
    assert "no predictive model Do not predict with this model" in report.text
    assert "to expect on new samples" not in report.text
    assert "response-1-permutations" in report.figures


def test_a_model_that_barely_predicts_is_called_weak(tmp_path):
    # The signal's variance is 5 and the noise's 25, so Q2 is near 1/6.
    frame = linear_table(list("abc"), rows=300, noise=5)
    assert "The model is weak" in analysed(tmp_path, frame, {"responses": "y"}, methods="mlr").text


def test_two_samples_get_the_lectures_equation_and_no_error(tmp_path):
    (tmp_path / "erk.csv").write_text("sample,e1,e2,e3,fos,jun\nEGF,4,4,2,0,1\nNGF,2,4,4,1,2\n")
    finished = plsflow.calibrate(
        tmp_path / "erk.csv",
        responses=["fos", "jun"],
        recipes={"plain": []},
        methods="pls_canonical",
        components=1,
    )
    report = report_of(finished, tmp_path / "out")
    assert "Two samples cannot be cross-validated" in report.text
    assert "jun (intercept) 1.500 e1 -0.2500 e2 0 e3 0.2500" in report.text
    assert "Inner coefficient, b 1.00" in report.text
    fos = report.summary["responses"]["fos"]
    absent = ("rmsecv", "rmse_nested", "q2_nested", "permutation_p", "rmsep")
    assert [fos[key] for key in absent] == [None] * 5


def test_a_run_without_responses_reports_and_exports_the_pca(tmp_path):
    frame = linear_table(list("abcde")).drop(columns="y")
    frame["total"] = frame["a"] + frame["b"]
    report = analysed(
        tmp_path, frame, {"responses": []}, {"folds": None}, recipes={"plain": []}, components=4
    )
    X = frame.drop(columns="sample").pipe(lambda own: own - own.mean())
    left, singular, _ = np.linalg.svd(X, full_matrices=False)
    assert f"{(singular[:4] ** 2).sum() / (singular**2).sum():.1%} of the variance" in report.text
    assert "exactly dependent" in report.text
    scores, loadings = (report.table(name).filter(like="PC") for name in ("scores", "loadings"))
    np.testing.assert_allclose(abs(scores), abs(left * singular)[:, :4], atol=1e-10)
    np.testing.assert_allclose(X.to_numpy() @ loadings.to_numpy(), scores, atol=1e-10)
    assert report.summary["responses"] == {}


def test_least_squares_shows_its_statistics(tmp_path):
    frame = linear_table(list("abc"))
    report = analysed(tmp_path, frame, {"responses": "y"}, methods="mlr")
    design = np.column_stack([np.ones(30), frame[list("abc")]])
    fitted, [squares] = np.linalg.lstsq(design, frame["y"])[:2]
    error = np.sqrt(squares / 26 * np.linalg.inv(design.T @ design)[1, 1])
    assert f"a {fitted[1]:#.4g} {error:#.3g} {fitted[1] / error:#.3g}".rstrip(".") in report.text
    assert "with 26 residual degrees of freedom" in report.text


def test_classes_get_confusion_matrices_and_roc_curves(classes):
    test = classes.table("predictions").query("set == 'test' and reference == 'goat'")
    counts = [np.sum(test["predicted"] == name) for name in ("'=sheep", "cow", "goat")]
    shown = classes.text.partition("Confusion matrix, test")[2]
    assert "goat {} {} {} {:.1%}".format(*counts, counts[2] / 4) in shown
    assert {"response-1-roc-nested", "response-1-roc-test"} <= classes.figures
    rows = classes.table("predictions").query("set == 'train' and reference != nested")
    assert len(rows)
    for row in rows.itertuples():
        assert f"{row.sample} ({row.reference} as {row.nested})".replace("'", "") in classes.text
    kind = classes.summary["responses"]["kind"]
    assert {"accuracy_nested", "accuracy_test"} <= set(kind)
    assert "roc" not in kind["figures"]["nested"]


def test_opls_on_time_courses_gets_its_plots_and_maps(tmp_path):
    frame = linear_table([f"{signal}@{t}" for signal in ("ERK", "Akt") for t in (5, 60, 120)])
    dataset = {"responses": "y", "derive": ["peak"]}
    report = analysed(tmp_path, frame, dataset, methods="opls", components=3)
    assert {"response-1-opls-scores", "response-1-s-plot"} <= report.figures
    for figure in ("response-1-coefficients", "response-1-vip"):
        assert report.lettering(figure)[:7] == ["5", "60", "120", "peak", "Time", "Akt", "ERK"]


def test_blocks_get_their_shares_and_selection_its_frequency(tmp_path):
    frame = linear_table(["pH", "salt", *map(str, range(900, 980))], rows=60)
    frame.drop(columns=["pH", "salt", "y"]).to_csv(tmp_path / "nir.csv", index=False)
    dataset = {"responses": "y", "id": "sample", "blocks": {"nir": tmp_path / "nir.csv"}}
    recipes = {"a": ["autoscale", "select_vip"]}
    report = analysed(
        tmp_path, frame[["sample", "pH", "salt", "y"]], dataset, recipes=recipes, methods="pls"
    )
    assert {"data", "nir"} <= set(report.lettering("response-1-blocks"))
    assert "response-1-selection" in report.figures
    variables = report.table("variables").set_index("variable")
    assert variables.loc["data:pH", "selection_frequency"] == 1
    assert f"Selection kept {variables['selected'].sum()} of 82 variables: data:pH" in report.text


def test_blocks_that_measure_the_same_signal_each_have_their_row_in_a_map(tmp_path):
    courses = ["ERK@5", "ERK@60", "Akt@5", "Akt@60"]
    frame = linear_table(courses)
    frame.drop(columns="y").assign(**frame[courses] ** 2).to_csv(tmp_path / "b.csv", index=False)
    dataset = {"responses": "y", "blocks": {"nucleus": tmp_path / "b.csv"}}
    lettering = analysed(tmp_path, frame, dataset, methods="pls").lettering("response-1-vip")
    assert lettering[3:7] == ["data:Akt", "data:ERK", "nucleus:Akt", "nucleus:ERK"]


def test_variables_that_selection_dropped_are_not_in_the_s_plot(tmp_path):
    recipes = {"a": [{"select_vip": {"top": 2}}]}
    frame = linear_table(list("abcde"))
    report = analysed(tmp_path, frame, {"responses": "y"}, recipes=recipes, methods="opls")
    kept = set(report.table("variables").query("selected")["variable"])
    assert len(kept) == 2
    assert set("abcde") & set(report.lettering("response-1-s-plot")) == kept


def test_least_squares_after_selection_has_no_classical_p(tmp_path):
    recipes = {"a": [{"select_vip": {"top": 2}}]}
    frame = linear_table(list("abcde"))
    report = analysed(tmp_path, frame, {"responses": "y"}, recipes=recipes, methods="mlr")
    assert {"p_value", "jackknife_p"} & set(report.table("variables")) == {"jackknife_p"}


class Remembered(Regressor):
    X: Array
    Y: Array
    count: int

    def predict(self, X):
        distances = np.linalg.norm(X[:, None] - self.X, axis=2)
        return self.Y[distances.argsort(axis=1)[:, : self.count]].mean(axis=1)


class Nearest(Method):
    def grid(self, size):
        return [Params(None, size.samples / count, (("count", count),)) for count in (2, 4)]

    def fit(self, training, params):
        used = training.weights > 0
        X, Y = (part.values[used] + part.mean for part in (training.x, training.y))
        return Remembered(X, Y, int(dict(params.options)["count"]))


def test_a_method_without_an_equation_gets_the_parts_that_apply(tmp_path, monkeypatch):
    monkeypatch.setitem(METHODS, "near", Nearest("near", "Nearest mean", has_components=False))
    frame = linear_table(list("ab"), rows=80)
    frame["y"] = frame["a"] ** 2
    report = analysed(tmp_path, frame, {"responses": "y"}, methods=["near", "pls"])
    assert re.search(r"predictive .* The model is Nearest mean with count [24], ", report.text)
    assert "Which variables matter" not in report.text
    assert "intervals came from" not in report.text
    assert "Nearest mean" in report.lettering("response-1-components")
    assert {"response-1-predicted", "response-1-residuals", "response-1-distances"} < report.figures
    assert report.table("coefficients").empty
    assert report.table("candidates").query("method == 'near'")["options"].nunique() == 2


def test_two_classes_name_the_one_that_the_coefficients_are_for(tmp_path):
    frame = linear_table(list("abc"), rows=40)
    frame["y"] = np.where(frame["y"] > 5, "treated", "control")
    report = analysed(tmp_path, frame, {"responses": "y"}, methods="pls", average=False)
    assert "Coefficient for y: treated 95% interval" in report.text


def test_replicates_are_announced_once(tmp_path):
    frame = linear_table(list("abc"), rows=20)
    frame = pd.concat([frame, frame.assign(a=frame["a"] + 0.01)])
    frame["sample"] += ["_a"] * 20 + ["_b"] * 20
    report = analysed(tmp_path, frame, {"responses": "y"}, methods="pls", average=False)
    assert report.text.count("were taken as replicates") == 1
