"""Find the rows that are repeated measurements of one sample."""

from plsflow.validation.replicates.search import Replicates, find_replicates

__all__ = ["Replicates", "find_replicates"]
