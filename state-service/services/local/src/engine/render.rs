//! Writes a prompt for a very small model, which imitates whatever it is shown. French and markup
//! derail it, so it gets plain English labels, documents and memories, and the question last.

use echo_engine::{Content, Prompt, UserPart};
use echo_shared::{
    abridge,
    aec::{self, ArtifactView},
};

use crate::{Message, Role};

const KERNEL: &str = include_str!("../../prompts/kernel.md");
const CLIENT_SYSTEM_CHARS: usize = 1_000;
const MEMORY_BYTES: usize = 1_200;

pub(super) struct Script {
    system: String,
    /// Never empty.
    turns: Vec<Turn>,
}

#[derive(Default)]
struct Turn {
    documents: Vec<Document>,
    /// Chosen for this turn's question, and of no use to a later one.
    passages: Vec<Document>,
    question: String,
    answer: String,
}

struct Document {
    name: String,
    text: String,
}

impl Script {
    pub fn of(prompt: Prompt<'_>) -> Self {
        let mut turns = Vec::<Turn>::new();
        let mut memories = Vec::new();
        for content in prompt.contents {
            match (content, turns.last_mut()) {
                (Content::User(parts), _) => turns.push(Turn::of(parts, &mut memories)),
                (Content::Model(written), Some(turn)) => turn.answer += &written.text(),
                _ => {}
            }
        }
        // A request to go on is a directive alone, which this model would not follow.
        let newest = turns.iter().rposition(|turn| !turn.is_empty()).unwrap_or(0);
        turns.resize_with(newest + 1, Turn::default);

        let mut system = KERNEL.trim().to_owned();
        // The first is ECHO's own Kernel, which is too long for this model.
        for text in prompt.system.iter().skip(1).filter(|text| !text.trim().is_empty()) {
            system += &format!("\n{}", abridge(text, CLIENT_SYSTEM_CHARS));
        }
        let mut budget = MEMORY_BYTES;
        let fits =
            |memory: &&String| budget.checked_sub(memory.len()).map(|left| budget = left).is_some();
        let known: Vec<_> = memories.iter().rev().filter(fits).map(String::as_str).collect();
        if !known.is_empty() {
            system += &format!("\nFacts about the user:\n- {}", known.join("\n- "));
        }
        Self { system, turns }
    }

    /// The newest turns that fit, or failing that the newest with fewer documents.
    pub fn fitted(&self, fits: impl Fn(&[Message<'_>]) -> bool) -> Option<Vec<(Role, String)>> {
        let fitting = |lines: Vec<(Role, String)>| {
            let messages: Vec<_> =
                lines.iter().map(|(role, text)| Message { role: *role, text }).collect();
            fits(&messages).then_some(lines)
        };
        let last = self.turns.len() - 1;
        let newest = self.turns.last()?;
        let all = newest.documents.len() + newest.passages.len();
        let longest = (0..=last).rev().map_while(|first| fitting(self.lines(first, all))).last();
        longest.or_else(|| (0..all).rev().find_map(|most| fitting(self.lines(last, most))))
    }

    fn lines(&self, first: usize, most_documents: usize) -> Vec<(Role, String)> {
        let mut lines = vec![(Role::System, self.system.clone())];
        let shown = &self.turns[first..];
        let Some((newest, earlier)) = shown.split_last() else { return lines };
        for turn in earlier.iter().filter(|turn| !turn.is_empty()) {
            lines.push((Role::User, turn.message(turn.documents.iter())));
            lines.push((Role::Assistant, turn.answer.clone()));
        }
        let is_new = |passage: &&Document| {
            let mut whole = shown.iter().flat_map(|turn| &turn.documents);
            !whole.any(|document| document.text.contains(&passage.text))
        };
        let documents = newest.documents.iter().chain(newest.passages.iter().filter(is_new));
        lines.push((Role::User, newest.message(documents.take(most_documents))));
        lines
    }
}

impl Turn {
    fn of(parts: &[UserPart], memories: &mut Vec<String>) -> Self {
        let mut turn = Self::default();
        for part in parts {
            let UserPart::Text(text) = part else { continue };
            let mut artifacts = aec::artifacts_in(text).peekable();
            if artifacts.peek().is_none() {
                turn.question = format!("{}\n\n{text}", turn.question).trim().to_owned();
            }
            for artifact in artifacts {
                match artifact.id {
                    aec::FILE => turn.documents.push(Document::of(&artifact)),
                    aec::PASSAGE => turn.passages.push(Document::of(&artifact)),
                    "AEC_memoire" => memories.push(artifact.body.to_owned()),
                    _ => {}
                }
            }
        }
        turn
    }

    fn is_empty(&self) -> bool {
        self.question.is_empty() && self.documents.is_empty() && self.passages.is_empty()
    }

    fn message<'a>(&self, documents: impl Iterator<Item = &'a Document>) -> String {
        let mut message = String::new();
        let mut last_name = None;
        for Document { name, text } in documents {
            if last_name.replace(name) != Some(name) {
                message += &format!("Document {name}:\n");
            }
            message += &format!("{text}\n\n");
        }
        match self.question.as_str() {
            question if message.is_empty() => question.to_owned(),
            "" => message + "What is this document about?",
            question => format!("{message}Question: {question}"),
        }
    }
}

impl Document {
    fn of(artifact: &ArtifactView<'_>) -> Self {
        let name = artifact.attribute("filename").unwrap_or_default().to_owned();
        Self { name, text: artifact.body.trim().to_owned() }
    }
}

#[cfg(test)]
mod tests {
    use echo_engine::ModelContent;
    use echo_shared::{aec::Artifact, draft::Options};

    use super::*;

    fn rendered(budget: usize) -> Option<Vec<String>> {
        let user = |parts: &[&dyn ToString]| {
            Content::User(parts.iter().map(|part| UserPart::Text(part.to_string())).collect())
        };
        let document = |id, text| Artifact::new(id).attribute("filename", "a.txt").text(text);
        let contents = [
            user(&[
                &Artifact::directive("Présente-toi."),
                &document(aec::FILE, "Red door. Blue roof."),
                &"Door?",
                &document(aec::PASSAGE, "Old passage."),
                &Artifact::new("AEC_memoire").text("Likes tea."),
            ]),
            Content::Model(ModelContent::plain("Red.")),
            user(&[&"Roof?", &document(aec::PASSAGE, "Blue roof.")]),
        ];
        let system = &["Tu es Écho."][..];
        let options = &Options::default();
        let prompt =
            Prompt { system, tools: &[], contents: &contents, slots: &[], options, streamed: true };
        let length = |messages: &[Message<'_>]| -> usize {
            messages[1..].iter().map(|message| message.text.len()).sum()
        };
        let lines = Script::of(prompt).fitted(|messages| length(messages) <= budget)?;
        Some(lines.into_iter().map(|(_, text)| text).collect())
    }

    #[test]
    fn it_shows_documents_and_memories_and_nothing_else_of_echo() {
        let lines = rendered(1_000).unwrap();
        assert_eq!(lines[0], format!("{}\nFacts about the user:\n- Likes tea.", KERNEL.trim()));
        assert_eq!(
            lines[1..],
            ["Document a.txt:\nRed door. Blue roof.\n\nQuestion: Door?", "Red.", "Roof?"]
        );
    }

    #[test]
    fn old_turns_go_first_then_documents_and_never_the_question() {
        assert_eq!(rendered(50).unwrap()[1..], ["Document a.txt:\nBlue roof.\n\nQuestion: Roof?"]);
        assert_eq!(rendered(10).unwrap()[1..], ["Roof?"]);
        assert_eq!(rendered(4), None);
    }
}
