name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/toolchains
      - run: cargo xtask test

  # The claude, agents, desktop and window suites need Linux.
  elsewhere:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-26, windows-2022]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 180
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - uses: ./.github/actions/toolchains
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: cargo build --locked --workspace --all-targets
      - run: .github/smoke-test.sh target/debug
      - run: cargo xtask test frontend
      - run: cargo xtask test rust
      - run: cargo xtask test engine
