# Every target sets up what it needs: a virtualenv in .venv, the package and a browser.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: bench gitea drift miniwob miniwob-pages tool-reference seeded-bugs flakes local-model demo test test-slow test-package test-compat lint setup

# Replays the examples, then records a new test and replays that. Needs no key.
demo: setup
	$(BIN)/pytest examples --pageai-mode=replay
	@sh scripts/record-demo.sh $(BIN)/pytest

test: lint
	$(BIN)/pytest -n 3 --dist worksteal

# Runs that need many processes: xdist, shards, reruns and a remote browser.
test-slow: setup
	$(BIN)/pytest tests/slow

# A wheel, and an install from a git URL, must each run the examples outside the checkout.
test-package:
	sh scripts/test-package.sh $(PYTHON)

# The lowest versions that pyproject.toml allows, and Firefox. See docs/compatibility.md.
test-compat:
	sh scripts/test-compat.sh $(PYTHON)

# Our calls against hand-written Playwright. Needs a machine that does nothing else.
bench: setup
	$(BIN)/python -m pytest -q benchmarks/speed

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Tries the model client against a real local server. Downloads PyTorch and a tiny model.
local-model: setup
	@sh scripts/ensure-venv.sh $(PYTHON) .cache/local-model
	.cache/local-model/bin/python -m pip install --quiet torch==2.13.0 "transformers[serving]"
	$(BIN)/python benchmarks/local_model.py .cache/local-model/bin/transformers

# Puts bugs into the example shop. Each must turn the examples red.
seeded-bugs: setup
	$(BIN)/python -m benchmarks.seeded_bugs

# Changes real apps' pages under recorded elements. Needs npm. See docs/drift-benchmark.md.
drift: setup
	$(BIN)/python benchmarks/drift/run.py $(ARGS)

# Replays a suite for Gitea, on the data that it was recorded with and on other data. Needs gitea on PATH.
gitea: setup
	$(BIN)/pytest benchmarks/gitea --pageai-mode=replay --pageai-strict
	$(BIN)/pytest benchmarks/gitea --pageai-mode=replay --pageai-strict --other-data

# Replays 1,000 flows on a slow server, with every core busy.
flakes: setup
	$(BIN)/python -m benchmarks.flakes

# Rewrites the tables that end docs/tools.md.
tool-reference: setup
	{ sed '/^### Default set/,$$d' docs/tools.md && $(BIN)/pageai tools --markdown --built-in; } > docs/tools.md.new
	mv docs/tools.md.new docs/tools.md

# Records MiniWoB++ tasks with the model that is set up, and replays each success 10 times. See docs/miniwob.md.
miniwob: miniwob-pages
	$(BIN)/python benchmarks/miniwob/run.py $(ARGS)

miniwob-pages: setup
	test -d .cache/miniwob/miniwob || $(BIN)/python -m pip install --quiet --no-deps --target .cache/miniwob miniwob==1.1.0

setup: .venv/installed
	@sh scripts/ensure-browser.sh $(BIN)/python

.venv/installed: pyproject.toml
	@sh scripts/ensure-venv.sh $(PYTHON) .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	@touch $@
