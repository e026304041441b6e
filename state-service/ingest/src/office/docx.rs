//! Word documents, with tracked changes accepted.

use roxmltree::Node;

use super::{
    Package, Relationships,
    docx_styles::Styles,
    xml::{self, NodeExt},
};
use crate::{
    error::Result,
    markdown::{self, Element},
    output::Output,
};

/// Word's own limit on a table's columns.
const MAX_SPAN: usize = 63;

pub fn write(package: &mut Package, main_part: &str, output: &mut Output) -> Result<()> {
    let related = Relationships::of(package, main_part)?;
    let styles =
        Styles::parse(related.text(package, "styles")?, related.text(package, "numbering")?)?;
    let mut reader = Reader { package, styles, related: Relationships::default() };

    // First, odd and even pages often repeat one header.
    let mut seen = std::collections::HashSet::new();
    let parts = related.targets("header").chain([main_part]);
    let parts = parts.chain(
        ["footnotes", "endnotes", "footer"].into_iter().flat_map(|kind| related.targets(kind)),
    );
    for part in parts {
        if part != main_part && !reader.package.has(part) {
            continue;
        }
        let text = markdown::render(&reader.part(part)?);
        if !seen.contains(&text) {
            output.section(&text)?;
            seen.insert(text);
        }
    }
    Ok(())
}

struct Reader<'a> {
    package: &'a mut Package,
    styles: Styles,
    /// Those of the part being read.
    related: Relationships,
}

impl Reader<'_> {
    fn part(&mut self, part: &str) -> Result<Vec<Element>> {
        self.related = Relationships::of(self.package, part)?;
        let text = self.package.text(part)?;
        self.elements(xml::parse(&text)?.root())
    }

    fn elements(&mut self, parent: Node) -> Result<Vec<Element>> {
        let mut elements = Vec::new();
        for node in parent.children() {
            match node.name() {
                "p" => {
                    let mut text_boxes = Vec::new();
                    let text = self.inline(node, &mut text_boxes)?;
                    elements.push(self.styles.classify(node, text));
                    elements.append(&mut text_boxes);
                }
                "tbl" => elements.push(self.table(node)?),
                "footnote" | "endnote" => elements.push(Element::Footnote {
                    label: note_label(node),
                    text: markdown::flatten(&self.elements(node)?),
                }),
                "del" | "moveFrom" | "Fallback" => {}
                _ => elements.append(&mut self.elements(node)?),
            }
        }
        Ok(elements)
    }

    fn inline(&mut self, parent: Node, text_boxes: &mut Vec<Element>) -> Result<String> {
        let mut text = String::new();
        for node in parent.children() {
            match node.name() {
                "t" => text += node.text().unwrap_or_default(),
                "tab" | "ptab" => text.push('\t'),
                "br" | "cr" => text.push('\n'),
                "noBreakHyphen" => text.push('-'),
                "footnoteReference" | "endnoteReference" => {
                    text += &format!("[^{}]", note_label(node))
                }
                "hyperlink" => {
                    let label = self.inline(node, text_boxes)?;
                    text += &match self.related.target(node.relationship("id")) {
                        Some(url) => markdown::link(&label, url),
                        None => label,
                    };
                }
                "blip" | "imagedata" => text += &self.image(node)?,
                "txbxContent" => text_boxes.append(&mut self.elements(node)?),
                // A fallback repeats its drawing for older readers.
                "pPr" | "rPr" | "del" | "moveFrom" | "Fallback" => {}
                _ => text += &self.inline(node, text_boxes)?,
            }
        }
        Ok(text)
    }

    fn image(&mut self, node: Node) -> Result<String> {
        let id = node.relationship("embed").or(node.relationship("id"));
        let description = node.ancestors().find_map(|frame| frame.child("docPr")?.attr("descr"));
        self.package
            .image(self.related.target(id).unwrap_or_default(), description.unwrap_or_default())
    }

    fn table(&mut self, table: Node) -> Result<Element> {
        let mut rows = Vec::new();
        for row in table.outermost("tr") {
            let properties = row.child("trPr");
            if properties.is_some_and(|node| node.child("del").is_some()) {
                continue;
            }
            let skipped = properties.and_then(|node| node.property("gridBefore")).unwrap_or(0);
            let mut cells = vec![String::new(); MAX_SPAN.min(skipped)];
            for cell in row.outermost("tc") {
                let span = cell.child("tcPr").and_then(|node| node.property("gridSpan"));
                cells.push(markdown::flatten(&self.elements(cell)?));
                cells.extend((1..MAX_SPAN.min(span.unwrap_or(1))).map(|_| String::new()));
            }
            rows.push(cells);
        }
        Ok(Element::Table(rows))
    }
}

/// The same for a note and for a reference to it. Footnotes and endnotes count apart.
fn note_label(node: Node) -> String {
    let prefix = if node.name().starts_with("endnote") { "end" } else { "" };
    format!("{prefix}{}", node.parsed::<i64>("id").unwrap_or(0))
}
