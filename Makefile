# `make demo` and `make test` need only Python 3.11 or later, make and a C++ compiler.
PYTHON ?= python3
VENV ?= .venv
# What the environment holds: this checkout (editable), or the wheel built from it (wheel).
INSTALL ?= editable
# The robot file whose loading `make bench` times.
BENCH_FILE ?= build/bench/humanoid.xml
PLACO_VERSION := 0.10.2

BIN := $(VENV)/bin
PIP := -m pip --disable-pip-version-check install --quiet
PYTEST = -m pytest -q -n auto --dist worksteal $(ARGS)
# Older pips read the first in an isolated build too, and newer ones the second.
export PIP_CONSTRAINT := constraints.txt
export PIP_BUILD_CONSTRAINT := constraints.txt
export OPENBLAS_NUM_THREADS ?= 1
# Byte code for the checkout and the development tools is written on first use, which must be allowed.
unexport PYTHONDONTWRITEBYTECODE

CPP := $(shell find cpp -type f)
COMPILED := $(CPP) $(wildcard cmake/*.*) $(shell cat cmake/compiled_modules.txt) CMakeLists.txt
METADATA := pyproject.toml constraints.txt
PACKAGED := $(shell find src -type f ! -name '*.pyc') $(COMPILED) README.md

.PHONY: help prerequisites demo test lint format docs api wheel oldest sanitize bench bench-walking clean

help:
	@echo "make demo           walk the built-in humanoid, and write a report to out/demo"
	@echo "make test           run the tests; ARGS=... goes to pytest"
	@echo "make lint           run ruff, mypy and clang-format"
	@echo "make format         format the Python and the C++"
	@echo "make docs           build the manual into site/"
	@echo "make api            record the public names and signatures in tests/public_api.txt"
	@echo "make wheel          build the sdist and the wheel into dist/, and prove the wheel"
	@echo "make oldest         run the tests on the oldest dependencies that are declared"
	@echo "make sanitize       run the core's tests under ASan and UBSan"
	@echo "make bench          time the tick beside PlaCo, the solver, loading and studies"
	@echo "make bench-walking  measure walking, which takes long"
	@echo "make clean          remove the environments and all that was built"

prerequisites:
	@command -v $(PYTHON) >/dev/null || \
	  { echo "Python was not found. Install 3.11 or later, or name it: make PYTHON=..."; exit 1; }
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	  { echo "Python 3.11 or later is needed, not $$($(PYTHON) -V 2>&1). Name it: make PYTHON=..."; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || \
	  { echo "Python cannot make environments. On Debian: apt install python3-venv"; exit 1; }
	@$(PYTHON) -c 'import os, sys, sysconfig; sys.exit(not os.path.exists(sysconfig.get_path("include") + "/Python.h"))' || \
	  { echo "Python's headers were not found. On Debian: apt install python3-dev"; exit 1; }
	@command -v $(firstword $(CXX)) >/dev/null || \
	  { echo "No C++ compiler was found. Install g++ or clang++, or name it: make CXX=..."; exit 1; }

# The build tools stay in the environment, so that a rebuild compiles only what has changed.
$(VENV)/.tools: $(METADATA) | prerequisites
	$(PYTHON) -m venv $(VENV)
	$(PYTHON) tools/requirements.py build > $@.txt
	$(BIN)/python $(PIP) build cmake ninja -r $@.txt
	@touch $@

$(VENV)/.dev: $(VENV)/.tools
	@echo "Installing the dependencies and the development tools."
	$(PYTHON) tools/requirements.py dev > $@.txt
	$(BIN)/python $(PIP) --no-compile -r $@.txt
	@touch $@

$(VENV)/.editable: $(VENV)/.tools $(COMPILED)
	@echo "Installing Surefoot. Its first compilation takes a minute or two."
	$(BIN)/python $(PIP) --no-build-isolation --editable .
	@rm -f $(VENV)/.wheel; touch $@

dist/.built: $(VENV)/.tools $(PACKAGED)
	@echo "Building the sdist, and the wheel from it, which takes a minute or two."
	rm -rf dist
	$(BIN)/python -m build --quiet
	@touch $@

$(VENV)/.wheel: dist/.built | $(VENV)/.dev
	$(BIN)/python $(PIP) --no-deps --force-reinstall dist/*.whl
	@rm -f $(VENV)/.editable; touch $@

READY := $(VENV)/.dev $(VENV)/.$(INSTALL)

demo: $(VENV)/.editable
	$(BIN)/surefoot walk --out out/demo

test: $(READY)
	$(BIN)/python $(PYTEST)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(CPP)

format: $(VENV)/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(CPP)

docs: $(VENV)/.dev
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict

api: $(READY)
	$(BIN)/python tools/public_api.py

wheel: dist/.built
	$(BIN)/python tools/prove_install.py dist/*.whl

# The pins of constraints.txt are the newest versions, so they do not apply here.
$(VENV)-oldest/.dev: pyproject.toml | prerequisites
	$(PYTHON) -m venv --clear $(@D)
	$(PYTHON) tools/requirements.py dev --oldest > $@.txt
	PIP_CONSTRAINT= $(@D)/bin/python $(PIP) --no-compile -r $@.txt
	@touch $@

oldest: $(VENV)-oldest/.dev dist/.built
	$(VENV)-oldest/bin/python $(PIP) --no-deps --force-reinstall dist/*.whl
	$(VENV)-oldest/bin/python $(PYTEST)

sanitize: $(READY)
	tools/sanitize.sh $(BIN)/python $(ARGS)

# PlaCo pins its own Pinocchio, so it lives apart.
$(VENV)-placo/.placo: | prerequisites
	$(PYTHON) -m venv $(@D)
	PIP_CONSTRAINT= $(@D)/bin/python $(PIP) placo==$(PLACO_VERSION)
	@touch $@

# A benchmark that misses its target fails this, but only after the others have run.
bench: $(READY) $(VENV)-placo/.placo
	$(BIN)/surefoot export humanoid build/bench/humanoid.xml --overwrite
	@status=0; for script in "tick.py --placo $(VENV)-placo/bin/python" \
	    "hardware_tick.py --placo $(VENV)-placo/bin/python" solver.py scaling.py \
	    memory.py import_time.py "loading.py $(BENCH_FILE)" studies.py learning.py; do \
	  echo; echo "== benchmarks/$$script"; $(BIN)/python benchmarks/$$script || status=1; \
	done; exit $$status

bench-walking: $(READY)
	$(BIN)/python benchmarks/walking.py $(ARGS)

clean:
	rm -rf $(VENV) $(VENV)-oldest $(VENV)-placo build dist site
