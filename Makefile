UV := .tools/bin/uv
BIN := .venv/bin

.PHONY: install example test test-system lint schema bench study

install: .venv/installed

example: install
	$(BIN)/plsflow run config/config.yaml

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --dist loadgroup

# Needs root and the packages that .ci/run installs.
test-system: install
	$(BIN)/pytest -m system

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint
	$(BIN)/lint-imports

schema: install
	$(BIN)/python -m plsflow.config.schema > workflow/schemas/config.schema.json

bench: install
	$(BIN)/python benchmarks/speed.py

study: install
	$(BIN)/python benchmarks/study.py

$(UV):
	python3 -m venv .tools
	.tools/bin/pip install --quiet "uv>=0.14,<0.15"

.venv/installed: pyproject.toml uv.lock .python-version | $(UV)
	$(UV) sync --locked --compile-bytecode
	$(BIN)/python -m compileall -q src
	touch $@
