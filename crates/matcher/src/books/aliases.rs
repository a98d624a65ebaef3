//! Applies people's aliases to the wordings of these books.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{filler::Filler, wording::Wordings};
use crate::{Alias, Verdict};

/// For each of the bank's wordings, the parties that people have ruled on.
pub type Rulings = FxHashMap<u32, SmallVec<[(u32, Verdict); 2]>>;

/// An alias covers each narrative that has all of its telling words, so that one learnt from a
/// direct debit also serves for a transfer.
pub fn apply(aliases: &[Alias], bank: &Wordings, ledger: &Wordings, filler: &Filler) -> Rulings {
    let mut rulings = Rulings::default();
    if aliases.is_empty() {
        return rulings;
    }
    let parties: FxHashMap<&str, u32> = ledger.keys.iter().map(String::as_str).zip(0..).collect();
    let mut holders = FxHashMap::<&str, Vec<u32>>::default();
    for (key, wording) in bank.keys.iter().zip(0..) {
        key.split_ascii_whitespace()
            .for_each(|word| holders.entry(word).or_default().push(wording));
    }
    let holders_of = |word: &str| holders.get(word).map_or(&[][..], Vec::as_slice);
    let most_holders_of_a_name = 8 + bank.keys.len() / 50;

    for alias in aliases {
        let mut stripped = alias.ledger.clone();
        filler.strip(&mut stripped);
        let party =
            [&alias.ledger, &stripped].into_iter().find_map(|key| parties.get(key.as_str()));
        let Some(&party) = party else { continue };
        let mut words: Vec<_> = alias.bank.split_ascii_whitespace().map(holders_of).collect();
        words.sort_by_key(|holders| holders.len());
        let telling = words.partition_point(|holders| holders.len() <= most_holders_of_a_name);
        let needed = if telling == 0 { &words[..] } else { &words[..telling] };
        let Some((rarest, others)) = needed.split_first() else { continue };
        for wording in *rarest {
            if others.iter().all(|holders| holders.binary_search(wording).is_ok()) {
                rulings.entry(*wording).or_default().push((party, alias.verdict));
            }
        }
    }
    rulings
}
