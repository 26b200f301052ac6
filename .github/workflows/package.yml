name: Package

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Linux packages need the C library that they were built with, so they are built on an old one: glibc 2.35.
          - os: ubuntu-24.04
            container: ubuntu:22.04
          - os: macos-26
          - os: windows-2022
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    steps:
      - name: Install what the container lacks
        if: matrix.container
        run: |
          apt-get update
          DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
            build-essential ca-certificates curl git pkg-config zstd
          curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >> "$GITHUB_PATH"
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - uses: ./.github/actions/toolchains
      - run: cargo xtask package
      - name: Try the archive
        run: |
          mkdir target/unpacked
          tar -xzf target/packages/*.tar.gz -C target/unpacked --strip-components=1
          .github/smoke-test.sh target/unpacked
      - name: Try the .deb
        if: runner.os == 'Linux'
        run: |
          apt-get update
          DEBIAN_FRONTEND=noninteractive apt-get install --yes ./target/packages/*.deb
          .github/smoke-test.sh /usr/bin
      - uses: actions/upload-artifact@v7
        with:
          name: packages-${{ matrix.os }}
          path: target/packages/*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Draft a release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum taffrail* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes taffrail* SHA256SUMS
