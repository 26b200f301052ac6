name: Toolchains
description: Installs Rust and Node, and restores the build's cache. `cargo xtask` installs the rest.

runs:
  using: composite
  steps:
    - shell: bash
      run: |
        version=$(sed -n 's/^rust-version = "\(.*\)".*/\1/p' Cargo.toml)
        rustup toolchain install "$version" --profile minimal --component clippy,rustfmt
        rustup default "$version"
    - uses: actions/setup-node@v6
      with:
        node-version: 22
    - uses: Swatinem/rust-cache@v2
