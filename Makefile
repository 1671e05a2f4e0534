# Every target first makes .venv, with the first Python of version 3.11 or later that it finds. PYTHON=... picks one.
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/has-rulemine
	$(BIN)/rulemine demo --out out

test: .venv/has-tools
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(PYTEST_ARGS)

lint: .venv/has-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "rulemine needs Python 3.11 or later. Install it, or set PYTHON=." >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/has-rulemine: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --disable-pip-version-check --editable .
	@touch $@

.venv/has-tools: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --disable-pip-version-check --editable ".[test,lint]"
	@touch $@ .venv/has-rulemine
