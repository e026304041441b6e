//! OpenDocument texts, spreadsheets and presentations.

use roxmltree::Node;

use super::{
    Package,
    odf_table::Cells,
    odf_text::Reader,
    xml::{self, NodeExt},
};
use crate::{
    ConvertError, Kind, Place,
    error::Result,
    markdown::{self, Element},
    output::Output,
    sheet,
};

pub const CONTENT: &str = "content.xml";

pub fn write(package: &mut Package, kind: Kind, output: &mut Output) -> Result<()> {
    let manifest = package.optional_text("META-INF/manifest.xml")?;
    if manifest.is_some_and(|manifest| manifest.contains(":encryption-data")) {
        return Err(ConvertError::Encrypted);
    }
    let styles = package.optional_text("styles.xml")?;
    let styles = styles.as_deref().map(xml::parse).transpose()?;
    let content = package.text(CONTENT)?;
    let content = xml::parse(&content)?;
    let body = content.root_element().child("body");
    let body = body.ok_or_else(|| ConvertError::damaged("the document has no body"))?;

    let mut reader = Reader::new(package);
    for document in styles.iter().chain([&content]) {
        reader.learn_lists(document.root());
    }
    match kind {
        Kind::Ods => write_sheets(&mut reader, body, output),
        Kind::Odp => write_slides(&mut reader, body, output),
        _ => {
            let margins =
                |name| styles.iter().flat_map(move |styles| styles.root().outermost(name));
            for part in margins("header").chain([body]).chain(margins("footer")) {
                output.elements(&reader.elements(part)?)?;
                output.elements(&std::mem::take(&mut reader.footnotes))?;
            }
            Ok(())
        }
    }
}

fn write_sheets(reader: &mut Reader, body: Node, output: &mut Output) -> Result<()> {
    for table in body.outermost("table") {
        output.place(Place::sheet(table.attr("name").unwrap_or_default()))?;
        let rows = reader.rows(table, Cells::Values)?;
        let repeated = || rows.iter().flat_map(|(row, times)| std::iter::repeat_n(row, *times));
        sheet::write(output, || Ok(repeated().map(Ok)))?;
        for frame in table.outermost("frame") {
            output.elements(&reader.frame(frame)?)?;
        }
    }
    Ok(())
}

fn write_slides(reader: &mut Reader, body: Node, output: &mut Output) -> Result<()> {
    for (number, slide) in (1..).zip(body.outermost("page")) {
        output.place(Place::Slide(number))?;
        let mut elements = reader.elements(slide)?;
        elements.sort_by_key(|element| !matches!(element, Element::Heading { .. }));
        output.elements(&elements)?;
        if let Some(notes) = slide.child("notes") {
            output.elements(&markdown::speaker_notes(reader.elements(notes)?))?;
        }
    }
    Ok(())
}
