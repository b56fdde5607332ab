import subprocess
import sys

import pytest

from plsflow.report import wording
from plsflow.report.overview import results_table, write_index


def summary_with(name, **more):
    figures = {"cross_validated": {"rmse": 0.5}, "nested": {"rmse": 0.61234}, "test": {}}
    own = {
        "method_label": "PLS",
        "components": 8,
        "steps": "snv",
        "figures": figures,
        "q2_nested": 0.9,
    }
    own |= {"permutation_p": 0.01, "verdict": "predictive", "attention": []} | more
    return {
        "samples": {"train": 9, "test": 0},
        "variables": 3,
        "notes": [],
        "responses": {name: own},
    }


def test_the_terminal_table_lines_up_and_leaves_out_empty_columns():
    summaries = {
        "a": summary_with("水分", units="%"),
        "b": summary_with("x\x1b[2J", permutation_p=None),
    }
    assert results_table(summaries).splitlines()[:3] == [
        "dataset  response  model    CV       nested CV  Q2     p     verdict",
        "a        水分      PLS (8)  0.500 %  0.612 %    0.900  0.01  predictive",
        "b        x [2J     PLS (8)  0.500    0.612      0.900  -     predictive",
    ]


def test_the_terminal_table_gives_a_class_responses_accuracy(classes):
    accuracy = classes.summary["responses"]["kind"]["accuracy_nested"]
    assert f"{accuracy:.1%}" in results_table({"milk": classes.summary})


def test_the_index_links_to_each_report_and_escapes_names(tmp_path):
    write_index(
        {"<b>": summary_with("<i>", attention=["Weak.", "Few."])},
        {"<b>": "my data#1"},
        tmp_path / "index.html",
    )
    page = (tmp_path / "index.html").read_text("utf-8")
    assert 'href="my%20data%231/report.html">&lt;b&gt;<' in page
    assert 'href="my%20data%231/report.html#response-1">&lt;i&gt;<' in page
    assert "0.612" in page
    assert 'title="Weak. Few.">2 warnings<' in page


def test_the_command_line_need_not_import_the_numerical_libraries():
    code = "import sys, plsflow.report.overview, plsflow.report.options; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"matplotlib", "xarray", "pandas", "numpy"} & set(done.stdout.split())


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.75268, "0.753"), (9.996, "10.0"), (1364.2, "1,364"), (-2.5e-7, "-2.50e-07"), (0, "0")],
)
def test_numbers_have_three_significant_digits(value, text):
    assert wording.number(value) == text
