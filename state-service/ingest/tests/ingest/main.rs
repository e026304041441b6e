#![allow(clippy::unwrap_used)]

mod bad_files;
mod libreoffice;
mod office_markup;
mod sniffing;
mod splitting;
mod support;
mod text;
