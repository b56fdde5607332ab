"""From a sheet's cells to a table: titles, headers, footers, ids and orientation."""
