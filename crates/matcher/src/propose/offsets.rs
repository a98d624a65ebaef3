//! Two lines of one side that cancel out: a void, a reversal or a returned payment.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Open, open::equal_run};
use crate::{Side, books::Id, weigh::Proposal};

const REACH: usize = 3;
/// A reversal undoes what came before it, and not the payment that replaces it.
const MOST_BITS_OUT_OF_TURN: f32 = 3.0;
/// When the other side shows both the payment and its reversal, each has its own partner there.
const MIRRORED_BITS: f32 = 5.0;

pub fn pairs(open: &Open) -> Vec<Proposal> {
    let runs = open.by_amount(Side::Bank).chain(open.by_amount(Side::Ledger));
    let money_in = runs.filter(|run| open.row(run[0]).minor > 0);
    let mut found: Vec<_> = money_in.flat_map_iter(|run| cancelling(open, run)).collect();
    doubt_reissues(open, &mut found);
    found.retain(|offset| offset.weighing.score > 0.0);
    found
}

fn cancelling(open: &Open, money_in: &[Id]) -> Vec<Proposal> {
    let (books, row) = (open.scales.books, open.row(money_in[0]));
    let money_out = open.with_amount(books.side(money_in[0]), (-row.minor, row.currency));
    let (Some(first), Some(last)) = (money_out.first(), money_out.last()) else {
        return Vec::new();
    };
    let parties = |&id: &Id| open.scales.parties_of(id).map(move |party| (party, id));
    let mut by_party: Vec<_> = money_out.iter().flat_map(parties).collect();
    by_party.sort_unstable();
    let party_lines: Vec<Id> = by_party.iter().map(|entry| entry.1).collect();

    let (mut found, mut candidates) = (Vec::new(), Vec::new());
    for &line in money_in {
        let near = |by_day| open.near_day(by_day, books.day(line), REACH);
        candidates.clear();
        for mark in books.marks.rare(line) {
            let holders = equal_run(books.marks.holders_on(books.side(line), mark), |id| {
                id.cmp(id.clamp(first, last))
            });
            candidates.extend(near(holders).iter().filter(|&&id| open.has(id)));
        }
        for party in open.scales.parties_of(line) {
            let start = by_party.partition_point(|entry| entry.0 < party);
            let end = by_party.partition_point(|entry| entry.0 <= party);
            candidates.extend(near(&party_lines[start..end]));
        }
        // With neither a name nor a mark in common, only an amount that is rare can convince.
        if books.amounts.surprise(row.minor) > 3.0 {
            candidates.extend(near(money_out));
        }
        candidates.sort_unstable();
        candidates.dedup();
        found.extend(candidates.iter().filter_map(|&other| open.scales.propose_pair(line, other)));
    }
    found
}

/// Doubts a pair whose first line could as well be the reversal of a still earlier one.
fn doubt_reissues(open: &Open, offsets: &mut [Proposal]) {
    let day = |id| open.row(id).day;
    let text = |offset: &Proposal| offset.weighing.name.bits + offset.weighing.reference.bits;
    let both_ways =
        |offset: &Proposal| [(offset.ids[0], offset.ids[1]), (offset.ids[1], offset.ids[0])];
    let mut as_reversal = FxHashMap::<Id, f32>::default();
    for offset in offsets.iter() {
        for (_, later) in both_ways(offset).into_iter().filter(|&(a, b)| day(a) < day(b)) {
            let best = as_reversal.entry(later).or_insert(f32::MIN);
            *best = best.max(text(offset));
        }
    }
    for offset in offsets {
        let reverses_another =
            |id| as_reversal.get(&id).is_some_and(|&best| best >= text(offset) - 3.5);
        if both_ways(offset).iter().any(|&(a, b)| day(a) <= day(b) && reverses_another(a)) {
            offset.weighing.score = offset.weighing.score.min(MOST_BITS_OUT_OF_TURN);
        }
    }
}

/// Weakens each offset whose lines both have good partners on the other side.
pub fn defer_to_partners(open: &Open, offsets: &mut [Proposal], equal_pairs: &[Proposal]) {
    let mut best = vec![0.0_f32; open.scales.books.len()];
    for pair in equal_pairs.iter().filter(|pair| pair.weighing.is_supported()) {
        pair.ids
            .iter()
            .for_each(|&id| best[id as usize] = best[id as usize].max(pair.weighing.score));
    }
    for Proposal { ids, weighing } in offsets {
        let weaker = best[ids[0] as usize].min(best[ids[1] as usize]);
        if weaker > 2.0 * MIRRORED_BITS {
            weighing.score = weighing.score.min(weaker - MIRRORED_BITS);
        }
    }
}
