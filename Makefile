PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
INPUTS := pyproject.toml $(wildcard requirements*.txt)
# On two cores, the third works while another waits out a deadline.
WORKERS ?= 3
PYTEST := $(BIN)/pytest -n $(WORKERS) --dist worksteal
# These run other people's programs as agents. Importing the frameworks alone takes each worker seconds.
AGENTS := $(addprefix tests/,adapters claude_code examples light_client typescript)
WITHOUT_AGENTS := $(addprefix --ignore ,$(AGENTS))
# The tests start hundreds of processes, and each would compile everything anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-agents test-browsers test-postgresql test-scripts bench clients client-wheel
.PHONY: tools tools-then-lint-node lint lint-python lint-node lint-scripts

run: .venv/.run
	@$(BIN)/elicit serve --port $(PORT)

# On SQLite, unless a test picks its own database. TESTS=path runs those, of whatever kind.
test: .venv/.dev
	@$(MAKE) --no-print-directory --jobs=2 lint-python tools-then-lint-node
	$(PYTEST) $(or $(TESTS),-m 'not browser_only' $(WITHOUT_AGENTS))

# The installed clients, the agent frameworks and Claude Code, each against a real server.
test-agents: tools
	$(PYTEST) $(AGENTS)

# Gestures, layout and drafts in real browsers.
test-browsers: tools
	$(PYTEST) -m browser_only $(WITHOUT_AGENTS) $(TESTS)

# Every test that a database can affect, again on PostgreSQL with Redis. The admin's browser tests are among them.
test-postgresql: tools
	TEST_DATABASE=postgresql $(PYTEST) -m '(every_database or not browser_only) and not runs_once' $(TESTS) \
		--ignore tests/rendering/test_text.py --ignore tests/schema --ignore tests/server/test_packaging.py \
		--ignore tests/mcp/test_widget.py $(WITHOUT_AGENTS)

# Only the browser scripts' unit tests, which `test` also runs.
test-scripts:
	node --test tests/scripts/*.test.js

# AGAINST=COMMIT also runs that commit's server in `trips`. A name such as HEAD moves, so its hash is used.
ifdef AGAINST
COMMIT := $(or $(shell git rev-parse --short --verify --quiet '$(AGAINST)^{commit}'),$(error There is no commit $(AGAINST)))
bench: benchmarks/.peers/commits/$(COMMIT)/.ready
endif
bench: tools $(patsubst %,benchmarks/.peers/%/.ready,awaithumans chainlit commits/569ac80)
	BENCH_AGAINST=$(COMMIT) $(BIN)/python -m benchmarks $(PARTS)

benchmarks/.peers/commits/%/.ready:
	mkdir -p $(@D)
	git archive $* | tar -x -C $(@D)
	$(PYTHON) -m venv $(@D)/.venv
	$(@D)/.venv/bin/python -m pip install --quiet --requirement $(@D)/requirements.txt
	@touch $@

# Each peer has an environment of its own, since their requirements clash with ours.
benchmarks/.peers/%/.ready: benchmarks/peers/%.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --requirement $<
	@touch $@

# The light Python client and the npm package, into dist/.
clients: client-wheel client-npm

client-wheel: | $(BIN)/python
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir dist ./clients/python

# Installs what it may. The tests name at the end what they had to leave out.
tools: .venv/.dev
	@$(BIN)/python -m tests.support.tools
	@if command -v npm >/dev/null; then $(MAKE) --silent $(NPM_CLIENT)/node_modules/.ready; fi

# npm is one of the tools.
tools-then-lint-node: tools
	@$(MAKE) --no-print-directory lint-node

lint: lint-python lint-node

lint-python: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-node:
	@if command -v npm >/dev/null || [ -n "$$TEST_EVERYTHING" ]; then $(MAKE) --no-print-directory lint-scripts lint-typescript; \
	else echo "Left out: the checks of the scripts and the TypeScript client. npm is not installed (Debian package: npm)"; fi

lint-scripts: node_modules/.ready
	npm run --silent lint

node_modules/.ready: package.json package-lock.json
	npm ci --include=dev --ignore-scripts --no-audit --no-fund
	@touch $@

# Without ensurepip, venv says what to install, but leaves a python behind that would pass for done.
$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Elicit needs Python 3.11 or later. Name one with PYTHON=.")'
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

.venv/.run: $(INPUTS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

# uv saves minutes here, but it does not read the settings of pip, which is the fallback.
.venv/.dev: $(INPUTS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --editable '.[dev]' \
		|| $(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/.run

include clients/typescript/rules.mk
