# `make run` starts Wellkept, and `make test` checks it. Both need only Python 3.11 or later.

VENV ?= .venv
BIN := $(VENV)/bin
PYTHONS := python3 python3.13 python3.12 python3.11 python3.14 python
PYTHON ?= $(shell for name in $(PYTHONS); do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
INSTALL := $(BIN)/python -m pip install -qq --disable-pip-version-check --constraint constraints.txt

.PHONY: run test lint docs constraints
.SILENT:

# For another command: make run ARGS=doctor
ARGS ?= run
run: $(VENV)/for-running
	exec $(BIN)/wellkept $(ARGS)

test: lint
	$(BIN)/pytest --quiet --numprocesses 2 --dist worksteal

lint: $(VENV)/for-testing
	$(BIN)/ruff check --quiet .
	$(BIN)/ruff format --check --quiet .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/vulture --min-confidence 80 adapters bot

# Rewrites the files that follow the code: config.example.yaml and the references in docs/.
docs: $(VENV)/for-testing
	$(BIN)/python -m scripts.generate

# Pins every dependency, for all systems and Pythons. To move the pins: make constraints UPGRADE=1
constraints: $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install -qq --disable-pip-version-check uv
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --all-extras --python-version 3.11 \
		--no-annotate --custom-compile-command "make constraints" $(if $(UPGRADE),--upgrade) \
		--output-file constraints.txt

$(VENV)/for-running: pyproject.toml constraints.txt $(VENV)/pyvenv.cfg
	echo "Installing Wellkept in $(VENV). The first time takes a minute or two." >&2
	$(INSTALL) --editable ".[local]" </dev/null
	touch $@

$(VENV)/for-testing: pyproject.toml constraints.txt $(VENV)/pyvenv.cfg
	echo "Installing Wellkept and its checks in $(VENV). The first time takes a minute or two." >&2
	$(INSTALL) --editable ".[local,dev]" </dev/null
# Its client is tested against the API. The rest of it, and what that depends on, is not needed.
	$(INSTALL) --no-deps chatmemoryc==0.1.4rc5 </dev/null
	touch $@ $(VENV)/for-running

$(VENV)/pyvenv.cfg:
	test -n "$(PYTHON)" || { echo "Wellkept needs Python 3.11 or later. Install it, or name it: make PYTHON=/path/to/python" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }
