//! One line on each side, with amounts that differ.

use rayon::prelude::*;
use smallvec::SmallVec;

use super::{Open, Parties};
use crate::{Side, books::Id, lists::around, weigh::Proposal};

const MOST_QUOTED: usize = 8;
const REACH: usize = 3;

pub fn quoted(open: &Open) -> Vec<Proposal> {
    pairs(open, open.on(Side::Bank), |bank| open.quoting(bank, MOST_QUOTED).collect())
}

pub fn of_one_party(open: &Open, parties: &Parties) -> Vec<Proposal> {
    pairs(open, parties.in_turn(Side::Bank), |bank| {
        let mut candidates = Candidates::new();
        for party in open.scales.parties_of(bank) {
            let by_amount = parties.by_amount(Side::Ledger, party);
            candidates.extend_from_slice(near_amount(open, by_amount, open.row(bank).minor));
            if !open.is_vast() {
                let by_day = parties.by_day(Side::Ledger, party);
                candidates.extend_from_slice(open.near_day(by_day, open.partner_day(bank), REACH));
            }
        }
        candidates
    })
}

type Candidates = SmallVec<[Id; 24]>;

fn pairs(
    open: &Open,
    bank: &[Id],
    candidates_for: impl Fn(Id) -> Candidates + Sync,
) -> Vec<Proposal> {
    let of_line = |&bank: &Id| {
        let mut candidates = candidates_for(bank);
        candidates.retain(|&mut ledger| open.row(ledger).minor != open.row(bank).minor);
        candidates.sort_unstable();
        candidates.dedup();
        candidates.into_iter().filter_map(move |ledger| open.scales.propose_pair(bank, ledger))
    };
    bank.par_iter().flat_map_iter(of_line).collect()
}

pub fn near_amount<'a>(open: &Open, by_amount: &'a [Id], minor: i64) -> &'a [Id] {
    let reach = if open.is_vast() { 1 } else { REACH };
    around(by_amount, by_amount.partition_point(|&id| open.row(id).minor < minor), reach)
}
