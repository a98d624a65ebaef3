//! Marks: the numbers and codes that more than one line carries.

use rayon::prelude::*;

use super::{Id, Rows, rarity_bits};
use crate::{
    Side,
    lists::{Lists, sort_by_number},
    text::codes::{Code, find_codes},
};

pub type Mark = u32;

/// An invoice's number may also be on its void, its reissue or its instalments.
const MOST_HOLDERS_OF_AN_IDENTIFIER: usize = 5;
const MOST_HOLDERS_SEARCHED: u32 = 250;

pub struct Marks {
    holders: Lists<Id>,
    on_line: Lists<Mark>,
    worth: Vec<Worth>,
    /// How many marks identify. They come first.
    identifiers: Mark,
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
        let sightings = sightings(rows);
        let shared = sightings.par_chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1);
        let mut shared: Vec<_> =
            shared.map(|same| (same[0].1, Worth::of(same, rows), same)).collect();
        // Numbered in the order of the lines, so that a pass over those reads memory in order.
        shared.par_sort_by_key(|&(first_holder, worth, _)| (!worth.identifies, first_holder));
        let worth: Vec<_> = shared.iter().map(|&(_, worth, _)| worth).collect();
        let identifiers = worth.partition_point(|worth| worth.identifies) as Mark;
        let holders: Lists<Id> = shared.iter().map(|(.., same)| same.iter().map(|s| s.1)).collect();
        let held =
            (0..holders.keys()).flat_map(|mark| holders.of(mark).iter().map(move |&id| (id, mark)));
        Self { on_line: Lists::gather(rows.len(), held), holders, worth, identifiers }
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

    /// Those telling marks by which a line's partner is worth looking for.
    pub fn rare(&self, id: Id) -> impl Iterator<Item = Mark> {
        self.telling(id).filter(|&mark| self.worth(mark).holders <= MOST_HOLDERS_SEARCHED)
    }

    pub fn worth(&self, mark: Mark) -> Worth {
        self.worth[mark as usize]
    }

    pub fn identifiers(&self, id: Id) -> impl Iterator<Item = Mark> {
        self.on(id).iter().copied().take_while(|&mark| self.identifies(mark))
    }

    pub fn identifies(&self, mark: Mark) -> bool {
        mark < self.identifiers
    }

    pub fn best_shared(&self, one: Id, other: Id) -> Option<Worth> {
        let theirs = self.on(other);
        let shared = self.on(one).iter().filter(|mark| theirs.binary_search(mark).is_ok());
        // The last of equals wins, and that should be an identifier.
        shared.rev().map(|&mark| self.worth(mark)).max_by(|a, b| a.bits.total_cmp(&b.bits))
    }
}

/// Each code with each line that has it, sorted.
fn sightings(rows: &Rows) -> Vec<(Code, Id)> {
    let of_side = |side| {
        let lines = rows.lines(side).par_iter().zip(rows.ids_by_position(side));
        lines.fold(Vec::new, |mut found, (line, id)| {
            for field in [line.counterparty, line.reference, line.description] {
                find_codes(field, |code| found.push((code, id)));
            }
            found
        })
    };
    let pieces: Vec<_> = of_side(Side::Bank).chain(of_side(Side::Ledger)).collect();
    let mut sightings = pieces.concat();
    drop(pieces);
    sort_by_number(&mut sightings, |&(code, id)| u128::from(code.0) << 32 | u128::from(id));
    sightings.dedup();
    sightings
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
