//! How each answer ended, for people to see. It is no part of the sealed history.

use echo_shared::event::Usage;

use crate::{MessageId, Result, Space};

#[derive(Debug, Clone, Default)]
pub struct Ending {
    /// Of the answer's last request. Thoughts are counted as output.
    pub usage: Usage,
    /// Why it was cut, unless it was stopped on purpose.
    pub error: Option<String>,
}

impl Space<'_> {
    pub fn record_ending(self, answer: MessageId, Ending { usage, error }: &Ending) -> Result<()> {
        let output = usage.output.saturating_add(usage.thought);
        let sql = "INSERT INTO endings VALUES (?, ?, ?, ?, ?)";
        self.db.queue(sql, &[&answer, &usage.prompt, &usage.cached, &output, error])
    }

    pub fn ending(self, answer: MessageId) -> Result<Option<Ending>> {
        self.db.optional(
            "SELECT prompt, cached, output, error FROM endings JOIN messages ON id = message
             WHERE id = ? AND user = ?",
            &[&answer, &self.user],
            |row| {
                let prompt = row.take()?;
                let cached = row.take()?;
                let output = row.take()?;
                Ok(Ending {
                    usage: Usage { prompt, cached, thought: 0, output },
                    error: row.take()?,
                })
            },
        )
    }
}
