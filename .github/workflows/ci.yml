# The steps are those of .ci/run, which also runs them on your own machine.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    name: ${{ matrix.steps }} on ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.15"]
        steps: [core]
        include:
          # With everything installed, so that no test is skipped. TenSEAL has no build for 3.15.
          - { os: ubuntu-latest, python: "3.14", steps: setup lint test }
          # Colab's Python.
          - { os: ubuntu-latest, python: "3.13", steps: wheel }
          - { os: macos-latest, python: "3.13", steps: wheel }
          - { os: windows-latest, python: "3.13", steps: wheel }
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - if: contains(matrix.steps, 'setup')
        uses: mamba-org/setup-micromamba@v2
      - run: .ci/run ${{ matrix.steps }}
        shell: bash
        env:
          PYTHON: python
