//! Planning and execution.

mod ask;
mod level;

pub use ask::AskUserInput;
pub use level::NewCognitiveLevel;
