//! Office Open XML and OpenDocument: zips of XML parts.

mod docx;
mod docx_styles;
mod odf;
mod odf_table;
mod odf_text;
mod package;
mod pptx;
mod relationships;
mod xlsx;
mod xml;

use std::path::Path;

use package::Package;
use relationships::Relationships;
pub use xlsx::is_encrypted_container;

use crate::{
    Content, ConvertError, Converted, FileType, Kind, Text, error::Result, output::Output, sniff,
};

/// `expected` is what the file's name and first bytes suggested.
pub fn convert(input: &Path, expected: Kind, out_dir: &Path) -> Result<Converted> {
    let mut package = Package::open(input, out_dir)?;
    let Some((kind, main_part)) = identify(&mut package)? else {
        if expected != Kind::Zip {
            return Err(ConvertError::damaged("the archive holds no document"));
        }
        let file_type = FileType::document(Kind::Zip);
        return Ok(Converted { file_type, content: Content::Unsupported });
    };
    package.verify()?;

    let mut output = Output::create(out_dir)?;
    match kind {
        Kind::Docx => docx::write(&mut package, &main_part, &mut output)?,
        Kind::Pptx => pptx::write(&mut package, &main_part, &mut output)?,
        Kind::Xlsx => xlsx::write(input, &mut package, &main_part, &mut output)?,
        _ => odf::write(&mut package, kind, &mut output)?,
    }
    let text = Text { images: package.into_images(), ..output.finish()? };
    Ok(Converted { file_type: FileType::document(kind), content: Content::Text(text) })
}

/// The kind of document in the archive, and the part that holds its body.
fn identify(package: &mut Package) -> Result<Option<(Kind, String)>> {
    let declared = package.optional_text("mimetype")?;
    if let Some(kind @ (Kind::Odt | Kind::Ods | Kind::Odp)) =
        declared.as_deref().and_then(sniff::document_kind)
    {
        return Ok(Some((kind, odf::CONTENT.to_owned())));
    }
    let root = Relationships::of(package, "")?;
    let usual = ["word/document.xml", "xl/workbook.xml", "ppt/presentation.xml"];
    let main_part = root.targets("officeDocument").chain(usual).find(|part| package.has(part));
    Ok(main_part.filter(|part| part.ends_with(".xml")).and_then(|part| {
        let kind = match part.split_once('/')?.0 {
            "word" => Kind::Docx,
            "xl" => Kind::Xlsx,
            "ppt" => Kind::Pptx,
            _ => return None,
        };
        Some((kind, part.to_owned()))
    }))
}
