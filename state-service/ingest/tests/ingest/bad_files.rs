use echo_ingest::{Content, ConvertError};

use crate::support::{converted, docx, failure, fixture, ods, xlsx, zipped};

fn assert_too_large(name: &str, bytes: &[u8], cause: &str) {
    let error = failure(name, bytes);
    assert!(matches!(&error, ConvertError::TooLarge(said) if said.contains(cause)), "{error}");
}

/// Rewrites the unpacked size that the last entry of a zip declares.
fn declaring(mut archive: Vec<u8>, size: u32) -> Vec<u8> {
    let entry = memchr::memmem::rfind(&archive, b"PK\x01\x02").unwrap();
    archive[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
    archive
}

#[test]
fn a_file_cut_short_is_damaged() {
    for name in ["report.docx", "budget.xlsx", "talk.pptx", "report.odt", "report.pdf"] {
        let error = failure(name, &fixture(name)[..200]);
        assert!(matches!(error, ConvertError::Damaged(_)), "{name}: {error}");
    }
}

#[test]
fn a_file_with_a_password_is_encrypted() {
    for name in ["locked.docx", "locked.odt", "locked.pdf"] {
        assert_eq!(failure(name, &fixture(name)), ConvertError::Encrypted, "{name}");
    }
}

#[test]
fn an_ordinary_zip_is_listed_unless_it_claims_to_be_a_document() {
    let archive = zipped(&[("notes.txt", "hello")]);
    assert_eq!(converted("a.zip", &archive).0.unwrap().content, Content::Unsupported);
    assert!(matches!(failure("a.docx", &archive), ConvertError::Damaged(_)));
}

#[test]
fn xml_entities_are_not_expanded() {
    let xml = r#"<!DOCTYPE d [<!ENTITY a "text">]><d><p><t>&a;</t></p></d>"#;
    let error = failure("a.docx", &zipped(&[("word/document.xml", xml)]));
    assert!(matches!(error, ConvertError::Damaged(_)), "{error}");
}

#[test]
fn an_archive_is_judged_on_its_declared_and_its_real_size() {
    let archive = docx(&"<p><t>text</t></p>".repeat(1000));
    assert_too_large("a.docx", &declaring(archive.clone(), 2_000_000_000), "unpacks to");
    assert!(matches!(failure("a.docx", &declaring(archive, 10)), ConvertError::Damaged(_)));
}

#[test]
fn a_sheet_that_would_blow_up_is_refused() {
    let repeated = r#"<table-row number-rows-repeated="1000000">
        <table-cell number-columns-repeated="16000"><p>x</p></table-cell></table-row>"#;
    assert_too_large("a.ods", &ods(repeated), "repeated cells");

    let row =
        |n| format!(r#"<row r="{n}"><c r="A{n}"><v>1</v></c><c r="XFD{n}"><v>1</v></c></row>"#);
    assert_too_large("a.xlsx", &xlsx(&(1..=1000).map(row).collect::<String>()), "16384 columns");
}

#[test]
fn an_endless_csv_row_is_named_by_its_line() {
    let csv = format!("a,b\n1,2\n3,\"{}", "x".repeat(9 << 20));
    assert_too_large("a.csv", csv.as_bytes(), "line 3");
}
