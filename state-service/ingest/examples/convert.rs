//! Prints what ECHO reads in a file: `cargo run -p echo-ingest --example convert -- FILE`.

use std::{env, error::Error, fs::File, io, path::Path, process::ExitCode};

use echo_ingest::{Content, convert};

fn main() -> ExitCode {
    let Some(file) = env::args().nth(1) else {
        eprintln!("usage: convert FILE");
        return ExitCode::FAILURE;
    };
    if let Err(error) = print(&file) {
        eprintln!("{file}: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn print(file: &str) -> Result<(), Box<dyn Error>> {
    let scratch = tempfile::tempdir()?;
    let converted = convert(Path::new(file), file, scratch.path())?;
    match converted.content {
        Content::Text(text) => _ = io::copy(&mut File::open(text.path)?, &mut io::stdout())?,
        Content::Media => println!("media, {}", converted.file_type.mime),
        Content::Unsupported => println!("listed only, {}", converted.file_type.mime),
    }
    Ok(())
}
