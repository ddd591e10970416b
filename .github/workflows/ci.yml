name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.13"]
        numpy: [numpy]
        include:
          - { os: ubuntu-latest, python: "3.11", numpy: numpy==1.26.4 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm install --no-audit --no-fund
      - run: python -m pip install --editable ".[test]" "${{ matrix.numpy }}"
      - run: python -m pytest -n auto

  lint-and-blender:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install --yes libgl1 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1
      - run: make lint judges
      - run: make test PYTEST_FLAGS=tests/blender

  packages:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: make wheel blender
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist/*

  executable:
    strategy:
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m pip install ".[executable]"
      - run: python executable/build.py
      - run: dist/oldbones convert examples -o out
        shell: bash
      - uses: actions/upload-artifact@v4
        with:
          name: oldbones-${{ runner.os }}
          path: dist/oldbones*
