//! Reads the server's answer to a batch, line by line as it comes.

use std::{
    io::{self, BufRead, BufReader, Read},
    sync::Arc,
};

use reqwest::Response;
use serde::de::DeserializeOwned;

use super::{
    Client, Fault, describe,
    wire::{CursorHead, Datum, Entry},
};
use crate::{Result, Row, StoreError, Value};

/// A row as the server sent it.
#[derive(Clone)]
pub(super) struct Received {
    values: Vec<Value>,
    names: Arc<[String]>,
}

impl From<Received> for Row {
    fn from(Received { values, names }: Received) -> Self {
        Self::received(values, names)
    }
}

/// What a step of a batch gives. A step that is skipped gives nothing.
pub(super) enum Output {
    Row(Received),
    End { changed: u64 },
}

pub(super) struct Cursor<'a> {
    lines: BufReader<Body<'a>>,
    line: Vec<u8>,
}

impl<'a> Cursor<'a> {
    /// Also returns the baton for the next request.
    pub fn open(client: &'a Client, response: Response) -> Result<(Self, Option<String>), Fault> {
        let body = Body { client, response, piece: io::Cursor::default() };
        let mut cursor = Self { lines: BufReader::new(body), line: Vec::new() };
        let baton = cursor.next::<CursorHead>()?.and_then(|head| head.baton);
        Ok((cursor, baton))
    }

    fn next<T: DeserializeOwned>(&mut self) -> Result<Option<T>, Fault> {
        self.line.clear();
        let read = self.lines.read_until(b'\n', &mut self.line);
        if read.map_err(|cause| Fault::Retryable(cause.to_string()))? == 0 {
            return Ok(None);
        }
        serde_json::from_slice(&self.line).map(Some).map_err(|_| unreadable())
    }

    /// Hands each output over with the index of its step. It reads on after a step that failed, so
    /// that the socket can be used again.
    pub fn read(mut self, mut take: impl FnMut(usize, Output) -> Result<()>) -> Result<()> {
        let mut names = Arc::default();
        let mut current = 0;
        let mut outcome = Ok(());
        while let Some(entry) = self.next()? {
            match entry {
                Entry::StepBegin { step, cols } => {
                    current = step;
                    names = cols.into_iter().map(|col| col.name.unwrap_or_default()).collect();
                }
                Entry::Row { row } => {
                    let values = row.into_iter().map(Datum::into_value).collect::<Option<_>>();
                    let values = values.ok_or_else(unreadable)?;
                    take(current, Output::Row(Received { values, names: Arc::clone(&names) }))?;
                }
                Entry::StepEnd { affected_row_count } => {
                    take(current, Output::End { changed: affected_row_count })?;
                }
                Entry::Error { error } => outcome = Err(StoreError::Server(error.message)),
                Entry::Other => {}
            }
        }
        outcome
    }
}

fn unreadable() -> Fault {
    Fault::Fatal("its answer is not Hrana 3".into())
}

/// A response, for a thread that may block.
struct Body<'a> {
    client: &'a Client,
    response: Response,
    piece: io::Cursor<Vec<u8>>,
}

impl Read for Body<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.piece.fill_buf()?.is_empty() {
            let piece = self.client.wait(self.response.chunk());
            let Some(piece) = piece.map_err(|error| io::Error::other(describe(error)))? else {
                return Ok(0);
            };
            self.piece = io::Cursor::new(piece.into());
        }
        self.piece.read(buffer)
    }
}
