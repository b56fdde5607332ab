"""Labelled fitting: users' arrays in, datasets out."""
