//! Marks: the numbers and codes that more than one line carries.

use rayon::prelude::*;
use smallvec::SmallVec;

use super::{Id, Rows, rarity_bits};
use crate::{
    Side,
    lists::Lists,
    text::codes::{Code, find_codes},
};

pub type Mark = u32;

/// An invoice's number may also be on its void, its reissue or its instalments.
const MOST_HOLDERS_OF_AN_IDENTIFIER: usize = 5;

pub struct Marks {
    holders: Lists<Id>,
    on_line: Lists<Mark>,
    worth: Vec<Worth>,
}

#[derive(Clone, Copy)]
pub struct Worth {
    pub bits: f32,
    /// The most lines of one side that carry it.
    pub holders: u32,
    at_bank: u32,
    /// It is long, and on a few lines of each side, as one document's number is.
    pub identifies: bool,
}

impl Marks {
    pub fn find(rows: &Rows) -> Self {
        let mut sightings = Vec::new();
        for side in Side::BOTH {
            let lines = rows.lines(side).par_iter().zip(rows.ids_by_position(side));
            sightings.par_extend(lines.flat_map_iter(|(line, id)| {
                let mut codes = SmallVec::<[Code; 8]>::new();
                for field in [line.counterparty, line.reference, line.description] {
                    find_codes(field, |code| codes.push(code));
                }
                codes.sort_unstable();
                codes.dedup();
                codes.into_iter().map(move |code| (code, id))
            }));
        }
        sightings.par_sort_unstable();

        let shared = || sightings.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1);
        let worth: Vec<_> = shared().map(|same| Worth::of(same, rows)).collect();
        let entries =
            shared().zip(0..).flat_map(|(same, mark)| same.iter().map(move |s| (mark, s.1)));
        let entries: Vec<(Mark, Id)> = entries.collect();
        Self {
            holders: Lists::gather(worth.len(), entries.iter().copied()),
            on_line: Lists::gather(rows.len(), entries.iter().map(|&(mark, id)| (id, mark))),
            worth,
        }
    }

    pub fn count(&self) -> Mark {
        self.holders.keys()
    }

    /// Ascending.
    pub fn holders(&self, mark: Mark) -> &[Id] {
        self.holders.of(mark)
    }

    /// Ascending.
    pub fn on(&self, id: Id) -> &[Mark] {
        self.on_line.of(id)
    }

    /// Ascending.
    pub fn holders_on(&self, side: Side, mark: Mark) -> &[Id] {
        let (bank, ledger) = self.holders(mark).split_at(self.worth(mark).at_bank as usize);
        side.pick(bank, ledger)
    }

    /// Leaves out such marks as the year, which most lines have.
    pub fn telling(&self, id: Id) -> impl Iterator<Item = Mark> {
        self.on(id).iter().copied().filter(|&mark| self.worth(mark).bits >= 3.0)
    }

    pub fn worth(&self, mark: Mark) -> Worth {
        self.worth[mark as usize]
    }

    pub fn identifiers(&self, id: Id) -> impl Iterator<Item = Mark> {
        self.on(id).iter().copied().filter(|&mark| self.worth(mark).identifies)
    }

    pub fn best_shared(&self, one: Id, other: Id) -> Option<Worth> {
        let theirs = self.on(other);
        let shared = self.on(one).iter().filter(|mark| theirs.binary_search(mark).is_ok());
        shared.map(|&mark| self.worth(mark)).max_by(|a, b| a.bits.total_cmp(&b.bits))
    }
}

impl Worth {
    fn of(sightings: &[(Code, Id)], rows: &Rows) -> Self {
        let length = sightings[0].0.len();
        let bank = sightings.partition_point(|&(_, id)| rows.side(id) == Side::Bank);
        let ledger = sightings.len() - bank;
        let holders = bank.max(ledger);
        let by_rarity = rarity_bits(holders as u32, rows.len() / 2) - 1.0;
        // A long number is unlikely to recur by chance, however few lines there are.
        let is_few = holders <= MOST_HOLDERS_OF_AN_IDENTIFIER;
        let at_least = if is_few && length >= 4 { 9.0 - (holders as f32).log2() } else { 0.0 };
        let bits = by_rarity.max(at_least.min(1.9 * length as f32)).min(2.0 + 2.5 * length as f32);
        let identifies = is_few && length >= 3 && bank > 0 && ledger > 0;
        Self { bits, holders: holders as u32, at_bank: bank as u32, identifies }
    }
}
