//! The writes that wait. Background work, such as indexing, never shares a commit with a write that
//! a person waits for, and lets those go first.

use std::collections::VecDeque;

use tokio::sync::mpsc;

use crate::write::Write;

const MAX_PER_COMMIT: usize = 128;
const CAPACITY: usize = 1024;
/// So that background work goes on under any load.
const MAX_COMMITS_AHEAD_OF_BACKGROUND: u32 = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Priority {
    Foreground,
    Background,
}

pub(crate) type WriteSender = mpsc::Sender<(Priority, Write)>;

pub(crate) struct WriteQueue {
    incoming: mpsc::Receiver<(Priority, Write)>,
    background: VecDeque<Write>,
    /// How many commits the oldest background write has let pass.
    passed: u32,
}

impl WriteQueue {
    pub fn new() -> (WriteSender, Self) {
        let (sender, incoming) = mpsc::channel(CAPACITY);
        (sender, Self { incoming, background: VecDeque::new(), passed: 0 })
    }

    /// Whether [`WriteQueue::next_batch`] would block.
    pub fn is_idle(&self) -> bool {
        self.background.is_empty() && self.incoming.is_empty() && !self.incoming.is_closed()
    }

    /// The writes of the next commit. Empty once the store is dropped and all of them are done.
    pub fn next_batch(&mut self) -> Vec<Write> {
        let mut batch = Vec::new();
        let is_overdue = self.passed >= MAX_COMMITS_AHEAD_OF_BACKGROUND;
        while !is_overdue && batch.len() < MAX_PER_COMMIT && self.background.len() < CAPACITY {
            let has_work = !batch.is_empty() || !self.background.is_empty();
            let next = if has_work {
                self.incoming.try_recv().ok()
            } else {
                self.incoming.blocking_recv()
            };
            match next {
                Some((Priority::Foreground, write)) => batch.push(write),
                Some((Priority::Background, write)) => self.background.push_back(write),
                None => break,
            }
        }
        if batch.is_empty() {
            self.passed = 0;
            batch.extend(self.background.pop_front());
        } else if !self.background.is_empty() {
            self.passed += 1;
        }
        batch
    }
}
