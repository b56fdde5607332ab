"""Write signals.csv and responses.csv beside this file. Nothing in them was measured.

Each signal has an early and a late wave. Late JNK raises apoptosis, and late Akt lowers it.
"""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

SIGNALS = ["Akt", "ERK", "IKK", "JNK", "p38"]
MINUTES = np.array([0, 5, 15, 30, 60, 120, 240])
WAVES = np.array([MINUTES / 10 * np.exp(1 - MINUTES / 10), MINUTES**2 / (MINUTES**2 + 90**2)])

generator = np.random.default_rng(0)
rows, responses = [], {}
for tnf, egf, insulin in product([0, 5, 100], [0, 1, 100], [0, 5, 500]):
    condition = f"TNF {tnf} EGF {egf} insulin {insulin}"
    stress, growth, survival = np.array([tnf / (tnf + 5), egf / (egf + 1), insulin / (insulin + 5)])
    heights = np.array(
        [[growth, survival], [growth, growth], [stress, 0], [stress, stress], [stress, growth]]
    )
    heights = 3 * heights + generator.uniform(0, 2, heights.shape)
    levels = 1 + heights @ WAVES + generator.normal(0, 0.15, (len(SIGNALS), len(MINUTES)))
    for signal, course in zip(SIGNALS, levels, strict=True):
        rows += [(condition, signal, *point) for point in zip(MINUTES, course, strict=True)]
    responses[condition] = 40 + 8 * heights[3, 1] - 6 * heights[0, 1] + generator.normal(0, 2)

folder = Path(__file__).parent
signals = pd.DataFrame(rows, columns=["condition", "signal", "time", "value"])
signals.round(2).to_csv(folder / "signals.csv", index=False)
apoptosis = pd.Series(responses, name="apoptosis").rename_axis("condition")
apoptosis.round(1).to_csv(folder / "responses.csv")
