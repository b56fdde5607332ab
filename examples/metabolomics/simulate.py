"""Write peaks.csv beside this file. Nothing in it was measured.

Each urine sample has its own dilution, and the weakest peaks go undetected. In the cases, the
features F007, F023 and F041 are raised, and F012 and F035 are lowered.
"""

from pathlib import Path

import numpy as np
import pandas as pd

FOLD_CHANGES = {"F007": 3, "F023": 3, "F041": 2.5, "F012": 1 / 3, "F035": 1 / 2.5}
FEATURES = [f"F{number:03}" for number in range(1, 61)]
GROUPS = np.array(["control", "case"] * 20)
DETECTION_LIMIT = 500

generator = np.random.default_rng(0)
typical = generator.lognormal(9, 1.2, (len(FEATURES), 1))
dilutions = generator.lognormal(0, 0.4, len(GROUPS))
areas = typical * dilutions * generator.lognormal(0, 0.45, (len(FEATURES), len(GROUPS)))
for feature, change in FOLD_CHANGES.items():
    areas[FEATURES.index(feature), GROUPS == "case"] *= change
areas[areas < DETECTION_LIMIT] = 0

samples = [f"u{number + 1:02}" for number in range(len(GROUPS))]
masses = np.sort(generator.uniform(80, 600, len(FEATURES))).round(4)
minutes = generator.uniform(0.5, 12, len(FEATURES)).round(2)
rows = [["", "", "Class", *GROUPS], ["Feature", "m/z", "RT", *samples]]
for *facts, own in zip(FEATURES, masses, minutes, areas.round().astype(int), strict=True):
    rows.append([*facts, *own])
pd.DataFrame(rows).to_csv(Path(__file__).parent / "peaks.csv", header=False, index=False)
