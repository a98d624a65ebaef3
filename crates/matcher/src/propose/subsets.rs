//! Some of one party's lines that add up to what the other side shows.
//!
//! Among enough lines some subset has any total, so each answer pays for the size of the search.

use rayon::prelude::*;
use smallvec::SmallVec;

use super::{
    Depth, Open, Parties,
    subset_sum::{choice_bits, subsets_with_sum},
};
use crate::{
    Side,
    books::{Id, Ids},
    weigh::Proposal,
};

/// The pool shrinks in large books, where time is short and a wide search proves little.
const WIDE_POOL: usize = 20;
const NARROW_POOL: usize = 12;
const MOST_LINES_SEARCHED_WIDELY: usize = 10_000;
/// How far from the expected day a run of consecutive lines is looked for.
const RUN_REACH: usize = 30;
const ANSWERS_KEPT: usize = 6;
/// Several bank lines that are paid together are at most this many days apart.
const TOGETHER_DAYS: i32 = 14;

pub fn groups(open: &Open, parties: &Parties, depth: Depth) -> Vec<Proposal> {
    let books = open.scales.books;
    let is_wide = open.all().len() <= MOST_LINES_SEARCHED_WIDELY;
    let pool_size = if is_wide { WIDE_POOL } else { NARROW_POOL };
    let lines = parties.in_turn(Side::Bank).par_iter().chain(parties.in_turn(Side::Ledger));
    let for_one_line = lines.flat_map_iter(|line| {
        let across = books.side(*line).other();
        let lists = open.scales.parties_of(*line).map(|party| parties.by_day(across, party));
        let lists: SmallVec<[_; 2]> = lists.filter(|list| !list.is_empty()).collect();
        if open.is_vast() && lists.iter().map(|list| list.len()).sum::<usize>() < 2 {
            return Vec::new();
        }
        Search::new(open, std::slice::from_ref(line), lists).run(pool_size, 0.0)
    });
    let mut found: Vec<_> = for_one_line.collect();
    if depth == Depth::Everything {
        found.par_extend((0..parties.count()).into_par_iter().flat_map_iter(|party| {
            let ledger = parties.by_day(Side::Ledger, party);
            let hubs = neighbours(
                open,
                if ledger.len() > 1 { parties.by_day(Side::Bank, party) } else { &[] },
            );
            hubs.flat_map(move |(hub, bits)| {
                Search::new(open, &hub, [ledger].into_iter().collect()).run(pool_size.min(14), bits)
            })
        }));
        found.extend(nameless(open));
    }
    found
}

/// Each two or three bank lines that are close in time, and the cost of choosing them.
fn neighbours(open: &Open, by_day: &[Id]) -> impl Iterator<Item = (Ids, f32)> {
    const CHOICES: [&[usize]; 6] = [&[0, 1], &[0, 2], &[0, 3], &[0, 1, 2], &[0, 1, 3], &[0, 2, 3]];
    let choices = (0..by_day.len()).flat_map(|at| CHOICES.map(|choice| (&by_day[at..], choice)));
    choices.filter_map(|(rest, choice)| {
        let hub: Ids = choice.iter().map(|&at| rest.get(at).copied()).collect::<Option<_>>()?;
        let days = open.row(hub[hub.len() - 1]).day - open.row(hub[0]).day;
        (days <= TOGETHER_DAYS).then(|| (hub, choice[choice.len() - 1] as f32))
    })
}

/// A deposit names nobody, so its lines are looked for among all those of the days around it.
fn nameless(open: &Open) -> Vec<Proposal> {
    let mut ledger = open.on(Side::Ledger).to_vec();
    ledger.sort_by_key(|&id| (open.row(id).minor > 0, open.row(id).day));
    let (out, into) = ledger.split_at(ledger.partition_point(|&id| open.row(id).minor <= 0));
    let bank =
        open.on(Side::Bank).par_iter().filter(|&&id| open.scales.parties_of(id).next().is_none());
    let search = |line: &Id| {
        let same_way = if open.row(*line).minor > 0 { into } else { out };
        Search::new(open, std::slice::from_ref(line), [same_way].into_iter().collect())
            .run(NARROW_POOL, 3.0)
    };
    bank.flat_map_iter(search).collect()
}

/// A search for the partners of `hub`, among the lines that it quotes and those of `lists`.
struct Search<'a> {
    open: &'a Open<'a>,
    hub: &'a [Id],
    /// Each by day.
    lists: SmallVec<[&'a [Id]; 2]>,
    quoted: Ids,
    day: i32,
}

