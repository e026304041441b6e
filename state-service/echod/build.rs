//! Has the linker make a smaller release binary, where it can.

use std::{env, fs, io, path::PathBuf, process::Command};

/// Folding identical functions needs LLD or gold. Packed relocations need glibc 2.36.
const LINKER_FLAGS: [&str; 2] = ["-Wl,--icf=all", "-Wl,-z,pack-relative-relocs"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name| env::var(name).unwrap_or_default();
    let has_own_linker = env::var_os("RUSTC_LINKER").is_some();
    let is_plain_release = variable("PROFILE") == "release"
        && variable("HOST") == variable("TARGET")
        && variable("CARGO_CFG_TARGET_OS") == "linux"
        && variable("CARGO_ENCODED_RUSTFLAGS").is_empty()
        && !has_own_linker;
    if !is_plain_release {
        return Ok(());
    }
    let program = PathBuf::from(variable("OUT_DIR")).join("probe");
    let source = program.with_extension("rs");
    fs::write(&source, "fn main() {}")?;
    let succeeds = |command: &mut Command| command.output().is_ok_and(|it| it.status.success());
    for flag in LINKER_FLAGS {
        let mut rustc = Command::new(variable("RUSTC"));
        rustc.arg(&source).arg("-o").arg(&program).arg(format!("-Clink-arg={flag}"));
        if succeeds(&mut rustc) && succeeds(&mut Command::new(&program)) {
            println!("cargo::rustc-link-arg-bins={flag}");
        }
    }
    Ok(())
}
