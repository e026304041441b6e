//! Whether a Word paragraph is a heading or a list item, from its styles and numbering.

use std::collections::HashMap;

use roxmltree::Node;

use super::xml::{self, NodeExt};
use crate::{
    error::Result,
    markdown::{Counters, Element},
};

/// Also ends a cycle of styles that are based on each other.
const MAX_INHERITANCE: usize = 16;
/// The outline level of body text.
const BODY_LEVEL: usize = 9;

#[derive(Default)]
pub struct Styles {
    by_id: HashMap<String, Format>,
    lists: HashMap<u32, List>,
}

/// What a paragraph or a style sets by itself.
#[derive(Default)]
struct Format {
    parent: Option<String>,
    outline_level: Option<usize>,
    list: Option<u32>,
    depth: Option<usize>,
}

#[derive(Default)]
struct List {
    /// The first number of each numbered depth. The other depths have bullets.
    starts: HashMap<usize, u32>,
    counters: Counters,
}

impl Styles {
    pub fn parse(styles: Option<String>, numbering: Option<String>) -> Result<Self> {
        let mut all = Self::default();
        if let Some(styles) = styles {
            let styles = xml::parse(&styles)?;
            all.by_id = styles.root().outermost("style").into_iter().filter_map(style).collect();
        }
        if let Some(numbering) = numbering {
            all.lists = lists(xml::parse(&numbering)?.root());
        }
        Ok(all)
    }

    /// Call it in document order: it counts list items.
    pub fn classify(&mut self, paragraph: Node, text: String) -> Element {
        let own = paragraph.child("pPr").map(format).unwrap_or_default();
        let inherited = || {
            std::iter::successors(Some(&own), |format| self.by_id.get(format.parent.as_ref()?))
                .take(MAX_INHERITANCE)
        };
        let outline_level = inherited().find_map(|format| format.outline_level);
        if let Some(level) = outline_level.filter(|level| *level < BODY_LEVEL) {
            return Element::Heading { level: level + 1, text };
        }
        let depth = inherited().find_map(|format| format.depth).unwrap_or(0);
        let id = inherited().find_map(|format| format.list);
        let Some(list) = id.and_then(|id| self.lists.get_mut(&id)) else {
            return Element::Paragraph(text);
        };
        let start = list.starts.get(&depth).copied();
        let number = list.counters.next(depth, start.unwrap_or(1));
        Element::Item { depth, number: start.map(|_| number), text }
    }
}

fn format(properties: Node) -> Format {
    let numbering = properties.child("numPr");
    Format {
        parent: properties.property("pStyle"),
        outline_level: properties.property("outlineLvl"),
        list: numbering.and_then(|node| node.property("numId")),
        depth: numbering.and_then(|node| node.property("ilvl")),
    }
}

fn style(node: Node) -> Option<(String, Format)> {
    let mut format = node.child("pPr").map(format).unwrap_or_default();
    format.parent = node.property("basedOn");
    // Ids follow Word's language ("Titre1"), but the names of built-in styles are in English.
    let name = node.property::<String>("name").unwrap_or_default().to_lowercase();
    let named_level = match name.as_str() {
        "title" => Some(0),
        name => name.strip_prefix("heading ").and_then(|n| n.parse::<usize>().ok()?.checked_sub(1)),
    };
    format.outline_level = named_level.or(format.outline_level);
    Some((node.attr("styleId")?.to_owned(), format))
}

fn lists(numbering: Node) -> HashMap<u32, List> {
    let definitions: HashMap<u32, Node> = numbering
        .outermost("abstractNum")
        .into_iter()
        .filter_map(|node| Some((node.parsed("abstractNumId")?, node)))
        .collect();
    let list = |instance: Node| {
        let levels = definitions.get(&instance.property("abstractNumId")?)?.outermost("lvl");
        let format = |level: &Node| level.property::<String>("numFmt").unwrap_or_default();
        if levels.iter().all(|level| format(level) == "none") {
            return None;
        }
        let mut starts: HashMap<usize, u32> = levels
            .iter()
            .filter(|level| !matches!(format(level).as_str(), "bullet" | "none"))
            .filter_map(|level| Some((level.parsed("ilvl")?, level.property("start").unwrap_or(1))))
            .collect();
        for level in instance.outermost("lvlOverride") {
            if let Some(start) =
                level.parsed("ilvl").and_then(|depth: usize| starts.get_mut(&depth))
            {
                *start = level.property("startOverride").unwrap_or(*start);
            }
        }
        Some((instance.parsed("numId")?, List { starts, ..List::default() }))
    };
    numbering.outermost("num").into_iter().filter_map(list).collect()
}
