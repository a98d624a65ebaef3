//! The lines that no earlier round settled, and the ways to look them up.

use rayon::prelude::*;

use crate::{
    Side,
    books::{Id, NO_WORDS, Row},
    lists::{Lists, around},
    weigh::Scales,
};

pub const VAST: usize = 100_000;

pub struct Open<'a> {
    pub scales: Scales<'a>,
    is_open: &'a [bool],
    /// Ascending, and so by side, amount and day.
    ids: Vec<Id>,
    /// The amount of each, side by side for a quick search.
    minors: Vec<i64>,
    at_bank: usize,
}

impl<'a> Open<'a> {
    pub fn new(scales: Scales<'a>, is_open: &'a [bool]) -> Self {
        let ids: Vec<_> = (0..is_open.len() as Id).filter(|&id| is_open[id as usize]).collect();
        let minors = ids.iter().map(|&id| scales.books.row(id).minor).collect();
        let at_bank = scales.books.split(&ids).0.len();
        Self { scales, is_open, ids, minors, at_bank }
    }

    pub fn has(&self, id: Id) -> bool {
        self.is_open[id as usize]
    }

    /// So many lines are open that a wide search would take long and find mostly coincidences.
    pub fn is_vast(&self) -> bool {
        self.ids.len() > VAST
    }

    pub fn all(&self) -> &[Id] {
        &self.ids
    }

    pub fn on(&self, side: Side) -> &[Id] {
        let (bank, ledger) = self.ids.split_at(self.at_bank);
        side.pick(bank, ledger)
    }

    pub fn row(&self, id: Id) -> &Row {
        self.scales.books.row(id)
    }

    /// One side's lines in runs of equal amount.
    pub fn by_amount(&self, side: Side) -> impl ParallelIterator<Item = &[Id]> {
        self.on(side).par_chunk_by(|&a, &b| self.row(a).amount() == self.row(b).amount())
    }

    /// By day.
    pub fn with_amount(&self, side: Side, amount: (i64, u32)) -> &[Id] {
        let (bank, ledger) = self.minors.split_at(self.at_bank);
        let first = side.pick(bank, ledger).partition_point(|&minor| minor < amount.0);
        let equal = leading(&self.on(side)[first..], |&id| self.row(id).minor == amount.0);
        equal_run(equal, |&id| self.row(id).currency.cmp(&amount.1))
    }

    /// The day on which this line's partner would usually be.
    pub fn partner_day(&self, id: Id) -> i32 {
        let lag = self.scales.habits.lags.usual;
        self.row(id).day + self.scales.books.side(id).pick(-lag, lag)
    }

    /// Those of `by_day` that are nearest to `day`.
    pub fn near_day<'i>(&self, by_day: &'i [Id], day: i32, reach: usize) -> &'i [Id] {
        around(by_day, by_day.partition_point(|&id| self.row(id).day < day), reach)
    }

    /// The other side's open lines that share a mark with this one, unless the mark is on more
    /// than `most` lines there. A line may come more than once.
    pub fn quoting(&self, id: Id, most: usize) -> impl Iterator<Item = Id> {
        let books = self.scales.books;
        let side = books.side(id).other();
        let across = books.marks.on(id).iter().map(move |&mark| books.marks.holders_on(side, mark));
        across
            .filter(move |lines| lines.len() <= most)
            .flatten()
            .copied()
            .filter(|&id| self.has(id))
    }
}

/// The items of a sorted list that compare as equal.
pub fn equal_run<T>(items: &[T], compare: impl Fn(&T) -> std::cmp::Ordering) -> &[T] {
    let rest = &items[items.partition_point(|item| compare(item).is_lt())..];
    leading(rest, |item| compare(item).is_eq())
}

/// The items that fit, which all come first. Most runs are short, so their end is looked for near
/// their start.
fn leading<T>(items: &[T], fits: impl Fn(&T) -> bool) -> &[T] {
    let mut reach = 0;
    while items.get(reach).is_some_and(&fits) {
        reach = 2 * reach + 1;
    }
    &items[..items[..reach.min(items.len())].partition_point(fits)]
}

/// Each party's open lines on each side.
pub struct Parties {
    by_amount: [Lists<Id>; 2],
    by_day: [Lists<Id>; 2],
    in_turn: [Vec<Id>; 2],
}

impl Parties {
    pub fn index(open: &Open) -> Self {
        let count = open.scales.books.names.party_count();
        let index = |side| {
            let parties = |&id: &Id| open.scales.parties_of(id).map(move |party| (party, id));
            let mut entries: Vec<_> = open.on(side).par_iter().flat_map_iter(parties).collect();
            let by_amount = Lists::gather(count, entries.iter().copied());
            entries.par_sort_by_cached_key(|&(_, id)| open.row(id).day);
            let first_party =
                |&id: &Id| (open.scales.parties_of(id).next().unwrap_or(NO_WORDS), id);
            let mut in_turn: Vec<_> = open.on(side).iter().map(first_party).collect();
            in_turn.sort_unstable_by_key(|&(party, _)| party);
            let in_turn = in_turn.into_iter().map(|(_, id)| id).collect();
            (by_amount, Lists::gather(count, entries.iter().copied()), in_turn)
        };
        let (bank, ledger) = rayon::join(|| index(Side::Bank), || index(Side::Ledger));
        Self {
            by_amount: [bank.0, ledger.0],
            by_day: [bank.1, ledger.1],
            in_turn: [bank.2, ledger.2],
        }
    }

    /// Every open line, a party at a time, so that what a search reads is still in the cache.
    pub fn in_turn(&self, side: Side) -> &[Id] {
        &self.in_turn[side as usize]
    }

    pub fn count(&self) -> u32 {
        self.by_day[0].keys()
    }

    pub fn by_amount(&self, side: Side, party: u32) -> &[Id] {
        self.by_amount[side as usize].of(party)
    }

    pub fn by_day(&self, side: Side, party: u32) -> &[Id] {
        self.by_day[side as usize].of(party)
    }
}
