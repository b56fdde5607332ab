"""From a file's bytes to a sheet of cells or a table, with one module for each format."""
