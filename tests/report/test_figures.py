import re
from types import SimpleNamespace

import numpy as np
import pytest
from pipeline import run
from report.reporting import report_of

from plsflow.report.figures.chart import Chart, Ruler
from plsflow.report.figures.drawing import draw_all
from plsflow.report.figures.marks import Points
from plsflow.report.figures.samples import thinned
from plsflow.report.figures.variables import Layout


@pytest.mark.parametrize(("log", "values"), [(False, [-10.0, 0, 10]), (True, [0.01, 1, 100])])
def test_a_point_is_drawn_at_the_ticks_of_its_value_and_answers_there(tmp_path, log, values):
    points = Points(np.array(values), np.array([0.0, 4, 2]), names=list("abc"))
    chart = Chart("key", "Title", "Reading.", Ruler("x", log=log), Ruler("y"), [points])
    [drawing] = draw_all([chart], [tmp_path / "figure.svg"])
    dots = np.array(re.findall(r'<use [^>]*x="([\d.]+)" y="([\d.]+)"', drawing.svg), float)
    centred = re.findall(r'middle[^>]* x="([\d.]+)"[^>]*>([^<]+)<', drawing.svg)
    ticks = {text.replace("\N{MINUS SIGN}", "-"): float(x) for x, text in centred}
    np.testing.assert_allclose(dots[:, 0], [ticks[f"{value:g}"] for value in values], atol=0.02)
    assert dots[1, 1] < dots[2, 1] == pytest.approx(dots[:2, 1].mean(), abs=0.02)
    np.testing.assert_allclose([target[:2] for target in drawing.targets], dots, atol=0.1)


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
    line = Layout(SimpleNamespace(facts={"spectral": True}), {"variable": axis}).line(values)
    assert len(line.x) < 1000
    assert {(axis[31_337], 7), (axis[170_001], -3)} <= set(zip(line.x, line.y, strict=True))
    [gap] = np.flatnonzero(np.isnan(line.x))
    assert line.x[gap - 1] >= 150_000 > 100_000 > line.x[gap + 1]


def test_the_page_for_100_000_samples_is_small_and_names_the_outlier(tmp_path):
    X = np.random.default_rng(0).normal(size=(100_000, 4))
    X[:, 3] = X[:, 0] + X[:, 1] + 0.1 * X[:, 3]
    X[54_320, 3] += 5
    np.savetxt(tmp_path / "tall.csv", X, "%.5f", ",", header="a,b,c,y", comments="")
    validation = {"folds": 2, "permutations": 0, "nested": False}
    dataset = {"file": tmp_path / "tall.csv", "responses": "y"}
    finished = run(dataset, validation=validation, methods="pls", components=2)
    report = report_of(finished, tmp_path / "out")
    assert (report.folder / "report.html").stat().st_size < 2e6
    assert "54321" in report.lettering("response-1-residuals")
    assert len(report.table("predictions")) == 100_000
