# Every target sets up what it needs: a virtualenv in .venv, the package and a browser.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint setup

# Replays the examples. Needs no key.
demo: setup
	$(BIN)/pytest examples --pageai-mode=replay

test: lint
	$(BIN)/pytest -n 2

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

setup: .venv/installed
	@sh scripts/ensure-browser.sh $(BIN)/python

.venv/installed: pyproject.toml
	@sh scripts/ensure-venv.sh $(PYTHON) .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	@touch $@
