//! What the cells of a column look like, where its header means nothing to the reader.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::value::SpelledDate;

/// Further rows would hardly change the verdict.
const ROWS_JUDGED: usize = 10_000;
/// Categories and types repeat. A column with more values than this holds something else.
const MOST_CATEGORIES: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writing {
    Words,
    Codes,
}

#[derive(Default)]
pub struct TextEvidence {
    rows: usize,
    /// For each [`Writing`], how many cells have it, and a hash of each different one.
    cells: [(usize, FxHashSet<u64>); 2],
}

impl TextEvidence {
    pub(super) fn see(&mut self, cell: &str) {
        if self.rows == ROWS_JUDGED {
            return;
        }
        self.rows += 1;
        if let Some(writing) = Writing::of(cell) {
            let (count, different) = &mut self.cells[writing as usize];
            *count += 1;
            different.insert(FxBuildHasher.hash_one(cell));
        }
    }

    /// How many different values the column has, if it is mostly written so and is no category.
    pub fn variety(&self, writing: Writing) -> Option<usize> {
        let (count, different) = &self.cells[writing as usize];
        let is_varied = different.len() > (self.rows / 3).clamp(2, MOST_CATEGORIES);
        (count * 2 > self.rows && is_varied).then_some(different.len())
    }
}

impl Writing {
    fn of(cell: &str) -> Option<Self> {
        let digits = cell.bytes().filter(u8::is_ascii_digit).count();
        let letters = cell.chars().filter(|c| c.is_alphabetic()).count();
        if letters >= 2 && letters > 2 * digits {
            return Some(Self::Words);
        }
        // Amounts, times and dates have digits too, but also separators.
        let is_code = digits >= 3 && (letters > 0 || digits == cell.len());
        (is_code && SpelledDate::parse(cell).is_none()).then_some(Self::Codes)
    }
}
