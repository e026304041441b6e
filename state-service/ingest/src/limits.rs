//! How much one file may cost. `docs/file-formats.md` repeats these figures.

pub const MIB: u64 = 1 << 20;

pub const MAX_UNPACKED_BYTES: u64 = 1024 * MIB;
pub const MAX_TEXT_BYTES: u64 = 1024 * MIB;
/// For what is parsed into a tree, which takes several times this much memory.
pub const MAX_MARKUP_BYTES: u64 = 256 * MIB;
pub const MAX_CSV_ROW_BYTES: u64 = 8 * MIB;
/// What the rows and cells that an OpenDocument table declares as repeated may grow to.
pub const MAX_EXPANDED_BYTES: u64 = 128 * MIB;
pub const MAX_COLUMNS: usize = 16_384;
pub const MAX_IMAGES: usize = 1_000;
pub const MAX_CHILD_MEMORY_BYTES: u64 = 2048 * MIB;
