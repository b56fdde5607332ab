"""Follow docs/tutorials.md as a reader would, and check what it says of the results."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

MANUAL = Path(__file__).parents[2] / "docs" / "tutorials.md"
SECTIONS = dict(part.split("\n", 1) for part in MANUAL.read_text("utf-8").split("\n## ")[1:])


def follow(title, folder):
    """Run the section's shell blocks, and save each other block under the name before it."""
    text = SECTIONS[title]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for block in re.finditer(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        language, body = block.groups()
        if language == "sh":
            done = subprocess.run(
                ["sh", "-ec", body],
                cwd=folder,
                env=os.environ | {"PATH": path},
                capture_output=True,
            )
            assert done.returncode == 0, done.stderr.decode()
        else:
            name = re.findall(r"Save\s+this\s+as\s+`(.+?)`", text[: block.start()])[-1]
            (folder / name).write_text(body)
    mentioned = re.findall(r"`([\w/]+\.(?:csv|html|yaml))`", text)
    assert [name for name in mentioned if not (folder / name).is_file()] == []
    [summary] = folder.glob("results/*/summary.json")
    [figures] = json.loads(summary.read_text("utf-8"))["responses"].values()
    return figures


def stated(title, pattern):
    text = " ".join(SECTIONS[title].split())
    return float(re.search(pattern.replace("#", r"([\d.]*\d)"), text).group(1))


def test_the_nir_tutorial_gives_the_errors_that_it_states(tmp_path):
    title = "NIR calibration"
    figures = follow(title, tmp_path)
    for name, own in {"model": figures, "average": figures["average"]}.items():
        [row] = [line for line in SECTIONS[title].splitlines() if line.startswith(f"| `{name}.nc`")]
        errors = [float(cell) for cell in row.split("|")[3:5]]
        assert [own["rmse_nested"], own["rmsep"]] == pytest.approx(errors, abs=0.02)
    assert (figures["method_label"], figures["average"]["clearly_better"]) == ("PLS", True)
    assert "derivative 2" in figures["recipe"]
    assert len(pd.read_csv(tmp_path / "predicted.csv")) == 215


def test_the_signalling_tutorial_finds_the_simulated_causes(tmp_path):
    title = "Signalling time courses"
    figures = follow(title, tmp_path)
    assert figures["q2_nested"] == pytest.approx(stated(title, "Q² is about #"), abs=0.02)
    table = pd.read_csv(tmp_path / "results/cues/variables.csv", index_col="variable")
    late = table.coefficient.filter(regex="@(120|240)")
    assert (late.idxmax()[:3], late.idxmin()[:3]) == ("JNK", "Akt")


def test_the_classification_tutorial_grades_as_well_as_it_states(tmp_path):
    title = "Classification"
    figures = follow(title, tmp_path)
    assert 100 * figures["accuracy_nested"] == pytest.approx(stated(title, "About #%"), abs=2)
    graded, grades = (pd.read_csv(tmp_path / name) for name in ("graded.csv", "grades.csv"))
    assert (graded.predicted == grades.grade).mean() > 0.9
    assert graded.probability.between(0, 1).all()
    average = 100 * figures["average"]["accuracy_nested"]
    assert average == pytest.approx(stated(title, "average gets #%"), abs=2)


def test_the_metabolomics_tutorial_finds_the_simulated_features(tmp_path):
    title = "Metabolomics"
    figures = follow(title, tmp_path)
    assert 100 * figures["accuracy_nested"] == pytest.approx(stated(title, "About #%"), abs=3)
    assert figures["permutation_p"] == stated(title, "p = #")
    higher_in_cases = pd.read_csv(tmp_path / "features.csv", index_col=0).coefficient < 0
    simulated = {"F007": True, "F023": True, "F041": True, "F012": False, "F035": False}
    assert higher_in_cases.to_dict() == simulated


def test_the_working_life_tutorial_checks_transfers_and_updates(tmp_path):
    title = "A model's working life"
    follow(title, tmp_path)
    before, after = (
        json.loads((tmp_path / name / "check.json").read_text())["responses"]["fat"]
        for name in ("before", "after")
    )
    assert (before["passed"], after["passed"]) == (False, True)
    expected = [stated(title, "RMSEP of about #%"), stated(title, "back at about #%")]
    assert [before["rmsep"], after["rmsep"]] == pytest.approx(expected, abs=0.1)
    updated = json.loads((tmp_path / "updated/meat/summary.json").read_text("utf-8"))
    assert list(updated["responses"]["fat"]["by_file"]) == ["2025.csv", "2026.csv"]
