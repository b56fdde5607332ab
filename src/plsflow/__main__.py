"""`python -m plsflow`."""

from plsflow.cli import main

main(prog_name="plsflow")
