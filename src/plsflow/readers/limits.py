"""The largest inputs that are read. Each is checked before the memory is spent."""

from plsflow.errors import InputError

TABLE_CELLS = 250_000_000
WORKBOOK_CELLS = 50_000_000
WORKBOOK_BYTES = 1_000_000_000
NETCDF_CELLS = 2_000_000_000
SAMPLES = 20_000_000
VARIABLES = 1_000_000
LINE_CHARACTERS = 50_000_000
FILES = 100_000

USE_NETCDF = "Save the data as NetCDF, which is read in parts, or keep less of it."


def check(file: str, count: int, limit: int, what: str, mend: str = USE_NETCDF) -> None:
    """Refuse a count that is past its limit."""
    if count > limit:
        raise InputError(f"{file}: {count:,} {what} is past the limit of {limit:,}. {mend}")
