//! Words and account numbers at the bank that keep turning up with one of the ledger's parties,
//! as a trading name or a mandate does.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Example;
use crate::{
    Side,
    books::{Books, Id, NO_WORDS},
    weigh::NameLevel,
};

/// A certain match has two votes and a likely one has one, so no guess confirms itself.
const VOTES_NEEDED: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Trait {
    Wording(u32),
    Word(u32),
    Mark(u32),
}

/// For each bank line, its party and the votes for it.
pub struct Associations(Vec<(u32, u32)>);

impl Associations {
    pub fn learn(books: &Books, examples: &[Example]) -> Self {
        let votes = examples.iter().filter_map(|example| {
            let (&[bank, ..], ledger @ &[first, ..]) = books.split(&example.group.ids) else {
                return None;
            };
            let party = books.names.wording(first);
            let is_one_party = ledger.iter().all(|&id| books.names.wording(id) == party);
            let is_news = example.group.weighing.name.level != NameLevel::Agrees;
            let party = if is_one_party { party } else { NO_WORDS };
            Some((bank, party, 1 + u32::from(example.is_certain), is_news))
        });

        let mut tallies = FxHashMap::<Trait, Tally>::default();
        for (bank, party, weight, _) in votes.clone().filter(|vote| vote.3) {
            traits(books, bank).for_each(|t| tallies.entry(t).or_default().nominate(party, weight));
        }
        // Only what was nominated often enough can be decided, and the rest need not be counted.
        tallies.retain(|_, tally| tally.party != NO_WORDS && tally.lead >= VOTES_NEEDED);
        for (bank, party, weight, _) in votes {
            for found in traits(books, bank) {
                if let Some(tally) = tallies.get_mut(&found) {
                    tally.all += weight;
                    tally.votes += if tally.party == party { weight } else { 0 };
                }
            }
        }
        tallies.retain(|_, tally| tally.is_decided());

        if tallies.is_empty() {
            return Self(Vec::new());
        }
        let party = |bank| {
            let mut found = traits(books, bank).filter_map(|found| tallies.get(&found));
            let first = found.next().map(|tally| (tally.party, tally.votes))?;
            found.try_fold(first, |(party, votes), tally| {
                (tally.party == party).then_some((party, votes.max(tally.votes)))
            })
        };
        Self(
            books
                .ids(Side::Bank)
                .into_par_iter()
                .map(|bank| party(bank).unwrap_or_default())
                .collect(),
        )
    }

    /// The party that this bank line's like have gone with, and whether more than once.
    pub fn party(&self, bank: Id) -> Option<(u32, bool)> {
        let &(party, votes) = self.0.get(bank as usize)?;
        (party != NO_WORDS).then_some((party, votes > VOTES_NEEDED))
    }
}

#[derive(Default)]
struct Tally {
    party: u32,
    lead: u32,
    votes: u32,
    all: u32,
}

impl Tally {
    /// Boyer and Moore's vote: if a party has a majority, it ends in the lead.
    fn nominate(&mut self, party: u32, weight: u32) {
        if party == self.party {
            self.lead += weight;
        } else if self.lead >= weight {
            self.lead -= weight;
        } else {
            (self.party, self.lead) = (party, weight - self.lead);
        }
    }

    fn is_decided(&self) -> bool {
        self.party != NO_WORDS && self.votes >= VOTES_NEEDED && self.votes * 10 >= self.all * 9
    }
}

fn traits(books: &Books, bank: Id) -> impl Iterator<Item = Trait> {
    let wording = Some(books.names.wording(bank)).filter(|&wording| wording != NO_WORDS);
    let words = books.names.words(bank).iter().map(|&word| Trait::Word(word));
    let marks = books.marks.on(bank).iter().filter(|&&mark| !books.marks.identifies(mark));
    words.chain(wording.map(Trait::Wording)).chain(marks.map(|&mark| Trait::Mark(mark)))
}
