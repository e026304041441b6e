//! The part of Hrana 3 that the store uses.

use base64::{Engine as _, engine::general_purpose::STANDARD_NO_PAD};
use serde::{Deserialize, Serialize};

use crate::Value;

#[derive(Serialize)]
pub struct CursorRequest<'a> {
    pub baton: Option<String>,
    pub batch: Batch<'a>,
}

#[derive(Serialize)]
pub struct Batch<'a> {
    pub steps: &'a [Step<'a>],
}

#[derive(Serialize)]
pub struct Step<'a> {
    /// The server skips the step unless this holds.
    condition: Option<Condition>,
    stmt: &'a Statement,
}

impl<'a> Step<'a> {
    pub fn new(statement: &'a Statement, condition: Option<Condition>) -> Self {
        Self { condition, stmt: statement }
    }
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Statement {
    sql: String,
    args: Vec<Datum>,
}

impl Statement {
    pub fn new(sql: &str, params: Vec<Value>) -> Self {
        Self { sql: sql.to_owned(), args: params.into_iter().map(Datum::from).collect() }
    }

    /// False when in doubt.
    pub fn only_reads(&self) -> bool {
        let writes =
            || ["INSERT", "UPDATE", "DELETE", "REPLACE"].iter().any(|it| self.sql.contains(it));
        self.sql.starts_with("SELECT") || (self.sql.starts_with("WITH") && !writes())
    }

    pub fn bytes(&self) -> usize {
        let long_values = self.args.iter().map(|datum| match datum {
            Datum::Text { value: text } | Datum::Blob { base64: text } => text.len(),
            _ => 0,
        });
        self.sql.len() + long_values.sum::<usize>()
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Condition {
    Ok { step: usize },
    Not { cond: Box<Condition> },
    And { conds: Vec<Condition> },
    IsAutocommit,
}

impl Condition {
    pub fn in_transaction() -> Self {
        Self::Not { cond: Box::new(Self::IsAutocommit) }
    }
}

/// The first line of a cursor.
#[derive(Deserialize)]
pub struct CursorHead {
    pub baton: Option<String>,
}

/// Each further line.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Entry {
    StepBegin {
        step: usize,
        cols: Vec<Column>,
    },
    Row {
        row: Vec<Datum>,
    },
    StepEnd {
        affected_row_count: u64,
    },
    #[serde(alias = "step_error")]
    Error {
        error: Refusal,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct Column {
    pub name: Option<String>,
}

#[derive(Deserialize)]
pub struct Refusal {
    pub message: String,
}

#[derive(Serialize)]
pub struct PipelineRequest<'a> {
    pub baton: String,
    pub requests: &'a [Request<'a>],
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request<'a> {
    Sequence { sql: &'a str },
}

#[derive(Deserialize)]
pub struct PipelineResponse {
    pub baton: Option<String>,
    pub results: Vec<Outcome>,
}

#[derive(Deserialize)]
pub struct Outcome {
    pub error: Option<Refusal>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Datum {
    Null,
    Integer { value: String },
    Float { value: f64 },
    Text { value: String },
    Blob { base64: String },
}

impl From<Value> for Datum {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Integer(value) => Self::Integer { value: value.to_string() },
            Value::Real(value) => Self::Float { value },
            Value::Text(value) => Self::Text { value },
            Value::Blob(bytes) => Self::Blob { base64: STANDARD_NO_PAD.encode(bytes) },
        }
    }
}

impl Datum {
    pub fn into_value(self) -> Option<Value> {
        Some(match self {
            Self::Null => Value::Null,
            Self::Integer { value } => Value::Integer(value.parse().ok()?),
            Self::Float { value } => Value::Real(value),
            Self::Text { value } => Value::Text(value),
            Self::Blob { base64 } => {
                Value::Blob(STANDARD_NO_PAD.decode(base64.trim_end_matches('=')).ok()?)
            }
        })
    }
}
