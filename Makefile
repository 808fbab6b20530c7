PYTHON ?= python3
unexport PYTHONDONTWRITEBYTECODE
BIN := .venv/bin
OUTPUT ?= pages.jsonl
WORKERS ?= 4
UV ?= $(BIN)/uv
FLOORS ?= .venv/floors
PIN := $(UV) pip compile -q --universal --python-version 3.11 --no-header --no-annotate
# Where Lightpanda has no wheel, the install goes on without that tier.
GET_LIGHTPANDA := $(BIN)/pip install -qq --disable-pip-version-check --only-binary=:all: \
	-r requirements-lightpanda.txt || echo "Going on without Lightpanda: Chromium does its work." >&2

# Through the environment a URL stays text, whatever it holds.
override URL := $(value URL)
export URL

.PHONY: run quick test pytest pytest-quick lint needs bench conformance soak docs picture requirements wheels floors

run: .venv/installed
	@if [ -z "$$URL" ]; then $(BIN)/tiercrawl demo; \
	else $(BIN)/tiercrawl crawl "$$URL" -o $(OUTPUT) $(ARGS); fi

quick: .venv/installed-dev
	$(MAKE) -j2 lint pytest-quick

pytest-quick: .venv/installed-dev
	$(BIN)/pytest -q -n 2 -m 'not slow' $(ARGS)

test: .venv/installed-dev
	$(MAKE) -j2 lint pytest

pytest: needs
	$(BIN)/pytest -n $(WORKERS) --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

needs: .venv/installed-dev
	sh tests/get-needs.sh $(BIN)/python

ifeq ($(firstword $(ARGS)),content)
bench: .venv/installed
	$(BIN)/pip install -q --disable-pip-version-check lightgbm==4.7.0
	$(BIN)/python -m benchmarks.$(ARGS)
else
bench: needs
	$(BIN)/pip install -q --disable-pip-version-check 'crawlee[parsel]==1.11.0'
	$(BIN)/python -m benchmarks.speed $(ARGS)
endif

conformance: .venv/installed-dev
	$(BIN)/python -m benchmarks.conformance $(ARGS)

soak: needs
	$(BIN)/python -m benchmarks.soak $(ARGS)

docs: .venv/installed
	$(BIN)/python docs/generate_options.py

picture: .venv/installed
	$(BIN)/python docs/generate_report_picture.py

requirements: | $(UV)
	$(PIN) pyproject.toml -o requirements.txt
	$(PIN) pyproject.toml --extra all --group dev -c requirements.txt -o requirements-dev.txt
	grep -o 'lightpanda>[^"]*' pyproject.toml | $(PIN) - -o requirements-lightpanda.txt

wheels: | $(UV)
	sh tests/check-wheels.sh $(UV)

floors: | $(UV)
	$(UV) venv -q --clear --python $(PYTHON) $(FLOORS)
	$(UV) pip install -q --python $(FLOORS) --resolution lowest-direct -r pyproject.toml --all-extras
	$(UV) pip freeze -q --python $(FLOORS) > $(FLOORS)/floors.txt
	$(UV) pip install -q --python $(FLOORS) -c $(FLOORS)/floors.txt --group dev -e .
	$(FLOORS)/bin/tiercrawl demo
	$(FLOORS)/bin/pytest -q -m 'not slow' $(ARGS)

$(BIN)/uv: | $(BIN)/pip
	$(BIN)/pip install -qq --disable-pip-version-check uv

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "tiercrawl needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	@# The pip that comes with Python 3.11 takes twice as long over the requirements.
	$(BIN)/pip install -qq --disable-pip-version-check 'pip>=25.1'

.venv/installed: requirements.txt requirements-lightpanda.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -qq --disable-pip-version-check -r requirements.txt -e .
	@$(GET_LIGHTPANDA)
	$(BIN)/python -m compileall -q crawler_project tiercrawl
	touch $@

.venv/installed-dev: requirements-dev.txt requirements-lightpanda.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -qq --disable-pip-version-check --no-compile -r requirements-dev.txt -e .
	@$(GET_LIGHTPANDA)
	touch $@ .venv/installed
