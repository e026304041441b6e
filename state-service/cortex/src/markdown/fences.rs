//! Where a text that is still being written stands among its code fences.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

/// Some clients read these as the start of a formula, inside which a fence is not one.
const FORMULA_STARTS: [&str; 3] = ["$$", "\\[", "\\begin{"];

/// What ends the HTML blocks that a blank line does not.
const HTML_ENDS: [(&str, &str); 8] = [
    ("<!--", "-->"),
    ("<![cdata[", "]]>"),
    ("<!", ">"),
    ("<?", "?>"),
    ("<pre", "</pre>"),
    ("<script", "</script>"),
    ("<style", "</style>"),
    ("<textarea", "</textarea>"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Prose,
    /// In a code block that only a fence can end.
    Code,
    /// In a code block within a list or a quote, which any line can end.
    NestedCode,
}

/// Where the next character of `text` would be. It is prose unless all clients agree that it is code.
pub(super) fn place_after(text: &str) -> Place {
    let probe = format!("{text}x");
    for (event, Range { start, end }) in Parser::new(&probe).into_offset_iter() {
        match event {
            Event::Start(Tag::HtmlBlock) => break,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) if end == probe.len() => {
                let (before, block) = probe.split_at(start);
                let follows_formula = FORMULA_STARTS.iter().any(|mark| before.contains(mark));
                if follows_formula || !block.contains('\n') {
                    break;
                }
                let is_unindented = before.is_empty() || before.ends_with('\n');
                return if is_unindented { Place::Code } else { Place::NestedCode };
            }
            _ => {}
        }
    }
    Place::Prose
}

/// What must follow `text` for the next paragraph to be shown as one.
pub(crate) fn closing(text: &str) -> String {
    let probe = format!("{text}\n\nx");
    let mut formula_marks = 0;
    for (event, Range { start, end }) in Parser::new(&probe).into_offset_iter() {
        let block = probe[start..end].trim_start();
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) if end == probe.len() => {
                let mark = if block.starts_with('~') { '~' } else { '`' };
                let fence = &block[..block.len() - block.trim_start_matches(mark).len()];
                return format!("\n{fence}");
            }
            Event::Start(Tag::HtmlBlock) if end == probe.len() => {
                let block = block.to_ascii_lowercase();
                let end = HTML_ENDS.iter().find(|(start, _)| block.starts_with(start));
                return end.map(|(_, end)| format!("\n{end}")).unwrap_or_default();
            }
            Event::Start(Tag::Paragraph) => formula_marks += block.matches("$$").count(),
            _ => {}
        }
    }
    if formula_marks % 2 == 1 { "\n$$".to_owned() } else { String::new() }
}
