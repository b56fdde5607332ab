"""summary.json."""

import json
import math
from pathlib import Path
from typing import Any

from plsflow.report.results import Results


def write_summary(results: Results, path: Path) -> None:
    text = json.dumps(_strict(summary_of(results)), indent=2, ensure_ascii=False, allow_nan=False)
    path.write_text(text + "\n", "utf-8")


def summary_of(results: Results) -> dict[str, Any]:
    pca = results.pca
    count = pca.facts["components"]
    return {
        "samples": results.facts["samples"],
        "variables": results.facts["variables"],
        "notes": results.notes
        + [f"{own.name}: {note}" for own in results.responses for note in own.notes],
        "validation": results.facts["validation"]["description"],
        "responses": {
            own.name: own.summary | {"units": own.units or None} for own in results.responses
        },
        "pca": pca.facts | {"explained": pca["explained"][:count].tolist()},
    }


def _strict(value: Any) -> Any:
    """JSON has no NaN. The ROC curves' points are for drawing, and would swamp the file."""
    if isinstance(value, dict):
        return {k: _strict(v) for k, v in value.items() if not (k == "roc" and "auc" in value)}
    if isinstance(value, list):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
