"""Tell gross errors, such as a slipped decimal point or a dead scan, from samples that are hard."""

from plsflow.validation.screen.learning import FEWEST_ROWS, Screen

__all__ = ["FEWEST_ROWS", "Screen"]
