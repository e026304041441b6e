//! Text in any encoding, streamed to UTF-8 with `\n` line ends and no NUL.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{error::Result, output::Output};

const CHUNK_BYTES: usize = 1 << 16;
/// How much the detector gets to see from the first non-ASCII byte on. It is slow past that byte.
const EVIDENCE_BYTES: usize = 1 << 16;

pub fn write(input: &Path, output: &mut Output) -> Result<()> {
    let mut text = BufReader::with_capacity(CHUNK_BYTES, decoded(input)?);
    let mut after_cr = false;
    loop {
        let chunk = text.fill_buf()?;
        if chunk.is_empty() {
            return Ok(());
        }
        let start = usize::from(after_cr && chunk[0] == b'\n');
        let stop = memchr::memchr2(b'\r', b'\0', chunk);
        output.write(&chunk[start..stop.unwrap_or(chunk.len())])?;
        after_cr = stop.is_some_and(|at| chunk[at] == b'\r');
        if after_cr {
            output.write("\n")?;
        }
        let used = stop.map_or(chunk.len(), |at| at + 1);
        text.consume(used);
    }
}

/// The file as UTF-8, without its byte order mark.
pub fn decoded(input: &Path) -> io::Result<impl Read + use<>> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let mut file = BufReader::new(File::open(input)?);
    let mut evidence = 0;
    while evidence < EVIDENCE_BYTES {
        let chunk = file.fill_buf()?;
        let length = chunk.len();
        if detector.feed(chunk, length == 0) {
            evidence += length;
        }
        if length == 0 {
            break;
        }
        file.consume(length);
    }
    Ok(DecodeReaderBytesBuilder::new()
        .encoding(Some(detector.guess(None, Utf8Detection::Allow)))
        .bom_override(true)
        .strip_bom(true)
        .build(File::open(input)?))
}
