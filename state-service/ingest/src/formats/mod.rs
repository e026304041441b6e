//! Readers for the formats that are not archives.

pub mod delimited;
pub mod html;
pub mod page;
pub mod pdf;
pub mod plain;
