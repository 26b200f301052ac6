fn main() {
    // The plugin's text is embedded, and `include_dir` does not tell Cargo about it.
    println!("cargo::rerun-if-changed=../../../plugin");
}
