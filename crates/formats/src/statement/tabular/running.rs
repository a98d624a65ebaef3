//! What a column of running balances says about a statement.

use chrono::NaiveDate;
use rust_decimal::Decimal;
use rustc_hash::FxHashMap;

/// A longer statement that is out of order is reported as broken, and not put in order.
const REORDERED_ROWS: u64 = 100_000;

/// Follows balances from row to row, both as if the oldest came first and as if the newest did.
#[derive(Clone, Default)]
pub struct Chain {
    total: Decimal,
    links: u64,
    oldest_first: Track,
    newest_first: Track,
}

/// Each balance implies what the account held at the top of the file. It should not change.
#[derive(Clone, Copy, Default)]
struct Track {
    first: Option<Decimal>,
    last: Option<Decimal>,
    hits: u64,
    first_break: Option<(u64, Decimal)>,
}

impl Track {
    fn see(&mut self, row: u64, top: Decimal) {
        self.first.get_or_insert(top);
        match self.last.replace(top) {
            Some(last) if last == top => self.hits += 1,
            Some(last) => self.first_break = self.first_break.or(Some((row, top - last))),
            None => {}
        }
    }
}

impl Chain {
    pub fn add(&mut self, row: u64, amount: Decimal, balance: Option<Decimal>) {
        let before = self.total;
        self.total += amount;
        if let Some(balance) = balance {
            self.links += u64::from(self.oldest_first.last.is_some());
            self.oldest_first.see(row, balance - self.total);
            self.newest_first.see(row, balance + before);
        }
    }

    /// How many balances follow from the one before.
    pub fn hits(&self) -> u64 {
        self.oldest_first.hits.max(self.newest_first.hits)
    }

    pub fn holds(&self) -> bool {
        self.hits() * 2 > self.links
    }

    pub fn is_unbroken(&self) -> bool {
        self.hits() == self.links
    }

    pub fn is_newest_first(&self) -> Option<bool> {
        let (oldest, newest) = (self.oldest_first.hits, self.newest_first.hits);
        (oldest != newest).then_some(newest > oldest)
    }
}

/// The lines of one statement, as far as its balances are concerned.
#[derive(Default)]
pub struct Running {
    chain: Chain,
    /// The dates of the top and bottom rows.
    ends: Option<(NaiveDate, NaiveDate)>,
    /// Each row leads from one balance to another. In a sound statement, in any order, all cancel
    /// out but the opening and the closing one.
    loose_ends: FxHashMap<Decimal, i64>,
    cannot_reorder: bool,
}

#[derive(Default)]
pub struct Derived {
    pub opening: Option<Decimal>,
    pub closing: Option<Decimal>,
    pub warning: Option<String>,
}

impl Running {
    pub fn add(&mut self, row: u64, date: NaiveDate, amount: Decimal, balance: Option<Decimal>) {
        self.chain.add(row, amount, balance);
        self.ends = Some((self.ends.map_or(date, |(top, _)| top), date));
        self.cannot_reorder |= balance.is_none() || self.chain.links > REORDERED_ROWS;
        if let Some(after) = balance.filter(|_| !self.cannot_reorder) {
            for (end, step) in [(after - amount, -1), (after, 1)] {
                let count = self.loose_ends.remove(&end).unwrap_or(0) + step;
                if count != 0 {
                    self.loose_ends.insert(end, count);
                }
            }
        }
    }

    pub fn is_newest_first(&self) -> bool {
        self.chain.is_newest_first().unwrap_or(self.ends.is_some_and(|(top, bottom)| top > bottom))
    }

    pub fn derive(&self) -> Derived {
        let chain = &self.chain;
        let is_newest_first = self.is_newest_first();
        let track = if is_newest_first { chain.newest_first } else { chain.oldest_first };
        let (Some(first), Some(last)) = (track.first, track.last) else {
            return Derived::default();
        };
        let (opening, closing) =
            if is_newest_first { (last - chain.total, first) } else { (first, last + chain.total) };
        let Some((row, jump)) = track.first_break else {
            // One balance alone checks nothing, so it must not make a statement look balanced.
            let opening = Some(opening).filter(|_| chain.links > 0);
            return Derived { opening, closing: Some(closing), warning: None };
        };
        let end = |count| self.loose_ends.iter().find(|(_, n)| **n == count).map(|(end, _)| *end);
        if !self.cannot_reorder && self.loose_ends.len() == 2 && end(1).is_some() {
            return Derived { opening: end(-1), closing: end(1), warning: None };
        }
        let breaks = chain.links - track.hits;
        let unexplained = if is_newest_first { -jump } else { jump };
        Derived {
            // A column that mostly fails to follow the amounts is no ground for an opening balance.
            opening: Some(opening).filter(|_| breaks == 1 || chain.holds()),
            closing: Some(closing),
            warning: Some(format!(
                "The running balance does not follow from the amounts at row {row}, where \
                 {unexplained} is unexplained. Such breaks in all: {breaks}."
            )),
        }
    }
}
