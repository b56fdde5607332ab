"""The numerics, on NumPy arrays alone. `engine` solves many folds at once; the rest fit one model."""
