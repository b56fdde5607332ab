"""Which of a table's columns are predictors, responses and labels, and how files are joined."""
