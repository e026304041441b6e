//! The rows of queries that were sent before they were needed.

use super::{cursor::Received, wire::Statement};

#[derive(Default)]
pub(super) struct ReadAhead {
    /// During a rehearsal, the queries that have been asked for.
    pub rehearsed: Option<Vec<Statement>>,
    answered: Vec<(Statement, Vec<Received>)>,
}

impl ReadAhead {
    /// The rows of `statement`, if the server need not be asked. During a rehearsal it never is: a
    /// new query is noted, and has no rows.
    pub fn rows_of(&mut self, statement: &Statement) -> Option<Vec<Received>> {
        if let Some((_, rows)) = self.answered.iter().find(|(query, _)| query == statement) {
            return Some(rows.clone());
        }
        let rehearsed = self.rehearsed.as_mut()?;
        if statement.only_reads() && !rehearsed.contains(statement) {
            rehearsed.push(statement.clone());
        }
        Some(Vec::new())
    }

    pub fn keep(&mut self, answered: impl Iterator<Item = (Statement, Vec<Received>)>) {
        self.answered.extend(answered);
    }

    /// Call it when the rows may have changed.
    pub fn forget(&mut self) {
        self.answered.clear();
    }
}
