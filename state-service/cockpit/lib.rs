//! ECHO's web page. A release build holds its files; a debug build reads them from disk.

use std::{borrow::Cow, io::Read};

use flate2::read::GzDecoder;

include!(concat!(env!("OUT_DIR"), "/built.rs"));

pub struct Asset {
    pub bytes: Cow<'static, [u8]>,
    pub mime: String,
    pub is_gzipped: bool,
}

/// `None` for every path if ECHO was built without Node.
pub fn asset(path: &str, accepts_gzip: bool) -> Option<Asset> {
    let mime = mime_guess::from_path(path).first_or_octet_stream().to_string();
    let Some(gzipped) = Built::get(&format!("{path}.gz")) else {
        return Some(Asset { bytes: Built::get(path)?.data, mime, is_gzipped: false });
    };
    if accepts_gzip {
        return Some(Asset { bytes: gzipped.data, mime, is_gzipped: true });
    }
    let mut plain = Vec::new();
    GzDecoder::new(&*gzipped.data).read_to_end(&mut plain).ok()?;
    Some(Asset { bytes: plain.into(), mime, is_gzipped: false })
}
