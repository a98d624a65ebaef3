//! What can be read from a line's text without knowing its language or the rest of the books.

pub mod codes;
pub mod digits;
pub mod name;
pub mod words;

use std::hash::{BuildHasher, Hash};

/// The same on every run, so that results are too.
pub fn fingerprint(value: impl Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(value)
}

/// The part of a field that is read. It bounds the work that one line can cause.
pub fn head(field: &str) -> &str {
    const BYTES: usize = 2_000;
    &field[..field.floor_char_boundary(BYTES)]
}
