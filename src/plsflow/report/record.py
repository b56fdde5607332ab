"""What an auditor asks for."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import yaml

from plsflow.methods import every_method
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
