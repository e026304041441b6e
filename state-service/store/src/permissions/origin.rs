//! Where sealed text came from. Origin is a tag, so it outlives the erasure of a part's bytes.

use crate::{ChatId, Result, Space};

/// Tags a part that holds outside content, or that a model wrote with some in view.
pub const OUTSIDE: &str = "outside";
/// Tags the text of a message that has the user's role, but is not all in the user's own words.
pub const OUTSIDE_WORDS: &str = "outside_words";

impl Space<'_> {
    /// Whether outside content has reached any branch of a chat, or one of its sub-agents. What a
    /// model has kept there (a title, a note, a plan, a file) may then be that content's doing.
    pub fn chat_has_outside(self, chat: ChatId) -> Result<bool> {
        self.db.value(
            "SELECT EXISTS (
                 SELECT 1 FROM chats CROSS JOIN messages ON messages.chat = chats.id
                 CROSS JOIN carried ON message = messages.id AND tag = ?3
                 WHERE (chats.id = ?1 OR chats.parent = ?1) AND +chats.user = ?2)
             OR EXISTS (SELECT 1 FROM events WHERE user = ?2 AND chat = ?1 AND kind = 'outside')",
            &[&chat, &self.user, &OUTSIDE],
        )
    }
}
