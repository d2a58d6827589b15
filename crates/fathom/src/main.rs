//! The `fathom` program.

fn main() -> std::process::ExitCode {
    fathom::main()
}
