//! HTML, through `htmd`.

use std::{io::Read, path::Path};

use htmd::{
    Element as Tag, HtmlToMarkdown,
    element_handler::{HandlerResult, Handlers},
    node::Node,
    options::{BulletListMarker, Options},
};

use crate::{
    ConvertError,
    error::Result,
    formats::plain,
    limits::{MAX_COLUMNS, MAX_MARKUP_BYTES},
    markdown::{self, Element},
    output::Output,
};

pub fn write(input: &Path, output: &mut Output) -> Result<()> {
    write_markup(&read(input)?, output)
}

pub fn read(input: &Path) -> Result<String> {
    if input.metadata()?.len() > MAX_MARKUP_BYTES {
        return Err(ConvertError::over("its HTML is", MAX_MARKUP_BYTES));
    }
    let mut html = String::new();
    plain::decoded(input)?.read_to_string(&mut html)?;
    Ok(html)
}

pub fn write_markup(html: &str, output: &mut Output) -> Result<()> {
    let converter = HtmlToMarkdown::builder()
        .options(Options {
            bullet_list_marker: BulletListMarker::Dash,
            ul_bullet_spacing: 1,
            ol_number_spacing: 1,
            ..Options::default()
        })
        .skip_tags(vec!["script", "style", "noscript", "template", "svg"])
        .add_handler(vec!["table"], table)
        .add_handler(vec!["img"], image)
        .build();
    output.section(converter.convert(html).map_err(ConvertError::damaged)?.trim())
}

/// An embedded image would put megabytes of base64 in the text.
fn image(handlers: &dyn Handlers, tag: &Tag) -> Option<HandlerResult> {
    if tag.node.attr("src").is_some_and(|source| source.starts_with("data:")) {
        let description = tag.node.attr("alt")?;
        return Some(markdown::image(&description, "").into());
    }
    handlers.fallback(tag)
}

/// `htmd` makes no table without a header row, and shifts the cells that follow a merged one.
fn table(handlers: &dyn Handlers, tag: &Tag) -> Option<HandlerResult> {
    let content = |node: &Node| handlers.walk_children_content(node, tag.context).trim().to_owned();
    let mut caption = String::new();
    let mut grid = Grid::default();
    for section in tag.node.children().iter() {
        if section.tag_name() == Some("caption") {
            caption = content(&section);
        }
        for row in section.children().iter().filter(|node| node.tag_name() == Some("tr")) {
            grid.rows.push(Vec::new());
            for cell in row.children().iter() {
                if matches!(cell.tag_name(), Some("td" | "th")) {
                    let span = |name| cell.attr(name).and_then(|n| n.parse().ok()).unwrap_or(1);
                    // The table's writer escapes pipes itself.
                    let text = content(&cell).replace("\\|", "|").replace("&#124;", "|");
                    grid.push(text, span("colspan"), span("rowspan"));
                }
            }
        }
    }
    let table = markdown::render(&[Element::Table(grid.rows)]);
    Some(format!("\n\n{caption}\n\n{table}\n\n").into())
}

#[derive(Default)]
struct Grid {
    rows: Vec<Vec<String>>,
    /// For each column, the first row that a merged cell above leaves free.
    free_from: Vec<usize>,
}

impl Grid {
    fn push(&mut self, text: String, columns: usize, rows: usize) {
        let index = self.rows.len().saturating_sub(1);
        let Some(row) = self.rows.last_mut() else {
            return;
        };
        while self.free_from.get(row.len()).is_some_and(|free| *free > index) {
            row.push(String::new());
        }
        let start = row.len();
        row.push(text);
        let end = start.saturating_add(columns).min(MAX_COLUMNS).max(row.len());
        row.resize(end, String::new());
        self.free_from.resize(self.free_from.len().max(end), 0);
        self.free_from[start..end].fill(index.saturating_add(rows));
    }
}
