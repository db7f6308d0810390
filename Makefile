# Each target installs what it needs: a .venv from requirements.lock, and programs such as tmux.
PYTHON ?= python3
VENV ?= .venv
# More arguments for the target's main command: make test ARGS="-k plugin"
ARGS ?=

BIN := $(abspath $(VENV))/bin
PREPARE := $(PYTHON) scripts/prepare.py "$(VENV)"
WITH_VENV := PATH="$(BIN):$$PATH"

.PHONY: help run test lint facts site picture soak edges bench lock

help: ## List the targets
	@awk -F':.*## ' '/^[a-z]+:.*## /{printf "make %-8s %s\n", $$1, $$2}' Makefile

run: ## Measure fact 037 on the real Codex
	@$(PREPARE) run
	@$(WITH_VENV) tuilab run 037 --agent codex@0.164.0 $(ARGS)

test: lint ## Lint, check types and imports, and run the tests
	@$(PREPARE) test
	@$(WITH_VENV) pytest -n auto --dist loadfile $(ARGS)

lint: ## The static checks alone
	@$(PREPARE) lint
	@$(WITH_VENV) ruff check .
	@$(WITH_VENV) ruff format --check .
	@$(WITH_VENV) mypy
	@$(WITH_VENV) lint-imports --no-logo

# Exit status 1 means that an agent differs, which is what `accept` is there to record or refuse.
facts: ## Measure every fact on each accepted release, and accept the run
	@$(PREPARE) facts
	@$(WITH_VENV) tuilab run --every-release --out .tuilab/facts $(ARGS) || [ $$? -eq 1 ]
	@$(WITH_VENV) tuilab accept .tuilab/facts

site: ## Write the static site to site/
	@$(PREPARE) site
	@$(WITH_VENV) tuilab render --html site

picture: site ## Photograph the site for the README, into docs/
	@$(PREPARE) picture
	@$(WITH_VENV) python scripts/picture.py site docs

soak: ## The long tests, and then the edges
	@$(PREPARE) soak
	@$(WITH_VENV) pytest -m soak $(ARGS)
	@$(MAKE) --no-print-directory edges ARGS=

edges: ## The tests on the oldest and on the newest Python, tmux and dependencies
	@$(PREPARE) edges
	@$(WITH_VENV) python scripts/edges.py .tuilab/edges $(or $(ARGS),-n auto)

bench: ## Measure Terminal against its peers, the commands, the classifier and watch
	@$(PREPARE) bench
	@$(WITH_VENV) python -m bench.terminal $(ARGS)
	@$(WITH_VENV) python -m bench.commands
	@$(WITH_VENV) python -m bench.classifier
	@$(WITH_VENV) python -m bench.watch

lock: ## Pin the newest versions that pyproject.toml allows
	$(PYTHON) -m venv --clear .tuilab/lock
	.tuilab/lock/bin/pip install --quiet --upgrade pip --editable '.[dev]'
	.tuilab/lock/bin/pip freeze --all --exclude setuptools --exclude-editable > requirements.lock
