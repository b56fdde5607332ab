"""Tiny projects, and ways to run them and to compare what they leave."""

import hashlib
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import yaml

CHECKOUT = Path(__file__).parents[2]
PLSFLOW = [sys.executable, "-m", "plsflow"]
RECIPE_STEPS = ["preprocess", "decompose", "fit", "validate", "permute"]
AFTER_RECIPES = ["select", "report", "index"]
EVERY_STEP = ["ingest", "split", *RECIPE_STEPS, *AFTER_RECIPES]


def write_table(path, seed=0, rows=24):
    """Six predictors, of which y is 2 a - b + 5 with a little noise. Every cell is as wide."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(1, 2, (rows, 6))
    y = 2 * x[:, 0] - x[:, 1] + 5 + rng.normal(0, 0.01, rows)
    lines = [",".join([f"s{i}", *(f"{v:.4f}" for v in (*x[i], y[i]))]) for i in range(rows)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["sample,a,b,c,d,e,f,y", *lines, ""]))


def tiny_keys(**changes):
    return {
        "datasets": {"tiny": {"file": "tiny.csv", "responses": ["y"]}},
        "recipes": {"plain": []},
        "methods": ["pls"],
        "max_components": 4,
        "validation": {"folds": 3, "permutations": 5},
    } | changes


def write_config(folder, **changes):
    text = yaml.safe_dump(tiny_keys(**changes), allow_unicode=True, sort_keys=False)
    (folder / "config.yaml").write_text(text, "utf-8")


def write_project(folder, **changes):
    write_table(folder / "tiny.csv")
    write_config(folder, **changes)
    return folder


def call(command, folder, status=0, **environment):
    done = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def run(folder, *arguments, status=0, **environment):
    return call([*PLSFLOW, "run", "config.yaml", *arguments], folder, status, **environment)


def steps_run(done):
    return Counter(re.findall(r"^\[\d+/\d+\] (\w+)", done.stderr, re.MULTILINE))


def steps_due(folder, **environment):
    """What Snakemake would run."""
    planned = run(folder, "--", "--dry-run", **environment).stdout
    return Counter(re.findall(r"^ *(?:local)?rule (?!all)(\w+):", planned, re.MULTILINE))


def checksums(output):
    """Every result's SHA-256, without the logs and the bookkeeping."""
    return {
        str(file.relative_to(output)): hashlib.sha256(file.read_bytes()).hexdigest()
        for file in output.rglob("*")
        if file.is_file() and not {".snakemake", ".plsflow", "logs"} & set(file.parts)
    }
