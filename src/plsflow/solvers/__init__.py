"""The numerics, on NumPy arrays alone. `engine` solves many folds; the rest fit one model."""

from plsflow.allocation import keep_freed_memory

keep_freed_memory()
