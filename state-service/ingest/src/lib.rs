//! Turns whatever file a user drops into Markdown.
//!
//! [`sniff`] names a file's type from its first bytes. [`convert`] writes its text and images
//! to a folder; a service calls it through [`Converter`], which keeps the parsers in a child
//! process. [`Splitter`] then cuts the text into blocks to index, and [`sample`] takes the part
//! of it that a summary is made from.

mod convert;
mod error;
mod formats;
mod isolate;
mod language;
mod launch;
mod limits;
mod markdown;
mod office;
mod output;
mod place;
mod sample;
mod sheet;
mod sniff;
mod split;

pub use convert::{Content, Converted, Image, Text, convert};
pub use error::ConvertError;
pub use formats::plain::decoded;
pub use isolate::{Converter, child_main};
pub use launch::{Launch, Launcher, Unconfined};
pub use place::Place;
pub use sample::sample;
pub use sniff::{FileType, HEAD_BYTES, Kind, sniff, sniff_file};
pub use split::{Block, MAX_BLOCK_CHARS, Splitter};
