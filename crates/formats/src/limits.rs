//! The most that a file may hold. Past any of these it is refused with `too_large`.

const MIB: u64 = 1 << 20;

/// A file, or the one file in a zip once unpacked.
pub const FILE_BYTES: u64 = 1024 * MIB;
/// All parts of an XLSX workbook, unpacked.
pub const WORKBOOK_BYTES: u64 = 512 * MIB;
/// The parts of a workbook or zip.
pub const ZIP_ENTRIES: usize = 10_000;
pub const SHEETS: usize = 250;
pub const ROWS: u64 = 10_000_000;
pub const COLUMNS: usize = 1_000;
/// One row of a table, or one field, record or text node of a bank format.
pub const ROW_BYTES: u64 = MIB;
/// The memory for one camt entry, not counting a batch's transaction details.
pub const ENTRY_BYTES: u64 = 64 * MIB;
pub const STATEMENTS: usize = 100_000;
/// Nested elements in camt. OFX is read flat, so its depth costs nothing.
pub const XML_DEPTH: usize = 64;
/// How many warnings, skipped rows and rejected rows a report lists. All are counted.
pub const LISTED: u64 = 1_000;
