//! Notes that the model keeps for the length of a chat.

use echo_store::ChatId;

use crate::{
    Result, Shelf, UserRecall, blocking,
    passages::{self, NewPassage, PASSAGE_CHARS, Whence},
    text::pieces,
};

impl UserRecall {
    /// Replaces the chat's note of this name; an empty text deletes it. Returns `false`, and keeps
    /// nothing, for a temporary chat.
    pub async fn save_note(&self, chat: ChatId, name: String, text: String) -> Result<bool> {
        let user = self.store.user();
        let whence = Whence { chat: Some(chat), place: Some(name.clone()), ..Whence::default() };
        let note: Vec<NewPassage> = blocking(move || {
            let passage =
                |piece: &str| NewPassage::new(user, Shelf::Notes, piece.into(), whence.clone());
            pieces(&text, PASSAGE_CHARS).map(passage).collect()
        })
        .await?;
        self.write_and_sync(move |space| {
            if space.chat(chat)?.is_none_or(|chat| chat.temporary) {
                return Ok(false);
            }
            space.db().execute(
                "DELETE FROM passages WHERE chat = ? AND shelf = 'notes' AND place = ?",
                &[&chat, &name],
            )?;
            passages::write(space, &note).map(|()| true)
        })
        .await
    }
}
