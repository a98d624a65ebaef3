//! A match, and the arithmetic that keeps it balanced.

use chrono::NaiveDate;
use domain::{AccountId, Error, LineId, MatchId, PersonId, Result, Timestamp, recon::MatchStatus};
use matcher::{DifferenceKind, Kind, Members, Side};

use crate::{allocations::Allocation, lines::Line, manual_work::Work};

domain::text_enum! {
    pub enum Confidence {
        Certain = "certain",
        Likely = "likely",
        /// A person or an agent made it, and the engine did not find it.
        Manual = "manual",
    }
}

#[derive(Clone, Debug, PartialEq, sqlx::FromRow)]
pub struct Match {
    pub id: MatchId,
    pub account_id: AccountId,
    pub status: MatchStatus,
    pub date: NaiveDate,
    pub line_ids: Vec<LineId>,
    pub open_minor: Vec<i64>,
    pub bank_count: i32,
    pub size_minor: i64,
    pub difference_minor: i64,
    pub difference_kind: Option<DifferenceKind>,
    pub part_line_id: Option<LineId>,
    pub confidence: Confidence,
    pub evidence: String,
    pub alternatives: String,
    pub makers: Vec<PersonId>,
    pub objected: bool,
    pub decided_at: Option<Timestamp>,
    pub decided_by: Option<PersonId>,
    pub clause: Option<String>,
    pub cleared_on: Option<NaiveDate>,
}

impl Match {
    /// A bare proposal of all that is open on these lines: the bank's first, each side ascending.
    pub fn of(lines: &[&Line]) -> Result<Self> {
        let [first, _, ..] = lines else {
            return Err(Error::invalid("A match needs at least two lines."));
        };
        let [bank_in, bank_out, ledger_in, ledger_out] =
            [(Side::Bank, 1), (Side::Bank, -1), (Side::Ledger, 1), (Side::Ledger, -1)].map(|way| {
                let going = lines.iter().filter(|it| (it.side, it.open_minor.signum()) == way);
                going.map(|line| i128::from(line.open_minor).abs()).sum::<i128>()
            });
        let minor = |sum| i64::try_from(sum).map_err(|_| Error::invalid("The total is too large."));
        Ok(Self {
            id: MatchId::generate(),
            account_id: first.account_id,
            status: MatchStatus::Proposed,
            date: lines.iter().map(|line| line.date).fold(first.date, NaiveDate::max),
            line_ids: lines.iter().map(|line| line.id).collect(),
            open_minor: lines.iter().map(|line| line.open_minor).collect(),
            bank_count: lines.iter().filter(|line| line.side == Side::Bank).count() as i32,
            size_minor: minor(bank_in.max(bank_out).max(ledger_in).max(ledger_out))?,
            difference_minor: minor(bank_in - bank_out - ledger_in + ledger_out)?,
            difference_kind: None,
            part_line_id: None,
            confidence: Confidence::Manual,
            evidence: "[]".to_owned(),
            alternatives: "[]".to_owned(),
            makers: Vec::new(),
            objected: false,
            decided_at: None,
            decided_by: None,
            clause: None,
            cleared_on: None,
        })
    }

    /// Two matches with the same key join the same money.
    pub fn key(&self) -> (&[LineId], &[i64]) {
        (&self.line_ids, &self.open_minor)
    }

    /// The bank's lines, and the ledger's.
    pub fn sides(&self) -> (&[LineId], &[LineId]) {
        self.line_ids.split_at(self.bank_count as usize)
    }

    pub fn kind(&self) -> Kind {
        let (bank, ledger) = self.sides();
        Members { bank: vec![0; bank.len()], ledger: vec![0; ledger.len()] }.kind()
    }

    pub fn is_part_payment(&self) -> bool {
        self.difference_kind == Some(DifferenceKind::PartPayment)
    }

    pub fn work(&self) -> Work {
        let unexplained = self.difference_kind == Some(DifferenceKind::Unexplained);
        let written_off = if unexplained { self.difference_minor.abs() } else { 0 };
        Work { size: self.size_minor, written_off }
    }

    /// What confirming leaves open on each line. The difference stays on the lines that have too
    /// much, so that what the match takes always balances exactly.
    pub fn left_minor(&self) -> Vec<i64> {
        let mut left = vec![0; self.line_ids.len()];
        let in_surplus = |&at: &usize| {
            let side = if at < self.bank_count as usize { 1 } else { -1 };
            self.open_minor[at].signum() * side == self.difference_minor.signum()
        };
        let mut surplus: Vec<_> = (0..left.len()).filter(in_surplus).collect();
        surplus.sort_by_key(|&at| {
            (Some(self.line_ids[at]) != self.part_line_id, -self.open_minor[at].abs())
        });
        let mut difference = self.difference_minor.abs();
        for at in surplus {
            let share = difference.min(self.open_minor[at].abs());
            left[at] = share * self.open_minor[at].signum();
            difference -= share;
        }
        left
    }

    /// Confirms it as of a day, and returns what it takes from its lines.
    pub fn confirm(&mut self, day: NaiveDate, now: Timestamp) -> Vec<Allocation> {
        self.status = MatchStatus::Confirmed;
        (self.decided_at, self.cleared_on) = (Some(now), Some(day));
        let amounts = self.open_minor.iter().zip(self.left_minor()).map(|(open, left)| open - left);
        let taken = self.line_ids.iter().zip(amounts).map(|(&line, minor)| Allocation {
            line,
            holder: self.id.uuid(),
            minor,
            held_from: day,
            cleared: true,
        });
        taken.collect()
    }

    pub fn require(&self, status: MatchStatus) -> Result<()> {
        if self.status == status {
            return Ok(());
        }
        let message = format!("Match {} is {}, not {status}.", self.id, self.status);
        Err(Error::conflict(message).with("status", self.status))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    fn matched(bank: &[i64], ledger: &[i64]) -> Match {
        let sides = [(Side::Bank, bank), (Side::Ledger, ledger)].into_iter();
        let lines =
            sides.flat_map(|(side, all)| all.iter().map(move |it| Line::example(side, *it)));
        Match::of(&Vec::from_iter(&lines.collect::<Vec<_>>())).unwrap()
    }

    #[test]
    fn a_difference_stays_on_the_line_that_has_too_much() {
        assert_eq!(matched(&[-10_200], &[-10_000]).left_minor(), [-200, 0]);
        assert_eq!(matched(&[9_800], &[4_000, 6_000]).left_minor(), [0, 0, 200]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn what_a_match_takes_balances_and_overdraws_no_line(
            bank in vec(-500_i64..500, 0..5),
            ledger in vec(-500_i64..500, 2..5),
        ) {
            let mut group = matched(&bank, &ledger);
            let taken = group.confirm(group.date, Timestamp::UNIX_EPOCH);
            let taken: Vec<_> = taken.iter().map(|allocation| allocation.minor).collect();
            let (from_bank, from_ledger) = taken.split_at(bank.len());
            prop_assert_eq!(from_bank.iter().sum::<i64>(), from_ledger.iter().sum::<i64>());
            for (taken, open) in taken.iter().zip(&group.open_minor) {
                prop_assert!(taken * open >= 0 && taken.abs() <= open.abs());
            }
            let left: i64 = group.left_minor().iter().map(|left| left.abs()).sum();
            prop_assert_eq!(left, group.difference_minor.abs());
        }
    }
}
