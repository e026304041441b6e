//! Paragraphs, lists and frames, which all OpenDocument formats share.

use std::collections::HashMap;

use roxmltree::Node;

use super::{Package, xml::NodeExt};
use crate::{
    error::Result,
    limits::MAX_EXPANDED_BYTES,
    markdown::{self, Element},
};

/// A run of spaces is only layout, and its declared length is not to be trusted.
const MAX_SPACES: usize = 80;

pub struct Reader<'a> {
    package: &'a mut Package,
    /// For each list style and depth: the first number, or `None` for bullets.
    list_levels: HashMap<(String, usize), Option<u32>>,
    /// The number that a top-level list goes on from, if it continues the previous one.
    next_number: Option<u32>,
    pub footnotes: Vec<Element>,
    /// What repeated rows and cells may still add, in bytes.
    pub expansion_budget: u64,
}

impl<'a> Reader<'a> {
    pub fn new(package: &'a mut Package) -> Self {
        Self {
            package,
            list_levels: HashMap::new(),
            next_number: None,
            footnotes: Vec::new(),
            expansion_budget: MAX_EXPANDED_BYTES,
        }
    }

    pub fn learn_lists(&mut self, root: Node) {
        for style in root.outermost("list-style") {
            for level in style.children() {
                let (Some(name), Some(depth)) =
                    (style.attr("name"), level.parsed::<usize>("level"))
                else {
                    continue;
                };
                let numbered = level.attr("num-format").is_some_and(|format| !format.is_empty());
                let start = numbered.then(|| level.parsed("start-value").unwrap_or(1));
                self.list_levels.insert((name.to_owned(), depth.saturating_sub(1)), start);
            }
        }
    }

    pub fn elements(&mut self, parent: Node) -> Result<Vec<Element>> {
        let mut elements = Vec::new();
        for node in parent.children() {
            elements.append(&mut self.element(node)?);
        }
        Ok(elements)
    }

    fn element(&mut self, node: Node) -> Result<Vec<Element>> {
        match node.name() {
            "p" | "h" => {
                let mut elements = Vec::new();
                let text = self.inline(node, &mut elements)?;
                let own = match node.name() {
                    "h" => {
                        Element::Heading { level: node.parsed("outline-level").unwrap_or(1), text }
                    }
                    _ => Element::Paragraph(text),
                };
                elements.insert(0, own);
                Ok(elements)
            }
            "list" => self.list(node, "", 0),
            "table" => Ok(vec![self.table(node)?]),
            "frame" => self.frame(node),
            "tracked-changes" | "annotation" | "notes" => Ok(Vec::new()),
            _ => self.elements(node),
        }
    }

    /// The text of a paragraph. What floats beside it goes to `frames`.
    pub fn inline(&mut self, parent: Node, frames: &mut Vec<Element>) -> Result<String> {
        let mut text = String::new();
        for node in parent.children() {
            match node.name() {
                _ if node.is_text() => text += &node.text().unwrap_or_default().replace('\n', " "),
                "s" => text += &" ".repeat(MAX_SPACES.min(node.parsed("c").unwrap_or(1))),
                "tab" => text.push('\t'),
                "line-break" => text.push('\n'),
                "a" => {
                    let label = self.inline(node, frames)?;
                    text += &match node.attr("href").filter(|url| !url.starts_with('#')) {
                        Some(url) => markdown::link(&label, url),
                        None => label,
                    };
                }
                "note" => {
                    let note = markdown::flatten(&self.elements(node)?);
                    let label = (self.footnotes.len() + 1).to_string();
                    text += &format!("[^{label}]");
                    self.footnotes.push(Element::Footnote { label, text: note });
                }
                "frame" | "custom-shape" | "g" | "annotation" => {
                    frames.append(&mut self.element(node)?)
                }
                _ => text += &self.inline(node, frames)?,
            }
        }
        Ok(text)
    }

    /// A frame holds alternatives, best first: a table and then its preview, for one.
    pub fn frame(&mut self, frame: Node) -> Result<Vec<Element>> {
        let Some(content) = frame.first_element_child() else {
            return Ok(Vec::new());
        };
        Ok(match (frame.attr("class"), content.name()) {
            (Some("page-number"), _) => Vec::new(),
            (Some("title"), _) => {
                vec![Element::Heading {
                    level: 2,
                    text: markdown::flatten(&self.elements(content)?),
                }]
            }
            (_, "image") => {
                let caption =
                    frame.child("desc").or(frame.child("title")).and_then(|node| node.text());
                let part = content.attr("href").unwrap_or_default().trim_start_matches("./");
                vec![Element::Paragraph(self.package.image(part, caption.unwrap_or_default())?)]
            }
            _ => self.element(content)?,
        })
    }

    fn list(&mut self, list: Node, outer_style: &str, depth: usize) -> Result<Vec<Element>> {
        let style = list.attr("style-name").unwrap_or(outer_style);
        let mut next = self.list_levels.get(&(style.to_owned(), depth)).copied().flatten();
        let continues =
            list.attr("continue-numbering") == Some("true") || list.attr("continue-list").is_some();
        if continues && depth == 0 {
            next = next.and(self.next_number).or(next);
        }
        let mut elements = Vec::new();
        for item in list.children().filter(Node::is_element) {
            next = next.map(|number| item.parsed("start-value").unwrap_or(number));
            let mut needs_bullet = item.name() == "list-item";
            for node in item.children() {
                if node.name() == "list" {
                    elements.append(&mut self.list(node, style, depth + 1)?);
                    continue;
                }
                for element in self.element(node)? {
                    elements.push(match element {
                        Element::Paragraph(text) if needs_bullet => {
                            needs_bullet = false;
                            let number = next;
                            next = next.map(|number| number.saturating_add(1));
                            Element::Item { depth, number, text }
                        }
                        other => other,
                    });
                }
            }
        }
        if depth == 0 && next.is_some() {
            self.next_number = next;
        }
        Ok(elements)
    }
}
