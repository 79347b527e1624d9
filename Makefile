# STUDY names a study's folder; without it, the sample study is used.
PYTHON ?= python3
BIN := .venv/bin
UV := .venv-uv/bin/uv
INSTALL := $(UV) pip install --quiet --python .venv
PEERS := .venv-peers
MARKS ?= not slow
BENCHMARKS ?= scale reading retelling embedding lda recipe rounding names server matching scores concepts

.PHONY: run ui test test-all pytest lint browser bench pins
.DELETE_ON_ERROR:

run: .venv/installed
	@$(BIN)/tellshow run $(if $(STUDY),"$(STUDY)")

ui: .venv/installed
	@$(BIN)/tellshow ui $(if $(STUDY),"$(STUDY)")

test:
	@$(MAKE) --no-print-directory --jobs 2 lint pytest

# Tests often wait for a browser or a server, so it takes three workers to fill two cores.
pytest: browser .venv/vllm-source/installed
	$(BIN)/python -m compileall -q tellshow_assets
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder -m "$(MARKS)" $(TESTS)

test-all:
	@$(MAKE) --no-print-directory test MARKS=

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

# CORPUS names a folder with books/ in it, and BENCHMARKS the scripts to run.
bench: .venv/installed $(PEERS)/installed
	@for name in $(BENCHMARKS); do \
		printf '## %s\n\n' $$name; \
		PEERS_PYTHON="$(CURDIR)/$(PEERS)/bin/python" $(BIN)/python -m benchmarks.$$name $(if $(CORPUS),"$(CORPUS)") || exit; \
	done

pins: .venv/pyvenv.cfg
	$(UV) pip compile --quiet --upgrade --universal --no-header --no-annotate \
		--extra dev pyproject.toml --output-file constraints.txt

# Any Python can install uv, which then finds or downloads the one that .python-version names.
$(UV):
	$(PYTHON) -m venv .venv-uv
	.venv-uv/bin/python -m pip install --quiet --disable-pip-version-check uv

.venv/pyvenv.cfg: .python-version | $(UV)
	$(UV) venv --quiet --clear --seed .venv

.venv/installed: pyproject.toml constraints.txt .venv/pyvenv.cfg
	@echo "Installing tellshow into .venv"
	@$(INSTALL) --compile-bytecode --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --compile-bytecode --constraint constraints.txt --editable '.[dev]'
	@touch $@

# A test holds our calls to vLLM against its source, which needs no GPU.
.venv/vllm-source/installed: .venv/pyvenv.cfg
	$(INSTALL) --python-platform x86_64-manylinux_2_39 --no-deps --target $(@D) 'vllm==0.36.*'
	find $(@D) -type f ! -name '*.py' -delete
	@touch $@

browser: .venv/installed-dev
	@if command -v chromium >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -qq && \
		DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium >/dev/null; then :; \
	else $(BIN)/playwright install chromium; fi

# The alternatives need torch, so they live apart. pip installs them, since it heeds a machine's own settings for torch.
$(PEERS)/installed: benchmarks/peers/requirements.txt .venv/pyvenv.cfg
	$(BIN)/python -m venv --clear $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@
