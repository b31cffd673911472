PYTHON ?= python3
BIN := .venv/bin
# More than there are cores, since many tests wait for a process.
WORKERS ?= $(shell $(PYTHON) -c "import os; print(os.cpu_count() + 2)")
TESTS = OPENBLAS_NUM_THREADS=1 $(BIN)/pytest tests -n $(WORKERS) --dist worksteal
RIG_STUDY ?= full
# The tests start hundreds of processes, and each would compile the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: plans test studies coverage mutation test-lowest test-kernel wheels lint docs benchmarks firmware

plans: .venv/installed
	$(BIN)/pytest test_plans $(ARGS)

test studies coverage: .venv/installed-dev .venv-peers/installed .venv-sources/fetched

test:
	$(TESTS) -m "not (study or slow)" $(ARGS)

# In full they take hours. `make studies RIG_STUDY=quick` runs a share of each.
studies:
	RIG_STUDY=$(RIG_STUDY) $(TESTS) -m "study or slow" $(ARGS)

coverage:
	$(TESTS) --cov $(ARGS)

mutation: .venv/installed-dev
	$(BIN)/python tests/mutate.py

# Each dependency at the lowest version that pyproject.toml allows.
test-lowest: .venv-peers/installed .venv-sources/fetched
	$(PYTHON) -m venv --clear .venv-lowest
	grep -oE '"[A-Za-z0-9._-]+>=[0-9.]+' pyproject.toml | sed 's/"//; s/>=/==/' > .venv-lowest/pins
	.venv-lowest/bin/pip install --quiet --constraint .venv-lowest/pins --editable '.[test]'
	.venv-lowest/bin/pytest test_plans --bench sim
	.venv-lowest/bin/pytest tests -n $(WORKERS) --dist worksteal $(ARGS)

test-kernel: .venv/installed-dev
	tests/kernel/run

wheels: .venv/installed
	$(BIN)/python tests/wheels.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-dev
	$(BIN)/python -m tests.api_page

benchmarks: .venv/installed-dev .venv-peers/installed
	$(BIN)/pytest benchmarks $(ARGS)

firmware:
	$(MAKE) -C firmware

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# The peers stay out of our environment, where their pytest plugins would load.
.venv-peers/installed: Makefile
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet openhtf==1.6.3 PyMeasure==0.16.0 pyvisa-py==0.8.1 pymodbus==3.8.6
	touch $@

# PyMeasure's own tests come only with its source distribution.
.venv-sources/fetched: constraints.txt | .venv/installed
	$(BIN)/pip download --quiet --constraint constraints.txt --no-deps --no-binary PyMeasure \
		--dest .venv-sources PyMeasure
	touch $@
