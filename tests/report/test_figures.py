import json
import re
import subprocess
import sys
from types import SimpleNamespace

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure
from report.reporting import TYPED, analysed, linear_table, report_of

import plsflow
from plsflow.errors import InputError
from plsflow.preprocessing.axis import Axis
from plsflow.report.figures.samples import thinned
from plsflow.report.figures.variables import Layout
from plsflow.report.options import ReportOptions


def new_axes():
    return Figure().add_subplot()


def test_plot_draws_a_responses_predictions_on_the_given_axes(meat):
    ax, style = new_axes(), dict(mpl.rcParams)
    assert meat.run.plot("predicted", "fat", ax) is ax
    rows = meat.table("predictions").query("response == 'fat'")
    expected = np.c_[rows["reference"], rows["cross_validated"].fillna(rows["predicted"])]
    drawn = np.vstack([dots.get_offsets() for dots in ax.collections])
    np.testing.assert_allclose(drawn, expected)
    assert (ax.get_title(), ax.get_xlabel()) == ("Predicted against reference", "Reference fat")
    assert dict(mpl.rcParams) == style


@pytest.mark.parametrize("name", ["meat", "typed", "classes"])
@pytest.mark.filterwarnings("ignore:Glyph")
def test_plot_takes_the_key_of_every_figure_in_the_report(request, name):
    report = request.getfixturevalue(name)
    page = (report.folder / "report.html").read_text("utf-8")
    shown = re.findall(
        r'<figure>\s*<h4>(.*?)</h4>.*?data-file="figures/(.*?).svg"', page, re.DOTALL
    )
    assert len(shown) > 12
    for title, file in shown:
        if not file.startswith(("response-2", "response-3")):
            ax = report.run.plot(file.removeprefix("response-1-"), ax=new_axes())
            assert ax.get_title() == title


def test_scores_are_the_models_if_it_has_any_and_else_the_pcas(meat):
    assert meat.run.plot("scores", ax=new_axes()).get_title() == "Scores"
    frame = linear_table(list("abc"))
    plain = plsflow.calibrate(frame[list("abc")], frame["y"], methods="mlr")
    assert plain.plot("scores", ax=new_axes()).get_title() == "PCA scores"
    with pytest.raises(InputError, match=r'no figure "scores" for "y".*"predicted".*"data-scores"'):
        plain.plot("scores", "y")
    with pytest.raises(InputError, match=r'no response "Fat".*"moisture", "fat"'):
        meat.run.plot("vip", "Fat")


@pytest.mark.filterwarnings("ignore:Glyph")
def test_users_text_is_not_mathematics_in_any_style(tmp_path):
    names = [r"$\unknown$", "_b", *TYPED]
    frame = linear_table(names, rows=21).assign(batch=names * 3).rename(columns={"y": "$y^$"})
    frame.loc[:6, "sample"] = names
    result = analysed(tmp_path, frame, {"responses": "$y^$", "group": "batch"}, methods="pls").run
    for key in ("predicted", "loadings", "coefficients", "scores"):
        ax = result.plot(key, ax=new_axes())
        ax.figure.savefig(tmp_path / "figure.png", dpi=20)
    assert set(names) <= {text.get_text() for text in ax.get_legend().get_texts()}


def test_pyplot_is_used_only_when_no_axes_are_given(tmp_path):
    code = """if True:
        import sys, numpy as np, plsflow
        X = np.random.default_rng(0).normal(size=(12, 3))
        result = plsflow.calibrate(X)
        result.write(sys.argv[1])
        assert "matplotlib.pyplot" not in sys.modules
        ax = result.plot("scores")
        assert sys.modules["matplotlib.pyplot"].gca() is ax
    """
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)


@pytest.mark.parametrize("title", ["PCA scores", "Residuals", "T² against Q"])
def test_each_point_answers_where_it_is_drawn(typed, title):
    figure = (typed.folder / "report.html").read_text("utf-8").partition(f"<h4>{title}</h4>")[2]
    svg, targets = re.search(r"(.*?)<script.*?>(.*?)</script>", figure, re.DOTALL).groups()
    places = np.array([target[:2] for target in json.loads(targets)])
    corners = np.array(re.findall(r'(?:x="|M )([\d.]+)(?:" y="| )([\d.]+)', svg), float)
    assert len(places) == 20
    assert np.linalg.norm(places[:, None] - corners, axis=2).min(axis=1).max() < 4


def test_thinning_keeps_lone_points_and_those_asked_for():
    x, y = np.random.default_rng(0).normal(size=(2, 200_000))
    x[77], y[123_456], x[5] = 12, -9, np.nan
    rows = thinned(x, y, 1000, keep=np.array([5, 6]))
    assert {77, 123_456, 6} <= set(rows)
    assert 5 not in rows
    assert 1000 <= len(rows) < 1700


def test_a_long_line_keeps_its_spikes_and_breaks_at_a_gap_in_the_axis():
    axis = np.r_[np.arange(100_000.0), np.arange(150_000.0, 250_000)][::-1]
    values = np.zeros(len(axis))
    values[[31_337, 170_001]] = 7, -3
    results = SimpleNamespace(data=SimpleNamespace(spectral=True, variable_facts={}))
    view = SimpleNamespace(results=results, options=ReportOptions())
    x, y = Layout(view, Axis(axis)).line(new_axes(), values).get_data()
    assert len(x) < 1000
    assert {(axis[31_337], 7), (axis[170_001], -3)} <= set(zip(x, y, strict=True))
    [gap] = np.flatnonzero(np.isnan(x))
    assert x[gap - 1] >= 150_000 > 100_000 > x[gap + 1]


def test_the_page_for_100_000_samples_is_small_and_names_the_outlier(tmp_path):
    X = np.random.default_rng(0).normal(size=(100_000, 4))
    X[:, 3] = X[:, 0] + X[:, 1] + 0.1 * X[:, 3]
    X[54_320, 3] += 5
    np.savetxt(tmp_path / "tall.csv", X, "%.5f", ",", header="a,b,c,y", comments="")
    validation = {"folds": 2, "permutations": 0, "nested": False}
    finished = plsflow.calibrate(
        tmp_path / "tall.csv",
        responses="y",
        validation=validation,
        methods="pls",
        components=2,
        screen=False,
    )
    report = report_of(finished, tmp_path / "out")
    assert (report.folder / "report.html").stat().st_size < 2e6
    assert "54321" in report.lettering("response-1-residuals")
    assert len(report.table("predictions")) == 100_000
