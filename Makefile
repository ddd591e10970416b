# Each target sets up what it needs in .venv. The README gives the same steps without make.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
export OLDBONES_BLENDER_PYTHON ?= $(CURDIR)/.venv-blender/bin/python

.PHONY: demo test lint judges bench accuracy fuzz wheel blender executable clean

demo: .venv/ready  # convert the examples into out/
	$(BIN)/oldbones convert examples -o out --force

test: .venv/with-test  # a test that lacks the corpus or a judge is skipped, with the reason
	$(BIN)/python -m pytest -n auto $(PYTEST_FLAGS)

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

judges:  # the Khronos validator, and Blender in a venv of its own, which needs Python 3.11
	npm install --no-audit --no-fund
	$(PYTHON) -m venv .venv-blender
	.venv-blender/bin/python -m pip install --quiet bpy==5.0.1

bench: .venv/ready
	$(BIN)/python benchmarks/speed.py $(BENCH_FLAGS)

accuracy: .venv/ready  # needs OLDBONES_CORPUS
	$(BIN)/python benchmarks/accuracy.py

fuzz: .venv/with-fuzz
	$(BIN)/python fuzz/run.py $(FUZZ_FLAGS)

wheel: .venv/with-test
	$(BIN)/python -m build

blender: .venv/ready
	$(BIN)/python blender/build.py

executable: .venv/with-executable
	$(BIN)/python executable/build.py

clean:
	rm -rf .venv .venv-blender node_modules build dist out

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/with-%: .venv/ready
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
