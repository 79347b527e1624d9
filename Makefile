# Needs only Python 3.11 or later. STUDY names a study's folder; without it, the sample study is used.
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python .venv
PEERS := .venv-peers
BENCHMARKS ?= scale reading retelling embedding lda recipe rounding names server matching scores concepts

.PHONY: run ui test lint browser bench pins
.DELETE_ON_ERROR:

run: .venv/installed
	@$(BIN)/tellshow run $(if $(STUDY),"$(STUDY)")

ui: .venv/installed
	@$(BIN)/tellshow ui $(if $(STUDY),"$(STUDY)")

test: lint browser .venv/vllm-source/installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(TESTS)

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

pins: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11 --no-header --no-annotate \
		--extra dev pyproject.toml --output-file constraints.txt

$(BIN)/uv:
	@test -n "$(PYTHON)" || { echo "tellshow needs Python 3.11 or later: https://www.python.org/downloads/"; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Installing tellshow into .venv"
	@$(INSTALL) --compile-bytecode --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --compile-bytecode --constraint constraints.txt --editable '.[dev]'
	@touch $@

# A test holds our calls to vLLM against its source, which needs no GPU.
.venv/vllm-source/installed: | $(BIN)/uv
	$(INSTALL) --python-platform x86_64-manylinux_2_39 --no-deps --target $(@D) 'vllm==0.33.*'
	find $(@D) -type f ! -name '*.py' -delete
	@touch $@

browser: .venv/installed-dev
	@if command -v chromium >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -qq && \
		DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium >/dev/null; then :; \
	else $(BIN)/playwright install chromium; fi

# The alternatives need torch, so they live apart. pip installs them, since it heeds a machine's own settings for torch.
$(PEERS)/installed: benchmarks/peers/requirements.txt | $(BIN)/uv
	$(BIN)/python -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@
