use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name: &str, value: &str| env::var(name).is_ok_and(|found| found == value);
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") {
        // Loading libgcc_s for its unwinder is a tenth of the hook's whole run, so it is linked in instead.
        println!("cargo::rustc-link-arg-bins=-Wl,--push-state,--whole-archive,-l:libgcc_eh.a,--pop-state");
        // Relocating the parsers' 20,000 pointers at each start would cost more than that.
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
