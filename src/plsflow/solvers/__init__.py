"""The numerics, on NumPy arrays alone. `engine` solves many folds; the rest fit one model."""
