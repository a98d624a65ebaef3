//! Mends the bank's mistyped words, where only one of the ledger's words can have been meant.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::wording::Term;
use crate::text::fingerprint;

const SHORTEST: usize = 5;

pub fn correct(bank: &mut [Term], ledger: &[Term]) {
    let mut sorted: Vec<&str> = ledger.iter().map(|term| term.text.as_str()).collect();
    sorted.par_sort_unstable();
    // Two words are a slip apart when dropping at most one letter from each makes them equal.
    let mut meant = FxHashMap::<u64, Option<u32>>::default();
    for (word, term) in (0..).zip(ledger) {
        for variant in with_a_letter_dropped(&term.text) {
            let only = meant.entry(variant).or_insert(Some(word));
            *only = only.filter(|&other| other == word);
        }
    }
    bank.par_iter_mut().for_each(|typed| {
        let next = sorted.get(sorted.partition_point(|word| *word < typed.text.as_str()));
        if next.is_some_and(|word| word.starts_with(&typed.text)) {
            return;
        }
        let mut words = with_a_letter_dropped(&typed.text).filter_map(|key| meant.get(&key));
        let Some(&Some(word)) = words.next() else { return };
        let term = &ledger[word as usize];
        let is_only = { words }.all(|&other| other == Some(word));
        // A word that the bank uses more than the ledger uses its neighbour is no slip.
        let is_seldom = typed.lines <= 2 * term.lines;
        if is_only && is_seldom && strsim::osa_distance(&typed.text, &term.text) == 1 {
            typed.text.clone_from(&term.text);
        }
    });
}

/// Hashes of the word itself and of each way to drop one letter.
fn with_a_letter_dropped(word: &str) -> impl Iterator<Item = u64> {
    let letters = word.as_bytes();
    let variants = if letters.len() >= SHORTEST { letters.len() + 1 } else { 0 };
    let mut kept = Vec::<u8>::with_capacity(letters.len());
    (0..variants).map(move |dropped| {
        kept.clear();
        kept.extend(&letters[..dropped]);
        kept.extend(letters.iter().skip(dropped + 1));
        fingerprint(&kept)
    })
}
