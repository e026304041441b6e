//! What a turn shows beside its words: every step to those who follow it live, and its links and
//! sources to a client that has only text.

use std::sync::Arc;

use echo_shared::mask::Masker;

use crate::{
    live::LiveTurn,
    narration::{Narrator, Step},
    record::Record,
    tool::Exhibit,
};

pub(crate) struct Audience {
    live: Option<Arc<LiveTurn>>,
    narrator: Narrator,
    exhibits: Vec<Exhibit>,
    has_opened: bool,
    /// The words that follow put the question to a client that has only text.
    has_asked: bool,
}

impl Audience {
    pub fn new(live: Option<Arc<LiveTurn>>, narrator: Narrator) -> Self {
        Self { live, narrator, exhibits: Vec::new(), has_opened: false, has_asked: false }
    }

    pub fn show(&self, step: impl FnOnce() -> Step) {
        if let Some(live) = self.live.as_ref().filter(|_| !self.has_asked) {
            live.publish(step());
        }
    }

    /// Its words are left out: they are shown as they are written.
    pub fn witness(&mut self, record: &Record, masker: &Masker) {
        if self.live.is_none() {
            if let Record::Result(result) = record {
                self.exhibits.extend(result.exhibits.iter().cloned());
            }
            return;
        }
        if matches!(record, Record::Opened(_)) && std::mem::replace(&mut self.has_opened, true) {
            return;
        }
        for step in self.narrator.tell(record, masker) {
            if !matches!(step, Step::Text { .. } | Step::Thought { .. }) {
                self.show(|| step);
            }
        }
        self.has_asked |= matches!(record, Record::Asked(_));
    }

    /// In Markdown: the turn's links, and those of its sources that `answer` cites.
    pub fn references(&self, answer: &str) -> String {
        let mut lines = Vec::new();
        for exhibit in &self.exhibits {
            let line = match exhibit {
                Exhibit::Link { title, url } if !answer.contains(url) => {
                    format!("- {}", link(title, url))
                }
                Exhibit::Source { number, title, url, .. } if cites(answer, *number) => {
                    format!("- [{number}] {}", link(title, url))
                }
                _ => continue,
            };
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        lines.join("\n")
    }
}

/// As `[2]` or within `[1, 2]`.
fn cites(answer: &str, number: u32) -> bool {
    let bracketed = answer.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
    bracketed.flat_map(|list| list.split(',')).any(|cited| cited.trim().parse() == Ok(number))
}

/// A page chooses its own title, so none of it may be read as Markdown.
fn link(title: &str, url: &str) -> String {
    let mut label = String::new();
    for character in echo_shared::abridge(title, 200).chars() {
        if "\\`*_[]<>&!~$|".contains(character) {
            label.push('\\');
        }
        label.push(if character.is_control() { ' ' } else { character });
    }
    let is_web = url.starts_with("https://") || url.starts_with("http://");
    if !is_web
        || url.contains(|character: char| character.is_control() || "<>\\".contains(character))
    {
        return label;
    }
    format!("[{label}](<{url}>)")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_cited_sources_are_listed_and_their_titles_stay_text() {
        let source = |number, title: &str, url: &str| Exhibit::Source {
            number,
            title: title.into(),
            url: url.into(),
            snippet: String::new(),
        };
        let mut audience = Audience::new(None, Narrator::default());
        audience.exhibits = vec![
            source(1, "![x](y)\n<b>", "https://example.org/a"),
            source(2, "Uncited", "https://example.org/b"),
            source(3, "Script", "javascript:alert(1)"),
        ];
        assert_eq!(
            audience.references("So it is [1, 3], in 2 ways."),
            "- [1] [\\!\\[x\\](y) \\<b\\>](<https://example.org/a>)\n- [3] Script"
        );
    }
}
