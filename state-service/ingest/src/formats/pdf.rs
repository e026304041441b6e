//! The text of a PDF, page by page.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
};

use pdf_extract::{Document, PlainTextOutput};

use crate::{Content, ConvertError, Place, error::Result, markdown::Element, output::Output};

/// Fewer letters than this beside an image are a scanner's stamp or a page number.
const MIN_LETTERS_BESIDE_IMAGE: usize = 40;

pub fn convert(input: &Path, out_dir: &Path) -> Result<Content> {
    let mut document = Document::load(input).map_err(ConvertError::damaged)?;
    // Many PDFs are encrypted only to forbid printing or editing, and open with no password.
    if document.is_encrypted() {
        document.decrypt("").map_err(|_| ConvertError::Encrypted)?;
    }
    let pages = document.get_pages();
    if pages.is_empty() {
        return Err(ConvertError::damaged("it has no page"));
    }

    let mut output = Output::create(out_dir)?;
    let mut unread_pages = 0;
    for (&number, &id) in &pages {
        let text = page_text(&document, number).unwrap_or_default();
        let letters = text.chars().filter(|c| c.is_alphanumeric()).count();
        let has_image = || document.get_page_images(id).is_ok_and(|images| !images.is_empty());
        if letters == 0 || (letters < MIN_LETTERS_BESIDE_IMAGE && has_image()) {
            unread_pages += 1;
        }
        output.place(Place::Page(number))?;
        if letters == 0 {
            output.section("(No text could be read on this page.)")?;
        }
        let paragraphs: Vec<_> = text.split("\n\n").map(|p| Element::Paragraph(p.into())).collect();
        output.elements(&paragraphs)?;
    }
    let text = output.finish()?;
    if unread_pages * 2 > pages.len() {
        std::fs::remove_file(text.path)?;
        return Ok(Content::Media);
    }
    Ok(Content::Text(text))
}

/// `pdf_extract` panics on fonts that it does not know; that should cost one page only.
fn page_text(document: &Document, number: u32) -> Option<String> {
    let mut text = String::new();
    let extract =
        || pdf_extract::output_doc_page(document, &mut PlainTextOutput::new(&mut text), number);
    catch_unwind(AssertUnwindSafe(extract)).ok()?.ok()?;
    Some(text.replace('\0', ""))
}
