//! One bank line and one ledger line of the same amount.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Open, open::equal_run};
use crate::{
    Side,
    books::{Id, NO_WORDS},
    lists::around,
    weigh::Proposal,
};

/// Up to this many ledger lines of one amount are all tried. In a larger crowd, a bank line is
/// tried with those that share its party or a mark, and with those nearest in time.
const FEW: usize = 12;
const REACH: usize = 4;

type Candidates = SmallVec<[Id; 24]>;

pub fn pairs(open: &Open) -> Vec<Proposal> {
    let of_amount = |bank: &[Id]| {
        let ledger = open.with_amount(Side::Ledger, open.row(bank[0]).amount());
        if ledger.is_empty() {
            return Vec::new();
        }
        let mut crowd = (ledger.len() > FEW).then(|| Crowd::new(open, ledger));
        let mut found = Vec::new();
        for &line in bank {
            if let Some(pair) = beyond_doubt(open, line) {
                found.push(pair);
                continue;
            }
            let mut candidates = match &mut crowd {
                Some(crowd) => crowd.candidates(open, line),
                None => Candidates::from_slice(ledger),
            };
            drop_strangers(open, line, &mut candidates);
            found.extend(
                candidates.iter().filter_map(|&other| open.scales.propose_pair(line, other)),
            );
        }
        found
    };
    open.by_amount(Side::Bank).flat_map_iter(of_amount).collect()
}

/// The pairs beyond doubt, but for those with a line that another may reverse.
pub fn identified(open: &Open) -> Vec<Proposal> {
    let books = open.scales.books;
    let may_be_reversed = |&id: &Id| {
        let holders = books.marks.on(id).iter().map(|&m| books.marks.holders_on(books.side(id), m));
        let mut kin = holders.filter(|lines| (2..=REACH).contains(&lines.len())).flatten();
        kin.any(|&other| books.total(&[id, other]) == 0)
    };
    let pairs = open.on(Side::Bank).par_iter().filter_map(|&bank| beyond_doubt(open, bank));
    pairs.filter(|pair| !pair.ids.iter().any(may_be_reversed)).collect()
}

/// A line that alone has the bank line's identifier, and its amount and name too, has no rivals
/// worth weighing. Most lines of large books are matched this way.
fn beyond_doubt(open: &Open, bank: Id) -> Option<Proposal> {
    let marks = &open.scales.books.marks;
    let mut unique = marks.identifiers(bank).filter(|&mark| marks.worth(mark).holders == 1);
    let ledger = unique.find_map(|mark| {
        let ledger = marks.holders(mark)[1];
        (open.has(ledger) && open.row(ledger).amount() == open.row(bank).amount()).then_some(ledger)
    })?;
    open.scales.propose_pair(bank, ledger).filter(|Proposal { weighing, .. }| {
        weighing.name.supports() && weighing.reference.bits >= 9.0 && weighing.lag_bits > 0.0
    })
}

/// When the party that the bank names has a line of this amount, other parties' lines are no
/// rivals unless they share a mark.
fn drop_strangers(open: &Open, bank: Id, candidates: &mut Candidates) {
    let books = open.scales.books;
    if candidates.len() < 2 || !books.names.named(bank).is_clear() {
        return;
    }
    let parties: SmallVec<[u32; 4]> = open.scales.parties_of(bank).collect();
    let is_named = |ledger: Id| parties.contains(&books.names.wording(ledger));
    if candidates.iter().any(|&ledger| is_named(ledger)) {
        candidates.retain(|&mut ledger| {
            is_named(ledger)
                || books.names.wording(ledger) == NO_WORDS
                || books.marks.best_shared(bank, ledger).is_some_and(|worth| worth.bits >= 2.0)
        });
    }
}

struct Crowd<'a> {
    by_day: &'a [Id],
    by_party: Vec<(u32, Id)>,
    /// How many bank lines have looked at each party and day. Each looks one place further on,
    /// so that lines which are all alike do not all want the same few partners.
    visits: FxHashMap<(Option<u32>, i32), usize>,
}

impl<'a> Crowd<'a> {
    fn new(open: &Open, by_day: &'a [Id]) -> Self {
        let names = &open.scales.books.names;
        let mut by_party: Vec<_> = by_day.iter().map(|&id| (names.wording(id), id)).collect();
        by_party.sort_unstable();
        Self { by_day, by_party, visits: FxHashMap::default() }
    }

    fn candidates(&mut self, open: &Open, bank: Id) -> Candidates {
        let books = open.scales.books;
        let (first, last) = (self.by_day[0], self.by_day[self.by_day.len() - 1]);
        let day = open.partner_day(bank);
        let mut found = Candidates::new();
        for mark in books.marks.rare(bank) {
            let holders = books.marks.holders_on(Side::Ledger, mark);
            let same_amount = equal_run(holders, |id| id.cmp(id.clamp(&first, &last)));
            found.extend(
                open.near_day(same_amount, day, REACH).iter().copied().filter(|&id| open.has(id)),
            );
        }
        for party in open.scales.parties_of(bank) {
            let lines = equal_run(&self.by_party, |entry| entry.0.cmp(&party));
            let turn = next_turn(&mut self.visits, Some(party), day);
            let near = in_turn(lines, turn, |entry| books.day(entry.1) - day);
            found.extend(near.map(|entry| entry.1));
        }
        if found.is_empty() || !books.names.named(bank).is_clear() {
            let turn = next_turn(&mut self.visits, None, day);
            found.extend(in_turn(self.by_day, turn, |&id| books.day(id) - day));
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

fn next_turn(
    visits: &mut FxHashMap<(Option<u32>, i32), usize>,
    party: Option<u32>,
    day: i32,
) -> usize {
    let count = visits.entry((party, day)).or_default();
    *count += 1;
    *count - 1
}

/// The lines near the expected day, starting `turn` places into the nearest day's lines.
fn in_turn<T: Copy>(
    by_day: &[T],
    turn: usize,
    days_late: impl Fn(&T) -> i32,
) -> impl Iterator<Item = T> {
    let at = by_day.partition_point(|line| days_late(line) < 0);
    let nearest = around(by_day, at, 1).iter().map(&days_late).min_by_key(|days| days.abs());
    let start = by_day.partition_point(|line| Some(days_late(line)) < nearest);
    let reach = if by_day.len() <= FEW { FEW } else { REACH };
    around(by_day, start + turn, reach).iter().copied()
}
