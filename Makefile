PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin

.PHONY: install example test lint bench study

install: .venv/installed

example: install
	$(BIN)/snakemake --cores all

test: install
	$(BIN)/pytest -n auto

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint
	$(BIN)/lint-imports

bench: install
	$(BIN)/python benchmarks/speed.py

study: install
	$(BIN)/python benchmarks/study.py

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet "uv>=0.14,<0.15"

.venv/installed: pyproject.toml uv.lock | $(UV)
	$(UV) sync --locked --compile-bytecode --python $(PYTHON)
	touch $@
