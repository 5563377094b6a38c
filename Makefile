# Each target sets up all that it needs, in .venv.

PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
TORCH := $(shell grep '^torch==' constraints.txt)
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu

# `make quick` leaves out the slow folders and the long randomised tests, named *_model.py. It runs
# the rest in two processes, one for INPUT_TESTS and one for all others, new folders included.
SLOW_TESTS := tests/encoding tests/endpoint tests/maintenance tests/pages tests/reasoning \
	tests/store tests/validation tests/writing
INPUT_TESTS := tests/cli tests/ingest
QUICK := $(BIN)/pytest --quiet --ignore-glob='*_model.py'

.PHONY: demo serve test quick quick-input quick-others lint pytest clean

demo: $(VENV)/.installed
	$(BIN)/rageear demo --store demo-store

serve: $(VENV)/.installed
	$(BIN)/rageear status --store demo-store >/dev/null 2>&1 || $(BIN)/rageear demo --store demo-store
	$(BIN)/rageear serve --store demo-store --demo-roles $(if $(PORT),--port $(PORT))

test: lint pytest

quick: $(VENV)/.development
	@$(MAKE) --no-print-directory --jobs=2 quick-input quick-others

quick-input:
	$(QUICK) $(INPUT_TESTS)

quick-others:
	$(QUICK) $(addprefix --ignore=,$(SLOW_TESTS) $(INPUT_TESTS))

# mypy cannot follow package_dir, so it reads a copy that is laid out as the package installs.
lint: $(VENV)/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typed && mkdir -p build/typed
	cp -Rp rageear build/typed && cp -Rp endpoint ontology shapes sparql build/typed/rageear
	cd build/typed && $(abspath $(BIN))/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache rageear

pytest: $(VENV)/.development
	$(BIN)/pytest

clean:
	rm -rf $(VENV) build demo-store

# On Linux, the usual torch brings gigabytes of CUDA libraries. Without an NVIDIA driver, take
# the CPU build: from where pip already looks, or else from PyTorch's own index.
$(VENV)/.installed: setup.cfg constraints.txt
	$(PYTHON) -m venv $(VENV)
	@if [ "$$(uname)" = Linux ] && ! command -v nvidia-smi >/dev/null; then \
	    $(PIP) --no-deps '$(TORCH)+cpu' 2>/dev/null \
	    || $(PIP) --no-deps --retries 0 --index-url $(TORCH_INDEX) '$(TORCH)+cpu' 2>/dev/null \
	    || echo "No CPU build of torch was found, so the usual one is installed."; \
	fi
	@echo "Installing into $(VENV). This takes a few minutes, and compiles hnswlib."
	$(PIP) --editable .
	touch $@

$(VENV)/.development: $(VENV)/.installed
	$(PIP) --editable '.[dev]'
	touch $@
