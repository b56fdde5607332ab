"""Apply a model to new samples, and keep it in a file."""
