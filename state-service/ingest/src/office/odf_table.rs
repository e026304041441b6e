//! OpenDocument tables, where a few bytes can declare a million equal rows.

use roxmltree::Node;

use super::{odf_text::Reader, xml::NodeExt};
use crate::{
    ConvertError,
    error::Result,
    limits::{MAX_COLUMNS, MAX_EXPANDED_BYTES},
    markdown::{self, Element},
    sheet::{self, Row},
};

/// Roughly what one more cell takes in memory, beside its text.
const CELL_BYTES: u64 = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Cells {
    /// In a spreadsheet: the typed value, and no empty cell or row.
    Values,
    /// In a text or on a slide: every cell, as it is shown.
    Shown,
}

impl Reader<'_> {
    pub fn table(&mut self, table: Node) -> Result<Element> {
        let rows = self.rows(table, Cells::Shown)?.into_iter().flat_map(|(row, times)| {
            std::iter::repeat_n(row.into_iter().map(|(_, text)| text).collect(), times)
        });
        Ok(Element::Table(rows.collect()))
    }

    /// Each row, with the number of times that it stands.
    pub fn rows(&mut self, table: Node, cells: Cells) -> Result<Vec<(Row, usize)>> {
        let mut rows = Vec::new();
        for node in table.outermost("table-row") {
            let height: usize = node.parsed("number-rows-repeated").unwrap_or(1);
            let mut row = Row::new();
            let mut end = 0usize;
            for cell in node.children().filter(|cell| cell.name().ends_with("table-cell")) {
                let start = end;
                end = end.saturating_add(cell.parsed("number-columns-repeated").unwrap_or(1));
                let text = match cells {
                    Cells::Values => self.value(cell)?,
                    Cells::Shown => markdown::flatten(&self.elements(cell)?),
                };
                if cells == Cells::Values && text.trim().is_empty() {
                    continue;
                }
                if end > MAX_COLUMNS {
                    return Err(ConvertError::TooLarge(format!(
                        "a table has over {MAX_COLUMNS} columns"
                    )));
                }
                self.pay_for_copies(&text, (end - start).saturating_mul(height.max(1)))?;
                row.extend((start..end).map(|column| (column, text.clone())));
            }
            if !row.is_empty() {
                rows.push((row, height));
            }
        }
        Ok(rows)
    }

    fn pay_for_copies(&mut self, text: &str, count: usize) -> Result<()> {
        let cost = (count.saturating_sub(1) as u64).saturating_mul(text.len() as u64 + CELL_BYTES);
        self.expansion_budget = self
            .expansion_budget
            .checked_sub(cost)
            .ok_or_else(|| ConvertError::over("its repeated cells grow to", MAX_EXPANDED_BYTES))?;
        Ok(())
    }

    /// What is shown depends on the author's locale; the typed value does not.
    fn value(&mut self, cell: Node) -> Result<String> {
        let typed = match cell.attr("value-type") {
            Some("float" | "percentage" | "currency") => cell.parsed("value").map(sheet::number),
            Some("date") => {
                cell.attr("date-value").map(|date| date.trim_end_matches("T00:00:00").to_owned())
            }
            Some("time") => cell.attr("time-value").and_then(seconds).map(sheet::clock),
            Some("boolean") => cell.attr("boolean-value").map(str::to_owned),
            _ => None,
        };
        if let Some(typed) = typed {
            return Ok(typed);
        }
        let paragraphs = cell.children().filter(|node| node.name() == "p");
        let lines: Result<Vec<_>> =
            paragraphs.map(|node| self.inline(node, &mut Vec::new())).collect();
        Ok(lines?.join("\n"))
    }
}

/// Reads `PT09H30M00S`, the one form that spreadsheets write.
fn seconds(duration: &str) -> Option<f64> {
    let (hours, rest) = duration.strip_prefix("PT")?.split_once('H')?;
    let (minutes, seconds) = rest.strip_suffix('S')?.split_once('M')?;
    let number = |text: &str| text.parse::<f64>().ok();
    Some(number(hours)? * 3600.0 + number(minutes)? * 60.0 + number(seconds)?)
}
