"""Folds, held-out predictions, model choice and resampling."""
