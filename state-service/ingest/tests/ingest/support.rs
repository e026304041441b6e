use std::{
    fs,
    io::{Cursor, Write},
    path::Path,
};

use echo_ingest::{Content, ConvertError, Converted, convert};
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;
use zip::{ZipWriter, write::SimpleFileOptions};

pub fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)).unwrap()
}

/// The output lasts as long as the folder that comes with it.
pub fn converted(name: &str, bytes: &[u8]) -> (Result<Converted, ConvertError>, TempDir) {
    let folder = TempDir::new().unwrap();
    let input = folder.path().join("upload");
    fs::write(&input, bytes).unwrap();
    (convert(&input, name, &folder.path().join("out")), folder)
}

pub fn markdown(name: &str, bytes: &[u8]) -> String {
    let (result, _folder) = converted(name, bytes);
    let Content::Text(text) = result.unwrap().content else { panic!("{name} gave no text") };
    let markdown = fs::read_to_string(&text.path).unwrap();
    assert_eq!(text.bytes, markdown.len() as u64);
    assert_eq!(text.lines, markdown.lines().count() as u64);
    markdown
}

pub fn failure(name: &str, bytes: &[u8]) -> ConvertError {
    converted(name, bytes).0.unwrap_err()
}

pub fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn docx(body: &str) -> Vec<u8> {
    zipped(&[("word/document.xml", &format!("<document><body>{body}</body></document>"))])
}

pub fn ods(rows: &str) -> Vec<u8> {
    let content = format!(r#"<content><body><table name="S">{rows}</table></body></content>"#);
    let mime = "application/vnd.oasis.opendocument.spreadsheet";
    zipped(&[("mimetype", mime), ("content.xml", &content)])
}

pub fn xlsx(rows: &str) -> Vec<u8> {
    let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let points_to = |kind: &str, target: &str| {
        let link = format!(r#"<Relationship Id="a" Type="{kinds}/{kind}" Target="{target}"/>"#);
        format!("<Relationships>{link}</Relationships>")
    };
    let sheets = r#"<sheets><sheet name="S" sheetId="1" r:id="a"/></sheets>"#;
    zipped(&[
        ("_rels/.rels", &points_to("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", &format!(r#"<workbook xmlns:r="{kinds}">{sheets}</workbook>"#)),
        ("xl/_rels/workbook.xml.rels", &points_to("worksheet", "worksheets/s.xml")),
        ("xl/worksheets/s.xml", &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ])
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
