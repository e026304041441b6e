//! PowerPoint presentations.

use roxmltree::Node;

use super::{
    Package, Relationships,
    xml::{self, NodeExt},
};
use crate::{
    Place,
    error::Result,
    markdown::{self, Counters, Element},
    output::Output,
};

pub fn write(package: &mut Package, main_part: &str, output: &mut Output) -> Result<()> {
    let slides = Relationships::of(package, main_part)?;
    let presentation = package.text(main_part)?;
    let presentation = xml::parse(&presentation)?;
    // The list gives the order; the names of the parts do not.
    let list = presentation.root_element().child("sldIdLst");
    let parts = list.into_iter().flat_map(|list| list.children());
    for (number, part) in (1..).zip(parts.filter_map(|id| slides.target(id.relationship("id")))) {
        output.place(Place::Slide(number))?;
        let related = Relationships::of(package, part)?;
        let slide = package.text(part)?;
        let mut reader = Reader { package, related: &related, elements: Vec::new() };
        reader.shapes(xml::parse(&slide)?.root())?;
        output.elements(&reader.elements)?;
        if let Some(notes) = related.text(package, "notesSlide")? {
            output.elements(&speaker_notes(xml::parse(&notes)?.root()))?;
        }
    }
    Ok(())
}

struct Reader<'a> {
    package: &'a mut Package,
    related: &'a Relationships,
    elements: Vec<Element>,
}

impl Reader<'_> {
    fn shapes(&mut self, parent: Node) -> Result<()> {
        for node in parent.children() {
            match node.name() {
                "sp" => self.text_shape(node),
                "pic" => self.picture(node)?,
                "tbl" => self.elements.push(table(node, self.related)),
                "relIds" => self.diagram(node)?,
                "Fallback" => {}
                _ => self.shapes(node)?,
            }
        }
        Ok(())
    }

    fn text_shape(&mut self, shape: Node) {
        match placeholder(shape) {
            Some("title" | "ctrTitle") => {
                let text = markdown::flatten(&paragraphs(shape, self.related, Bullets::IfAsked));
                self.elements.insert(0, Element::Heading { level: 2, text });
            }
            Some("sldNum") => {}
            Some("body" | "obj") => {
                self.elements.extend(paragraphs(shape, self.related, Bullets::ByDefault));
            }
            _ => self.elements.extend(paragraphs(shape, self.related, Bullets::IfAsked)),
        }
    }

    fn picture(&mut self, picture: Node) -> Result<()> {
        let id = picture.descendant("blip").and_then(|blip| blip.relationship("embed"));
        let description = picture.descendant("cNvPr").and_then(|node| node.attr("descr"));
        let part = self.related.target(id).unwrap_or_default();
        let image = self.package.image(part, description.unwrap_or_default())?;
        self.elements.push(Element::Paragraph(image));
        Ok(())
    }

    /// SmartArt keeps its text in a part of its own.
    fn diagram(&mut self, ids: Node) -> Result<()> {
        let part = self.related.target(ids.relationship("dm")).unwrap_or_default();
        if let Some(data) = self.package.optional_text(part)? {
            let unrelated = Relationships::default();
            self.elements.extend(paragraphs(
                xml::parse(&data)?.root(),
                &unrelated,
                Bullets::ByDefault,
            ));
        }
        Ok(())
    }
}

/// A body placeholder inherits bullets from the slide master; other text has to ask for them.
#[derive(Clone, Copy, PartialEq)]
enum Bullets {
    ByDefault,
    IfAsked,
}

fn placeholder<'a>(shape: Node<'a, 'a>) -> Option<&'a str> {
    Some(shape.descendant("ph")?.attr("type").unwrap_or("obj"))
}

fn speaker_notes(page: Node) -> Vec<Element> {
    let unrelated = Relationships::default();
    let bodies =
        page.outermost("sp").into_iter().filter(|shape| placeholder(*shape) == Some("body"));
    markdown::speaker_notes(
        bodies.flat_map(|body| paragraphs(body, &unrelated, Bullets::IfAsked)).collect(),
    )
}

/// Merged cells are all present in the XML, so nothing needs padding.
fn table(table: Node, related: &Relationships) -> Element {
    let cell = |cell| markdown::flatten(&paragraphs(cell, related, Bullets::IfAsked));
    let rows = table.outermost("tr").into_iter();
    Element::Table(rows.map(|row| row.outermost("tc").into_iter().map(cell).collect()).collect())
}

fn paragraphs(shape: Node, related: &Relationships, bullets: Bullets) -> Vec<Element> {
    let mut counters = Counters::default();
    let element = |paragraph: Node| {
        let text: String = paragraph.children().map(|run| run_text(run, related)).collect();
        let properties = paragraph.child("pPr");
        let setting = |name| properties.and_then(|node| node.child(name));
        let depth = properties.and_then(|node| node.parsed("lvl")).unwrap_or(0);
        if let Some(numbering) = setting("buAutoNum").filter(|_| !text.is_empty()) {
            let number = counters.next(depth, numbering.parsed("startAt").unwrap_or(1));
            return Element::Item { depth, number: Some(number), text };
        }
        if !text.is_empty() {
            counters.restart(depth);
        }
        let asked = setting("buChar").or(setting("buBlip")).is_some();
        if asked || (bullets == Bullets::ByDefault && setting("buNone").is_none()) {
            Element::Item { depth, number: None, text }
        } else {
            Element::Paragraph(text)
        }
    };
    shape.outermost("p").into_iter().map(element).collect()
}

fn run_text(run: Node, related: &Relationships) -> String {
    if run.name() == "br" {
        return "\n".to_owned();
    }
    let text = run.child("t").and_then(|node| node.text()).unwrap_or_default();
    let link = run.descendant("hlinkClick").filter(|link| link.attr("action").is_none());
    match related.target(link.and_then(|link| link.relationship("id"))) {
        Some(url) => markdown::link(text, url),
        None => text.to_owned(),
    }
}
