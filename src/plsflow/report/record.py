"""What an auditor asks for."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import yaml

from plsflow.methods import every_method
from plsflow.prediction.specification import meets
from plsflow.report.verdict import SETS, honest, merits
from plsflow.results import Results


def config_text(config: Mapping[str, Any]) -> str:
    """Without the keys that were left open, which `settled` answers."""
    return yaml.safe_dump(_given(config), sort_keys=False, allow_unicode=True)


def _given(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return value
    return {key: _given(item) for key, item in value.items() if item is not None}


def settled(results: Results) -> dict[str, str]:
    """The settings that may depend on the data, as they were used."""
    if not results.responses:
        return {"Components": str(results.pca.components)}
    candidates = [response.candidates for response in results.responses]
    names = np.unique(np.concatenate([own.method[1:] for own in candidates]))
    most = max(int(own.components.max()) for own in candidates)
    used = {
        "Methods": ", ".join(every_method()[name].label for name in names),
        "Most components": str(most or ""),
        "Folds": results.validation or "none",
    }
    return {name: value for name, value in used.items() if value}


def reference_ranges(results: Results) -> list[dict[str, Any]]:
    """Each response's values in each set. The training set is without its gross errors."""
    rows = []
    for response in results.responses:
        found = response.predictions
        for name, members in (
            ("Training", ~(results.test | found.gross_error)),
            ("Test", results.test),
        ):
            if not len(values := found.reference[members & ~np.isnan(found.reference)]):
                continue
            row: dict[str, Any] = {"response": response.name, "set": name, "samples": len(values)}
            if response.classes:
                counts = np.bincount(values.astype(int), minlength=len(response.classes))
                row["classes"] = list(zip(response.classes, counts.tolist(), strict=True))
            else:
                sd = values.std(ddof=1) if len(values) > 1 else None
                row["figures"] = [values.min(), values.max(), values.mean(), sd]
            rows.append(row)
    return rows


def acceptance(results: Results, config: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Each limit of `accept`, on the samples that the model did not see. `met` may be unknown."""
    rows = []
    for response in results.responses:
        found = merits(response)
        kinds = [kind for kind in (honest(response), "test") if kind in found]
        for figure, limit in _given(config.get("accept", {}).get(response.name, {})).items():
            for kind in kinds:
                # The fit to the training samples proves nothing.
                value = None if kind == "calibration" else getattr(found[kind], figure, None)
                met = None if value is None else meets(figure, value, limit)
                row = {"response": response.name, "set": SETS[kind], "figure": figure}
                rows.append(row | {"limit": limit, "value": value, "met": met})
    return rows
