from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from report.reporting import analysed, linear_table, report_of

import plsflow

PEAKS = Path(__file__).parents[1] / "readers/faults/peak_table_annotation_columns"


def test_a_factor_is_one_bar_and_one_row_and_its_levels_stay_together(tmp_path):
    frame = linear_table(list("abc"), rows=48)
    frame["season"] = np.tile(["spring", "summer", "winter"], 16)
    frame["y"] += np.tile([0, 9, -9], 16)
    report = analysed(tmp_path, frame, {"responses": "y"}, methods="pls", average=False)
    table = report.table("variables")
    levels = table[table["factor"] == "season"]
    assert sorted(levels["variable"]) == ["season=spring", "season=summer", "season=winter"]
    bars = [text for text in report.lettering("response-1-vip") if text.startswith("season")]
    assert bars == ["season (3 levels)"]
    assert f"season (3 levels) {np.sqrt(np.mean(levels['vip'] ** 2)):#.3g} season=" in report.text
    drawn = "|".join(report.lettering("response-1-coefficients"))
    assert "season=summer|season=spring|season=winter" in drawn


def test_the_files_facts_label_the_variables(tmp_path):
    keys = {"responses": "kind", "response_file": PEAKS / "meta.csv", "average": False}
    run = plsflow.calibrate(
        PEAKS / "peaks.csv", **keys, methods="pls", recipes={"a": ["autoscale"]}
    )
    report, given = report_of(run, tmp_path), pd.read_csv(PEAKS / "peaks.csv")
    table = report.table("variables")
    assert list(table["row m/z"]) == pytest.approx(list(given["row m/z"]))
    first = table.loc[table["vip"].idxmax()]
    assert f"{first['variable']} {first['row ID']} {first['row m/z']} " in report.text
    assert f"{first['variable']} · {first['row ID']}" in report.lettering("response-1-vip")


def test_a_spectrums_table_lists_peaks_and_not_their_neighbours(meat):
    vip = meat.table("variables").query("response == 'moisture'").set_index("variable")["vip"]
    listed = meat.text.partition("The highest peaks")[2].partition("Coefficients")[0].split()
    places = sorted(vip.index.get_loc(word) for word in listed[5::6])
    assert listed[5] == vip.idxmax()
    assert len(places) > 2 and np.diff(places).min() > 2
