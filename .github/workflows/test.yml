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
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchains
      - run: cargo xtask test

  # The end-to-end suites need Linux, so here the demo drives the real hook and engine.
  elsewhere:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-26, windows-2022]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchains
      - run: cargo build --locked --workspace --all-targets
      - run: .github/smoke-test.sh target/debug
      - run: cargo xtask test frontend
      - run: cargo xtask test rust
