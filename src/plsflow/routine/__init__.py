"""A finished model in daily use: checks, transfers, picking samples, comparing and export."""
