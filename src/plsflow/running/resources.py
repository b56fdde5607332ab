"""What a job asks of a scheduler, from the size of its data. Each retry asks for double."""

from math import ceil
from typing import NamedTuple

# Below this size of input, starting a job takes about as long as doing it.
SMALL_MB = 4.0
DRAWING_THREADS = 4
_MOST_THREADS = 8
# Python with its libraries, and the engine's batches, whose size is bounded.
_BASE_MB = 1000
# A response is one column of the file, but has its own losses, models and figures.
_MB_PER_RESPONSE, _MINUTES_PER_RESPONSE = 6, 0.05


class Demand(NamedTuple):
    """A step's needs for each megabyte of data, with room to spare."""

    memory: float
    minutes: float
    threaded: bool


_DEMANDS = {
    "ingest": Demand(10, 0.02, False),
    "split": Demand(3, 0.01, False),
    "preprocess": Demand(12, 0.05, False),
    "decompose": Demand(8, 0.2, True),
    "fit": Demand(6, 0.2, True),
    "validate": Demand(6, 1, True),
    "permute": Demand(6, 2, True),
    "select": Demand(8, 0.2, True),
    "bootstrap": Demand(6, 1, True),
    "intervals": Demand(3, 0.01, False),
    "report": Demand(4, 0.02, False),
    "predict": Demand(10, 0.02, False),
    "check": Demand(10, 0.02, False),
    "transfer": Demand(10, 1, True),
    "index": Demand(0, 0, False),
}


def threads(step: str, data_mb: float) -> int:
    """One on small data, where jobs side by side use the cores better."""
    if not _DEMANDS[step].threaded:
        return 1
    return min(_MOST_THREADS, 1 + int(data_mb / SMALL_MB))


def memory_mb(step: str, data_mb: float, input_mb: float, attempt: int, responses: int = 0) -> int:
    """A grid's variants are worked on one by one, so the input that holds them counts only once."""
    first = _BASE_MB + _DEMANDS[step].memory * data_mb + input_mb + _MB_PER_RESPONSE * responses
    return ceil(first) << (attempt - 1)


def minutes(step: str, data_mb: float, input_mb: float, attempt: int, responses: int = 0) -> int:
    """The first try stays below the day at which many partitions stop."""
    first = 5 + _DEMANDS[step].minutes * max(data_mb, input_mb) + _MINUTES_PER_RESPONSE * responses
    return min(ceil(first), 12 * 60) << (attempt - 1)