impl<'a> Search<'a> {
    fn new(open: &'a Open, hub: &'a [Id], lists: SmallVec<[&'a [Id]; 2]>) -> Self {
        let mut quoted: Ids = hub.iter().flat_map(|&id| open.quoting(id, NARROW_POOL)).collect();
        quoted.sort_unstable();
        quoted.dedup();
        Self { open, hub, lists, quoted, day: open.partner_day(hub[0]) }
    }

    fn run(&self, pool_size: usize, hub_bits: f32) -> Vec<Proposal> {
        let Ok(target) = i64::try_from(self.open.scales.books.total(self.hub)) else {
            return Vec::new();
        };
        let mut answers = self.subsets(target, pool_size);
        if self.hub.len() == 1 && !self.open.is_vast() {
            answers.extend(self.runs(target, pool_size));
        }
        let mut answers: Vec<_> =
            answers.into_iter().map(|ids| (self.search_bits(&ids), ids)).collect();
        answers.sort_by(|a, b| a.0.total_cmp(&b.0));
        let proposals = answers.into_iter().take(ANSWERS_KEPT).filter_map(|(bits, mut ids)| {
            ids.extend_from_slice(self.hub);
            self.open.scales.propose(ids, bits + hub_bits)
        });
        proposals.collect()
    }

    fn subsets(&self, target: i64, pool_size: usize) -> Vec<Ids> {
        let (open, currency) = (self.open, self.open.row(self.hub[0]).currency);
        let reach = if open.is_vast() { pool_size * 2 / 3 } else { pool_size };
        let near = self.lists.iter().flat_map(|list| open.near_day(list, self.day, reach));
        let unquoted = near.filter(|id| self.quoted.binary_search(id).is_err());
        let ranked = unquoted.map(|&id| (1 + open.row(id).day.abs_diff(self.day), id));
        let mut pool: SmallVec<[_; 48]> =
            ranked.chain(self.quoted.iter().map(|&id| (0, id))).collect();
        pool.retain(|&mut (_, id)| {
            let row = open.row(id);
            row.currency == currency && row.minor != 0 && row.minor != target
        });
        // Only a credit note can make room for a line that is larger than the target.
        let same_way = |id: Id| (open.row(id).minor > 0) == (target > 0);
        let credits =
            pool.iter().filter(|entry| !same_way(entry.1)).map(|entry| open.row(entry.1).minor);
        let room = credits
            .fold(target.unsigned_abs(), |room, minor| room.saturating_add(minor.unsigned_abs()));
        pool.retain(|&mut (_, id)| !same_way(id) || open.row(id).minor.unsigned_abs() < room);
        pool.sort_unstable();
        pool.dedup();
        pool.truncate(pool_size);
        if pool.len() < 2 {
            return Vec::new();
        }
        let amounts: SmallVec<[i64; WIDE_POOL]> =
            pool.iter().map(|entry| open.row(entry.1).minor).collect();
        let members = |set: u32| pool.iter().zip(0..).filter(move |(_, bit)| set >> bit & 1 == 1);
        let sets =
            subsets_with_sum(&amounts, target).into_iter().filter(|set| set.count_ones() > 1);
        sets.map(|set| members(set).map(|(entry, _)| entry.1).collect()).collect()
    }

    /// Consecutive lines, as when a statement of account is paid in full.
    fn runs(&self, target: i64, pool_size: usize) -> Vec<Ids> {
        let mut found = Vec::new();
        for list in self.lists.iter().filter(|list| list.len() > pool_size) {
            let near = self.open.near_day(list, self.day, RUN_REACH);
            let amounts: SmallVec<[i64; 2 * RUN_REACH]> =
                near.iter().map(|&id| self.open.row(id).minor).collect();
            for start in 0..near.len() {
                let mut sum = amounts[start];
                let last = (start + 1..near.len()).find(|&at| {
                    sum = sum.wrapping_add(amounts[at]);
                    sum == target
                });
                found.extend(last.map(|last| Ids::from_slice(&near[start..=last])));
            }
        }
        found
    }

    /// The freedom there was in choosing these lines: where their days lie, and which of those
    /// days' lines they are. Quoted lines are free to take, and costly to leave.
    fn search_bits(&self, chosen: &[Id]) -> f32 {
        let day = |id: &Id| self.open.row(*id).day;
        let unquoted = chosen.iter().filter(|id| self.quoted.binary_search(id).is_err());
        let count = unquoted.clone().count();
        let quoted_bits = choice_bits(self.quoted.len(), chosen.len() - count) * 1.5;
        let (Some(first), Some(last)) = (unquoted.clone().map(day).min(), unquoted.map(day).max())
        else {
            return quoted_bits;
        };
        let between = |first: i32, last: i32| -> usize {
            let before = |list: &[Id], end: i32| list.partition_point(|id| day(id) < end);
            self.lists.iter().map(|list| before(list, last + 1) - before(list, first)).sum()
        };
        let reached = between(first.min(self.day), last.max(self.day));
        quoted_bits + choice_bits(between(first, last), count) + (1.0 + reached as f32).log2()
    }
}
