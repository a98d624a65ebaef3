//! Finds which of the ledger's parties a bank narrative names.

use rayon::prelude::*;
use smallvec::SmallVec;

use crate::text::name::{Likeness, Name, common_prefix};

/// A party fits as well as the best one if it has this share of the best one's evidence.
const AS_GOOD: f32 = 0.9;
const MOST_PARTIES: usize = 12;

#[derive(Default)]
pub struct Named {
    pub best: Likeness,
    /// The parties that fit about equally well.
    pub parties: SmallVec<[(u32, Likeness); 1]>,
    /// How many ledger lines those parties have.
    pub lines: u32,
}

impl Named {
    /// The narrative names somebody, so it speaks against everybody else.
    pub fn is_clear(&self) -> bool {
        self.best.coverage >= 0.65 && self.best.bits >= 3.0
    }

    pub fn is_rivalled_by(&self, likeness: Likeness) -> bool {
        likeness.bits > 0.0 && likeness.bits >= AS_GOOD * self.best.bits
    }

    pub fn likeness_of(&self, party: u32) -> Option<Likeness> {
        self.parties.iter().find(|found| found.0 == party).map(|found| found.1)
    }
}

/// Every party's name from each of its words onwards, sorted, so that the names which go on as a
/// narrative does are neighbours.
pub struct Directory<'a> {
    parties: &'a [Name],
    lines: &'a [u32],
    entries: Vec<([u8; 24], u32)>,
}

impl<'a> Directory<'a> {
    pub fn new(parties: &'a [Name], lines: &'a [u32]) -> Self {
        let entries = parties.iter().zip(0..).flat_map(|(name, party)| {
            name.words().iter().map(move |&word| (padded(name.letters_from(word)), party))
        });
        let mut entries: Vec<_> = entries.collect();
        entries.par_sort_unstable_by_key(|(letters, party)| (order(letters), *party));
        Self { parties, lines, entries }
    }

    pub fn look_up(&self, narrative: &Name) -> Named {
        let mut candidates = SmallVec::<[u32; 32]>::new();
        let rarest = narrative.words().iter().map(|word| word.bits).fold(0.0, f32::max);
        let telling = narrative.words().iter().filter(|word| word.bits >= rarest.min(2.0));
        let finds = telling.map(|&word| {
            let at_least = narrative.letters_of(word).len().min(4);
            (word, self.going_on_as(narrative.letters_from(word), at_least))
        });
        let finds: SmallVec<[_; 12]> = finds.collect();
        let longest = finds.iter().map(|(_, (shared, _))| *shared).max().unwrap_or(0);
        for (word, (shared, entries)) in finds {
            // A crowd that shares only a trade or a legal form has nothing to add to a longer find.
            if entries.len() <= 2
                || shared * 3 >= longest * 2
                || (word.bits >= rarest && longest < 12)
            {
                candidates.extend(entries.iter().map(|entry| entry.1));
            }
        }
        candidates.sort_unstable();
        candidates.dedup();
        let weigh = |&party: &u32| (party, self.parties[party as usize].found_in(narrative));
        let mut fits: SmallVec<[_; 32]> = candidates.iter().map(weigh).collect();
        fits.sort_by(|a, b| b.1.bits.total_cmp(&a.1.bits));

        let mut named =
            Named { best: fits.first().map(|f| f.1).unwrap_or_default(), ..Named::default() };
        for (party, likeness) in fits.into_iter().take(MOST_PARTIES) {
            if named.is_rivalled_by(likeness) {
                named.best.coverage = named.best.coverage.max(likeness.coverage);
                named.parties.push((party, likeness));
                named.lines += self.lines[party as usize];
            }
        }
        named
    }

    /// The longest run of letters that a party shares with `letters`, and a few parties that do.
    fn going_on_as(&self, letters: &[u8], at_least: usize) -> (usize, &[([u8; 24], u32)]) {
        let wanted = order(&padded(letters));
        let (before, after) =
            self.entries.split_at(self.entries.partition_point(|e| order(&e.0) < wanted));
        let shared = move |entry: &([u8; 24], u32)| common_prefix(&entry.0, letters);
        let longest = before.last().into_iter().chain(after.first()).map(shared).max().unwrap_or(0);
        // A letter or two more may agree by chance, after the name has ended.
        let enough = longest.saturating_sub(2).max(at_least);
        let fits = move |entry: &&([u8; 24], u32)| shared(entry) >= enough;
        let earlier = before.iter().rev().take_while(fits).take(MOST_PARTIES / 2).count();
        let later = after.iter().take_while(fits).take(MOST_PARTIES / 2).count();
        (longest, &self.entries[before.len() - earlier..before.len() + later])
    }
}

fn padded(letters: &[u8]) -> [u8; 24] {
    let mut key = [0; 24];
    key.iter_mut().zip(letters).for_each(|(slot, letter)| *slot = *letter);
    key
}

/// Sorts as the letters do, but faster.
fn order(letters: &[u8; 24]) -> [u64; 3] {
    let (words, _) = letters.as_chunks();
    std::array::from_fn(|at| u64::from_be_bytes(words[at]))
}
