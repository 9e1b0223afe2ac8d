# Not 3.15, for which onnxruntime has no build yet.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
# The tests start hundreds of Python processes, and each would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE
PAGE_SCRIPTS := plugins games/gem/*.js

.PHONY: setup demo test test-long lint schemas lock

setup: .venv/installed
	@scripts/install-browser.sh $(BIN)/python
	@scripts/install-allure.sh .venv

.venv/installed: requirements.lock pyproject.toml .python-version
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --no-deps --requirement requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

# The report is built whatever the outcomes, and the exit status is still the check's.
demo: setup
	$(BIN)/playwitness check games -n 2 --out reports/demo; status=$$?; \
		$(BIN)/playwitness report reports/demo && exit $$status

test: lint
	$(BIN)/pytest -n 2 --dist loadgroup -m "not long"

test-long: setup
	$(BIN)/pytest -n 2 -m long

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/oxlint --deny-warnings $(PAGE_SCRIPTS)
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Rewrites contracts/schemas/ from the records.
schemas: .venv/installed
	$(BIN)/python scripts/write_schemas.py contracts/schemas

# Needs uv. It keeps the versions that are already locked wherever it can.
lock:
	uv pip compile pyproject.toml --all-extras --group dev --universal --python-version $(shell cat .python-version) \
		--no-annotate --custom-compile-command "make lock" --quiet --output-file requirements.lock
