"""The manual's links lead somewhere, it names all that users can call, and its Python runs."""

import inspect
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import plsflow
from plsflow.calibration.result import Calibration
from plsflow.cli import main
from plsflow.methods import METHODS
from plsflow.preprocessing.recipes import STEPS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/(\w+\.md)\)", (ROOT / "README.md").read_text("utf-8")))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}


def test_every_option_function_method_and_step_is_named():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    spellings = [[name] for name in (*plsflow.__all__, *METHODS, *STEPS)]
    for command in main.commands.values():
        spellings += [own.opts for own in command.params if own.param_type_name == "option"]
    words = set(re.findall(r"[\w-]+", text))
    assert [names for names in spellings if words.isdisjoint(names)] == []


def test_editors_can_read_the_signature_of_every_function():
    functions = [getattr(plsflow, name) for name in plsflow.__all__ if name != "InputError"]
    for function in [*functions, Calibration.plot]:
        assert inspect.signature(function).parameters


def test_the_python_examples_run_in_order(tmp_path, monkeypatch):
    pytest.importorskip("sklearn")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    text, names = (ROOT / "docs/python.md").read_text("utf-8"), {}
    for code in re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        exec(code, names)
    plt.close("all")
    assert (tmp_path / "fat.pdf").read_bytes().startswith(b"%PDF")
    assert names["search"].best_score_ > 0.9
