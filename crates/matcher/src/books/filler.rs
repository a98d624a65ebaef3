//! A ledger with no column for the party wraps each name in words of its own, such as "payment
//! to". Without them, the lines of one party have one key.

use rustc_hash::{FxHashMap, FxHashSet};

use super::wording::Wordings;

#[derive(Default)]
pub struct Filler(FxHashSet<String>);

impl Filler {
    /// A filler word goes with many others, and is either everywhere or hardly seen at the bank.
    pub fn find(bank: &Wordings, ledger: &Wordings) -> Self {
        // The bank may cut any word short.
        let start = |word: &str| word.chars().take(3).collect::<String>();
        let mut at_bank = FxHashMap::<String, u32>::default();
        for term in &bank.vocabulary {
            *at_bank.entry(start(&term.text)).or_default() += term.lines;
        }
        let mut company = vec![0; ledger.vocabulary.len()];
        let words = (0..ledger.words.keys()).flat_map(|wording| ledger.words.of(wording));
        words.for_each(|&word| company[word as usize] += 1);
        let many = 8 + ledger.keys.len() / 100;
        let filler = ledger.vocabulary.iter().zip(company).filter(|(term, wordings)| {
            let seen = at_bank.get(&start(&term.text)).copied().unwrap_or(0);
            *wordings >= many && (seen * 8 < term.lines || *wordings > many + ledger.keys.len() / 4)
        });
        Self(filler.map(|(term, _)| term.written.clone()).collect())
    }

    pub fn strip(&self, key: &mut String) {
        let mut kept = Vec::new();
        for word in key.split_ascii_whitespace() {
            if !self.0.contains(word) && !kept.contains(&word) {
                kept.push(word);
            }
        }
        *key = kept.join(" ");
    }
}
