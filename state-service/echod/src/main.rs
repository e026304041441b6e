fn main() -> std::process::ExitCode {
    echod::main(None)
}
