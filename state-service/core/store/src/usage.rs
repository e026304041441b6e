//! Tokens and cost, by day and model, and by turn.

use echo_shared::event::Usage;
use jiff::{civil::Date, tz::TimeZone};

use crate::{ChatId, MessageId, Result, Row, Space};

/// What calls to one model used.
#[derive(Debug, Clone, PartialEq)]
pub struct Spending {
    pub model: String,
    pub calls: u64,
    pub usage: Usage,
    pub cost_usd: f64,
}

fn read_spending(row: &mut Row) -> Result<Spending> {
    Ok(Spending {
        model: row.take()?,
        calls: row.take()?,
        usage: Usage {
            prompt: row.take()?,
            cached: row.take()?,
            thought: row.take()?,
            output: row.take()?,
        },
        cost_usd: row.take()?,
    })
}

impl Space<'_> {
    /// Adds to today's total, and to that of the turn whose answer is `message`.
    pub fn record_spending(self, message: Option<MessageId>, spending: &Spending) -> Result<()> {
        let Spending { model, calls, usage: Usage { prompt, cached, thought, output }, cost_usd } =
            spending;
        self.db.queue("INSERT INTO usage_by_day VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
             ON CONFLICT DO UPDATE SET calls = calls + ?4, prompt = prompt + ?5, cached = cached + ?6,
                 thought = thought + ?7, output = output + ?8, cost_usd = cost_usd + ?9",
            &[&self.user, &self.today().to_string(), model, calls, prompt, cached, thought, output, cost_usd],
        )?;
        if let Some(message) = message {
            self.db.queue("INSERT INTO usage_by_turn VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
                 ON CONFLICT DO UPDATE SET calls = calls + ?3, prompt = prompt + ?4, cached = cached + ?5,
                     thought = thought + ?6, output = output + ?7, cost_usd = cost_usd + ?8",
                &[&message, model, calls, prompt, cached, thought, output, cost_usd],
            )?;
        }
        Ok(())
    }

    /// The day in UTC.
    pub fn today(self) -> Date {
        self.db.now().to_zoned_datetime(TimeZone::UTC).date()
    }

    pub fn spent_today_usd(self) -> Result<f64> {
        let sql = "SELECT total(cost_usd) FROM usage_by_day WHERE user = ? AND day = ?";
        self.db.value(sql, &[&self.user, &self.today().to_string()])
    }

    /// Each day from `since` on, with what each model used.
    pub fn spending_by_day(self, since: Date) -> Result<Vec<(String, Spending)>> {
        self.db.all(
            "SELECT day, model, calls, prompt, cached, thought, output, cost_usd FROM usage_by_day
             WHERE user = ? AND day >= ? ORDER BY day, model",
            &[&self.user, &since.to_string()],
            |row| Ok((row.take()?, read_spending(row)?)),
        )
    }

    /// Adds to the cost of a chat what a side job spent on it.
    pub fn add_side_cost(self, chat: ChatId, cost_usd: f64) -> Result<()> {
        let sql = "UPDATE chats SET side_cost_usd = side_cost_usd + ? WHERE id = ? AND user = ?";
        self.db.execute(sql, &[&cost_usd, &chat, &self.user]).map(drop)
    }

    /// What its turns and its side jobs cost, with those of its sub-agents.
    pub fn cost_of_chat(self, chat: ChatId) -> Result<f64> {
        self.db.value(
            "SELECT total(side_cost_usd + (
                 SELECT total(cost_usd) FROM messages CROSS JOIN usage_by_turn ON message = messages.id
                 WHERE chat = chats.id))
             FROM chats WHERE (chats.id = ?1 OR chats.parent = ?1) AND +chats.user = ?2",
            &[&chat, &self.user],
        )
    }

    pub fn spending_of_turn(self, message: MessageId) -> Result<Vec<Spending>> {
        self.db.all(
            "SELECT model, calls, prompt, cached, thought, output, cost_usd
             FROM messages JOIN usage_by_turn ON message = id WHERE id = ? AND user = ? ORDER BY model",
            &[&message, &self.user],
            read_spending,
        )
    }
}
