//! Lines of one side that were booked together, and the line or batch that has their total.

use rayon::prelude::*;
use smallvec::SmallVec;

use super::{Open, Parties, near::near_amount, open::equal_run};
use crate::{
    Side,
    books::{Id, Ids},
    lists::around,
    text::fingerprint,
    weigh::Proposal,
};

const REACH: usize = 2;
/// There are a few ways to cut a day's lines into batches.
const SEARCH_BITS: f32 = 1.0;

struct Batch {
    total: (i64, u32),
    ids: Ids,
}

/// What the lines of a batch have in common.
#[derive(Clone, Copy)]
enum Bond {
    Mark,
    Day,
    DayAndWording,
    /// The purpose is the ledger's memo, or the bank's channel.
    DayAndPurpose,
}

pub fn groups(open: &Open, parties: &Parties) -> Vec<Proposal> {
    let (bank, ledger) = rayon::join(|| batches(open, Side::Bank), || batches(open, Side::Ledger));
    let habits = &open.scales.habits.differences;
    let usual = (habits.usual_fees(), habits.usual_rates());
    let with_one_line = bank.par_iter().chain(&ledger).flat_map_iter(|batch| {
        let partners = partners(open, parties, batch, &usual);
        partners.into_iter().map(|line| batch.ids.iter().copied().chain([line]).collect())
    });
    let with_a_batch = bank.par_iter().flat_map_iter(|batch| {
        let equal = equal_run(&ledger, |other| other.total.cmp(&batch.total));
        let day = open.partner_day(batch.ids[0]);
        let at = equal.partition_point(|other| open.row(other.ids[0]).day < day);
        let near = around(equal, at, REACH).iter();
        near.map(|other| batch.ids.iter().chain(&other.ids).copied().collect::<Ids>())
    });
    let found =
        with_one_line.chain(with_a_batch).filter_map(|ids| open.scales.propose(ids, SEARCH_BITS));
    let mut found: Vec<_> = found.collect();
    found.iter_mut().for_each(|group| group.weighing.is_batch = true);
    found
}

/// By total and day.
fn batches(open: &Open, side: Side) -> Vec<Batch> {
    let (books, names) = (open.scales.books, &open.scales.books.names);
    let bonds = open.on(side).par_iter().flat_map_iter(|&id| {
        let row = books.row(id);
        let purpose =
            if side == Side::Bank { names.channel(id) as u32 } else { names.memo_number(id) };
        let key = move |bond: Bond, day: i32, value: u32| {
            (fingerprint((bond as u8, day, value, row.currency)), id)
        };
        books.marks.telling(id).map(move |mark| key(Bond::Mark, 0, mark)).chain([
            key(Bond::Day, row.day, 0),
            key(Bond::DayAndWording, row.day, names.wording(id)),
            key(Bond::DayAndPurpose, row.day, purpose),
        ])
    });
    let mut bonds: Vec<_> = bonds.collect();
    bonds.sort_unstable_by_key(|&(bond, id)| u128::from(bond) << 32 | u128::from(id));

    let mut batches = Vec::new();
    for bound in bonds.chunk_by(|a, b| a.0 == b.0).filter(|bound| bound.len() > 1) {
        let all: Ids = bound.iter().map(|entry| entry.1).collect();
        // A batch may be net of refunds, or money in and money out may go separately.
        let (out, into) = all.split_at(all.partition_point(|&id| books.row(id).minor < 0));
        let parts = [out, into].into_iter().filter(|part| (2..all.len()).contains(&part.len()));
        for ids in parts.chain([&all[..]]) {
            let Ok(total) = i64::try_from(books.total(ids)) else { continue };
            batches.push(Batch { total: (total, books.row(ids[0]).currency), ids: ids.into() });
        }
    }
    batches.par_sort_unstable_by(|a, b| {
        let by_day = || books.day(a.ids[0]).cmp(&books.day(b.ids[0]));
        a.total.cmp(&b.total).then_with(by_day).then_with(|| a.ids.cmp(&b.ids))
    });
    batches.dedup_by(|a, b| a.ids == b.ids);
    batches
}

/// The other side's lines with the batch's total, with that total less a usual fee or rate, or
/// with a total near it and the same party.
fn partners(
    open: &Open,
    parties: &Parties,
    batch: &Batch,
    (fees, rates): &(Vec<i128>, Vec<i128>),
) -> SmallVec<[Id; 8]> {
    let (first, (total, currency)) = (batch.ids[0], batch.total);
    let across = open.scales.books.side(first).other();
    let mut totals = SmallVec::<[i128; 16]>::from_slice(&[total.into()]);
    // In a sea of lines, some line has any small batch's total less some fee.
    if across == Side::Bank && (batch.ids.len() > 4 || !open.is_vast()) {
        let net = |rate: &i128| i128::from(total) * (10_000 - rate) / 10_000;
        totals.extend(fees.iter().map(|fee| i128::from(total) + fee));
        totals.extend(rates.iter().map(net).flat_map(|net| [net, net + net.signum()]));
    }
    let mut found = SmallVec::new();
    for total in totals.into_iter().filter_map(|total| i64::try_from(total).ok()) {
        let equal = open.with_amount(across, (total, currency));
        found.extend_from_slice(open.near_day(equal, open.partner_day(first), REACH));
    }
    let is_shared =
        |party: &u32| batch.ids.iter().all(|&id| open.scales.parties_of(id).any(|p| p == *party));
    for party in open.scales.parties_of(first).filter(is_shared) {
        found.extend_from_slice(near_amount(open, parties.by_amount(across, party), total));
    }
    found.sort_unstable();
    found.dedup();
    found
}
