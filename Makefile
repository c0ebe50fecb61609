BIN := .venv/bin

.PHONY: demo test lint setup-test

demo: ## Set everything up and ingest the example room
	scripts/setup.sh
	$(BIN)/dd-agents ingest examples/deal.yaml --out dd-out

test: setup-test ## Set everything up and run the tests
	$(BIN)/pytest -q -n auto

lint: setup-test ## Style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup-test:
	scripts/setup.sh test
