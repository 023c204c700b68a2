//! The `profsift` command.

fn main() -> std::process::ExitCode {
    profsift::cli::run()
}
