//! The `descent-lab` command. All its work is in `crates/cli`.

fn main() {
    // As WebAssembly, the command is started by `www/command`.
    #[cfg(not(target_arch = "wasm32"))]
    std::process::exit(descent_lab_cli::run_natively(std::env::args_os().skip(1)).into());
}
