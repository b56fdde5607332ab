"""The config: its keys, and the way from a file to one validated description of each dataset."""
