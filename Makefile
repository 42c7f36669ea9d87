PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint calibrate bench examples

demo: .venv/.has-all
	$(BIN)/evalaudit compare examples/logistic.csv examples/svm.csv

test: .venv/.has-dev
	$(BIN)/pytest -q -n auto

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

calibrate: .venv/.has-calibrate
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m tests.calibration

# An ordinary install compiles its modules, and an editable one does not.
bench: .venv/.has-bench
	$(BIN)/python -m compileall -q evalaudit
	$(BIN)/python -m benchmarks

examples: .venv/.has-dev
	$(BIN)/python examples/make_examples.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[$*]"
	touch $@
