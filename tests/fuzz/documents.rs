//! The readers that ECHO has written itself. An Office file is fuzzed inside its zip, which would
//! otherwise refuse nearly every input.

use std::{
    fs,
    io::{Cursor, Write},
};

use echo_ingest::Content;
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

macro_rules! sample {
    ($name:literal, $part:literal) => {
        ($name, include_bytes!(concat!("../../state-service/ingest/tests/fixtures/", $name)), $part)
    };
}

/// A name, a sound file, and its part that the input replaces. run.sh has the same order.
const OFFICE: [(&str, &[u8], &str); 5] = [
    sample!("report.docx", "word/document.xml"),
    sample!("talk.pptx", "ppt/slides/slide1.xml"),
    sample!("report.odt", "content.xml"),
    sample!("budget.ods", "content.xml"),
    sample!("talk.odp", "content.xml"),
];
const PLAIN: [&str; 3] = ["table.csv", "page.html", "notes.txt"];

/// Any file is either refused or read into UTF-8 of the size that is announced.
pub fn convert(choice: u8, bytes: &[u8]) {
    let kind = usize::from(choice) % (OFFICE.len() + PLAIN.len());
    let (name, file) = match OFFICE.get(kind) {
        Some((name, sample, part)) => (*name, with_part(sample, part, bytes)),
        None => (PLAIN[kind - OFFICE.len()], bytes.to_vec()),
    };
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("upload");
    fs::write(&input, file).unwrap();
    let converted = echo_ingest::convert(&input, name, &folder.path().join("out"));
    if let Ok(Content::Text(text)) = converted.map(|converted| converted.content) {
        assert_eq!(fs::read_to_string(&text.path).unwrap().len() as u64, text.bytes);
    }
}

fn with_part(sample: &[u8], part: &str, bytes: &[u8]) -> Vec<u8> {
    let mut sample = ZipArchive::new(Cursor::new(sample)).unwrap();
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let replaced = sample.index_for_name(part).unwrap();
    for index in (0..sample.len()).filter(|index| *index != replaced) {
        archive.raw_copy_file(sample.by_index_raw(index).unwrap()).unwrap();
    }
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    archive.start_file(part, stored).unwrap();
    archive.write_all(bytes).unwrap();
    archive.finish().unwrap().into_inner()
}
