name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: bash .ci/run
        shell: bash
        env:
          # pip prefers torch's "+cpu" build from here. On Linux, the usual one brings several GB of CUDA.
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
