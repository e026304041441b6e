//! ECHO's web page. A release build holds its files; a debug build reads them from disk.

use std::borrow::Cow;

include!(concat!(env!("OUT_DIR"), "/built.rs"));

pub struct Asset {
    pub bytes: Cow<'static, [u8]>,
    pub mime: String,
    pub is_gzipped: bool,
}

/// `None` for every path if ECHO was built without Node.
pub fn asset(path: &str, accepts_gzip: bool) -> Option<Asset> {
    let plain = Built::get(path)?;
    let gzipped = if accepts_gzip { Built::get(&format!("{path}.gz")) } else { None };
    Some(Asset {
        mime: plain.metadata.mimetype().to_owned(),
        is_gzipped: gzipped.is_some(),
        bytes: gzipped.unwrap_or(plain).data,
    })
}
