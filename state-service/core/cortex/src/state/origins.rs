//! Where the text of a branch came from.

use std::collections::HashSet;

use echo_shared::{language::Words, text};

use crate::record::CallResult;

const MAX_SOURCES: usize = 4;

#[derive(Debug, Clone, Default)]
pub(crate) struct Origins {
    /// Once true it stays so, since all that the model writes afterwards may repeat that content.
    pub has_outside: bool,
    /// The last outside content that tools have read, the newest last.
    pub sources: Vec<Words>,
    /// The positions of the user's messages that are not in their own words.
    pub outside_turns: HashSet<usize>,
    /// What the user has replied to the model's questions.
    pub replies: Vec<String>,
    /// The fingerprints of the addresses that pages and searches gave.
    pub links: HashSet<String>,
    /// The fingerprints of the addresses that any read returned, in a routine's run.
    pub quoted: HashSet<String>,
    /// The fingerprints of the addresses that were fetched.
    pub fetched: HashSet<String>,
}

impl Origins {
    pub(super) fn take_result(&mut self, result: &CallResult) {
        self.links.extend(result.links.iter().cloned());
        self.quoted.extend(result.quoted.iter().cloned());
        if !result.is_outside {
            return;
        }
        let unnamed = || text!("source-tool-result");
        let source = result.source.clone().unwrap_or_else(unnamed);
        self.sources.retain(|earlier| *earlier != source);
        self.sources.push(source);
        if self.sources.len() > MAX_SOURCES {
            self.sources.remove(0);
        }
    }
}
