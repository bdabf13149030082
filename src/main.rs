//! The `descent-lab` command. The crates `descent-lab` and `descent-lab-cli` both install it.

fn main() {
    // As WebAssembly, the command is started by `www/command`.
    #[cfg(not(target_arch = "wasm32"))]
    std::process::exit(descent_lab_cli::run_natively(std::env::args_os().skip(1)).into());
}
