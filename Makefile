PYTHON ?= python3
BIN := .venv/bin
SOURCES := $(sort $(shell find interface audit report reader numeric symbolic graph language theorems \
	-type f -not -path '*/__pycache__/*'))
# A strict editable install links each file, which lets mypy and editors see the package. A new file needs it again.
STAMP := $(shell echo $(SOURCES) | cksum | cut -d ' ' -f 1)
PIP = $(BIN)/pip install --quiet $(PIP_OPTIONS)
INSTALL = $(PIP) --config-settings editable_mode=strict

.PHONY: audit test lint benchmarks extras dev installed

audit: .venv/run-$(STAMP)
	$(BIN)/lemmata audit

dev: .venv/dev-$(STAMP)

test: .venv/dev-$(STAMP)
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/dev-$(STAMP)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

installed: .venv/dev-$(STAMP)
	$(BIN)/python .ci/installed.py

benchmarks: extras .venv/dev-$(STAMP)
	$(BIN)/python benchmarks/run.py

# Without these, the tests that need them are skipped.
extras: $(BIN)/pip
	$(PIP) torch==2.13.0 'dask[distributed]' PEPit pebble

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/run-$(STAMP): pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable .
	@$(BIN)/python -m compileall -q build
	@rm -f .venv/run-* && touch $@

.venv/dev-$(STAMP): pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	@$(BIN)/python -m compileall -q build
	@rm -f .venv/dev-* .venv/run-* && touch $@ .venv/run-$(STAMP)
