//! Reads server-sent events from bytes that are cut anywhere.

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SseError {
    #[error("an event is larger than {0} bytes")]
    TooLarge(usize),
    #[error("an event is not UTF-8")]
    NotText,
}

/// Yields the `data` of each event.
///
/// Gemini may end a stream with plain JSON that has no `data:` prefix. The usual parsers drop such
/// lines, which would turn an error into a success, so [`Decoder::finish`] returns them too.
pub struct Decoder {
    limit: usize,
    line: Vec<u8>,
    data: Vec<u8>,
    unframed: Vec<u8>,
}

impl Decoder {
    /// `limit` bounds the bytes that are held for one event.
    pub fn new(limit: usize) -> Self {
        Self { limit, line: Vec::new(), data: Vec::new(), unframed: Vec::new() }
    }

    pub fn push(&mut self, mut bytes: &[u8]) -> Result<Vec<String>, SseError> {
        let mut events = Vec::new();
        while let Some(end) = memchr::memchr(b'\n', bytes) {
            self.hold(&bytes[..end])?;
            events.extend(self.end_line()?);
            bytes = &bytes[end + 1..];
        }
        self.hold(bytes)?;
        Ok(events)
    }

    /// A last event that no blank line closed, then whatever came outside of any event.
    pub fn finish(mut self) -> Result<Vec<String>, SseError> {
        let last = self.end_line()?;
        let rest = [take_text(&mut self.data)?, take_text(&mut self.unframed)?];
        Ok(last.into_iter().chain(rest.into_iter().flatten()).collect())
    }

    fn hold(&mut self, bytes: &[u8]) -> Result<(), SseError> {
        if self.line.len() + self.data.len() + self.unframed.len() + bytes.len() > self.limit {
            return Err(SseError::TooLarge(self.limit));
        }
        self.line.extend_from_slice(bytes);
        Ok(())
    }

    fn end_line(&mut self) -> Result<Option<String>, SseError> {
        const IGNORED: [&[u8]; 4] = [b":", b"event:", b"id:", b"retry:"];
        let line = self.line.strip_suffix(b"\r").unwrap_or(&self.line);
        let mut event = None;
        if line.is_empty() {
            event = take_text(&mut self.data)?;
        } else if let Some(value) = line.strip_prefix(b"data:") {
            append_line(&mut self.data, value.strip_prefix(b" ").unwrap_or(value));
        } else if !IGNORED.iter().any(|field| line.starts_with(field)) {
            append_line(&mut self.unframed, line);
        }
        self.line.clear();
        Ok(event)
    }
}

fn append_line(text: &mut Vec<u8>, line: &[u8]) {
    if !text.is_empty() {
        text.push(b'\n');
    }
    text.extend_from_slice(line);
}

fn take_text(bytes: &mut Vec<u8>) -> Result<Option<String>, SseError> {
    let text = String::from_utf8(std::mem::take(bytes)).map_err(|_| SseError::NotText)?;
    Ok(Some(text).filter(|text| !text.trim().is_empty()))
}
