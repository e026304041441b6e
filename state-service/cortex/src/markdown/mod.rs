//! Keeps the model's Markdown from loading anything, and from hiding or imitating ECHO's question.

mod closing;
mod defuser;
mod fences;
#[cfg(test)]
mod tests;

pub(crate) use closing::closing;
pub(crate) use defuser::Defuser;

/// Opens a question of consent. After outside content, only ECHO's code can write it.
pub(crate) const QUESTION_SIGN: char = '🔐';
/// In the order of [`echo_shared::language::Language`].
pub(crate) const QUESTION_HEADINGS: [&str; 2] =
    ["ECHO needs your approval", "ECHO a besoin de votre accord"];

/// A whole text, made safe wherever it is put. Its code blocks get no special treatment.
pub fn defuse(text: &str) -> String {
    let mut defuser = Defuser::sparing_nothing();
    defuser.push(text) + &defuser.flush()
}

/// The question of consent that an answer ends on, or else the whole answer.
pub(crate) fn question_in(answer: &str) -> &str {
    answer.rfind(QUESTION_SIGN).map_or(answer, |start| &answer[start..])
}
