//! The `shapeclip` program.

fn main() -> std::process::ExitCode {
    shapeclip_cli::run(&Vec::from_iter(std::env::args_os().skip(1))).into()
}
