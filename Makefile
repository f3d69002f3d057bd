PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test check bench

run: .venv/app.stamp
	$(BIN)/softmax-lab

test: .venv/dev.stamp
	$(BIN)/pytest -ra --numprocesses=auto --dist=worksteal

check: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench TABLES=folder adds the rows that need public tables; ONLY="race reading" picks benchmarks.
ONLY ?= race core lasso classifier automatic text decisions evaluation coefficients digits reading scoring long_files \
	export endpoint commands sliders lesson drawing jobs crowd
bench: .venv/dev.stamp
	for name in $(ONLY); do $(BIN)/python -m benchmarks.$$name $(if $(TABLES),--tables "$(TABLES)") || exit; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app.stamp: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev.stamp: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/app.stamp
