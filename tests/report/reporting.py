"""Small datasets, their reports, and ways to read those back."""

import json
from dataclasses import dataclass
from functools import cached_property
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd

import plsflow
from plsflow.calibration.result import Calibration
from plsflow.report import write_report
from plsflow.report.options import ReportOptions

TYPED = ["<script>", "=1+1", "$x_1$", "a/b", "試料1"]
PROVENANCE = {"versions": {"numpy": "9.8.7"}, "inputs": {"data.csv": "c0ffee" * 10}}


class _Text(HTMLParser):
    def __init__(self):
        super().__init__()
        self.pieces, self.tags = [], []

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.lasttag not in ("script", "style"):
            self.pieces.append(data)


@dataclass
class Report:
    folder: Path
    run: Calibration

    @cached_property
    def parsed(self):
        parser = _Text()
        parser.feed((self.folder / "report.html").read_text("utf-8"))
        return parser

    @property
    def text(self):
        return " ".join(" ".join(self.parsed.pieces).split())

    @property
    def summary(self):
        def refuse(constant):
            raise AssertionError(f"{constant} is not JSON")

        return json.loads((self.folder / "summary.json").read_text("utf-8"), parse_constant=refuse)

    @property
    def figures(self):
        return {path.stem for path in (self.folder / "figures").iterdir()}

    def table(self, name):
        return pd.read_csv(self.folder / f"{name}.csv", dtype={"variable": str})

    def lettering(self, figure):
        svg = ElementTree.parse(self.folder / "figures" / f"{figure}.svg")
        return [element.text for element in svg.iterfind(".//{*}text")]

    def again(self, folder, **options):
        return report_of(self.run, folder, **options)


def report_of(finished, folder, **options):
    config = finished.config
    write_report(finished.results, folder, "trial", config, PROVENANCE, ReportOptions(**options))
    return Report(folder, finished)


def analysed(folder, frame, dataset, validation=None, **config):
    frame.to_csv(folder / "data.csv", index=False)
    validation = {"folds": 4, "permutations": 19} | (validation or {})
    config = {"max_components": 4} | config
    finished = plsflow.calibrate(folder / "data.csv", **dataset, validation=validation, **config)
    return report_of(finished, folder / "out")


def linear_table(columns, rows=30, noise=0.1):
    """`y` is twice the first column less the second, plus 5."""
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(rows, len(columns))), columns=columns)
    y = 2 * frame[columns[0]] - frame[columns[1]] + 5 + noise * random.normal(size=rows)
    return frame.assign(y=y, sample=[f"s{row}" for row in range(rows)])
