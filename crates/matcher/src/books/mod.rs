//! Both books in one fixed order, with what each line's amount, names and numbers are worth.
//!
//! Every later stage sees only this order, which is why the order of the input cannot matter.

mod aliases;
mod amounts;
mod filler;
mod marks;
mod names;
mod parties;
mod spelling;
mod wording;

use chrono::Datelike;
use rayon::prelude::*;
use smallvec::SmallVec;

use self::{amounts::Amounts, marks::Marks};
pub use self::{amounts::roundness, names::Names, wording::NO_WORDS};
use crate::{Alias, Line, Side, text::fingerprint};

/// A line's place in the fixed order: the bank's lines and then the ledger's, each by amount,
/// currency and day.
pub type Id = u32;

/// The lines of a group, ascending.
pub type Ids = SmallVec<[Id; 4]>;

#[derive(Clone, Copy)]
pub struct Row {
    pub minor: i64,
    /// Its letters, as a number that sorts as they do.
    pub currency: u32,
    pub day: i32,
    /// Where the caller has this line.
    pub position: u32,
}

impl Row {
    pub fn amount(&self) -> (i64, u32) {
        (self.minor, self.currency)
    }
}

/// The lines alone, before anything is counted.
pub struct Rows<'a> {
    bank: &'a [Line<'a>],
    ledger: &'a [Line<'a>],
    rows: Vec<Row>,
}

pub struct Books<'a> {
    rows: Rows<'a>,
    pub amounts: Amounts,
    pub marks: Marks,
    pub names: Names,
}

impl<'a> Books<'a> {
    pub fn read(bank: &'a [Line<'a>], ledger: &'a [Line<'a>], aliases: &[Alias]) -> Self {
        let (first, second) = rayon::join(|| in_fixed_order(bank), || in_fixed_order(ledger));
        let rows = Rows { bank, ledger, rows: [first, second].concat() };
        let ((amounts, marks), names) = rayon::join(
            || (Amounts::count(&rows), Marks::find(&rows)),
            || Names::read(&rows, aliases),
        );
        Self { rows, amounts, marks, names }
    }
}

impl<'a> std::ops::Deref for Books<'a> {
    type Target = Rows<'a>;

    fn deref(&self) -> &Rows<'a> {
        &self.rows
    }
}

impl<'a> Rows<'a> {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn ids(&self, side: Side) -> std::ops::Range<Id> {
        match side {
            Side::Bank => 0..self.bank.len() as Id,
            Side::Ledger => self.bank.len() as Id..self.rows.len() as Id,
        }
    }

    pub fn side(&self, id: Id) -> Side {
        if (id as usize) < self.bank.len() { Side::Bank } else { Side::Ledger }
    }

    pub fn row(&self, id: Id) -> &Row {
        &self.rows[id as usize]
    }

    pub fn day(&self, id: Id) -> i32 {
        self.row(id).day
    }

    pub fn lines(&self, side: Side) -> &'a [Line<'a>] {
        side.pick(self.bank, self.ledger)
    }

    pub fn line(&self, id: Id) -> &'a Line<'a> {
        &self.lines(self.side(id))[self.row(id).position as usize]
    }

    /// Ascending ids as the bank's and the ledger's.
    pub fn split<'i>(&self, ids: &'i [Id]) -> (&'i [Id], &'i [Id]) {
        ids.split_at(ids.partition_point(|&id| self.side(id) == Side::Bank))
    }

    pub fn total(&self, ids: &[Id]) -> i128 {
        ids.iter().map(|&id| i128::from(self.row(id).minor)).sum()
    }

    /// The id of each position on one side.
    pub fn ids_by_position(&self, side: Side) -> Vec<Id> {
        let mut ids = vec![0; self.lines(side).len()];
        self.ids(side).for_each(|id| ids[self.row(id).position as usize] = id);
        ids
    }
}

/// What it says that two lines share a feature which `holders` of `lines` have. Small books are
/// taken as a sample of larger ones, or nothing in them could be rare.
pub fn rarity_bits(holders: u32, lines: usize) -> f32 {
    const UNSEEN_LINES: f32 = 60.0;
    ((lines as f32 + UNSEEN_LINES) / holders.max(1) as f32).log2()
}

fn in_fixed_order(lines: &[Line]) -> Vec<Row> {
    let keyed = lines.par_iter().enumerate().map(|(position, line)| {
        let letters = line.amount.currency.as_str().bytes();
        let currency = letters.fold(0, |code, letter| code << 8 | u32::from(letter));
        let day = line.date.num_days_from_ce();
        let row = Row { minor: line.amount.minor, currency, day, position: position as u32 };
        (row, fingerprint((line.counterparty, line.reference, line.description)))
    });
    let mut rows: Vec<_> = keyed.collect();
    rows.sort_unstable_by_key(|(row, _)| row.minor);
    for equal in rows.chunk_by_mut(|a, b| a.0.minor == b.0.minor) {
        equal.sort_unstable_by_key(|(row, text)| (row.currency, row.day, *text, row.position));
    }
    rows.into_iter().map(|(row, _)| row).collect()
}
