"""Recipe steps that choose variables by fitting PLS models to a fold's training rows."""
