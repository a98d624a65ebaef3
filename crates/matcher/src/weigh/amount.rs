//! Whether the totals agree, and if not, the likeliest name for the difference.

use super::Scales;
use crate::{
    DifferenceKind::{self, *},
    Side,
    books::{Id, roundness},
    habits::short_paid_rate,
    text::digits::is_transposition,
};

#[derive(Clone, Copy, Default)]
pub struct AmountFit {
    pub bits: f32,
    pub difference: Option<DifferenceKind>,
    /// Other matches have the same fee or rate.
    pub is_usual: bool,
}

impl AmountFit {
    /// The difference could be of any size, so chance often gives one like it.
    pub fn is_loose(self) -> bool {
        matches!(self.difference, Some(Fee | Currency)) && !self.is_usual
    }
}

const UNEXPLAINED: AmountFit =
    AmountFit { bits: -30.0, difference: Some(Unexplained), is_usual: false };

impl Scales<'_> {
    pub(super) fn weigh_amount(&self, ids: &[Id]) -> AmountFit {
        let (bank, ledger) = self.books.split(ids);
        let (paid, booked) = (self.books.total(bank), self.books.total(ledger));
        let amounts = &self.books.amounts;
        if paid == booked {
            let of_line = |id: Id| amounts.surprise_of_line(id, self.books.row(id).minor);
            let bits = match (bank, ledger) {
                (&[id], _) | (_, &[id]) => of_line(id),
                ([], _) | (_, []) => amounts.surprise(self.books.row(ids[0]).minor),
                _ => amounts.surprise(paid as i64),
            };
            return AmountFit { bits, ..AmountFit::default() };
        }
        let fits = i64::try_from(paid).is_ok() && i64::try_from(booked).is_ok();
        if !fits || paid.signum() * booked.signum() != 1 {
            return UNEXPLAINED;
        }
        let found = self.likeliest_difference(paid, booked, ids.len());
        let Some((chance, kind, is_usual)) = found.or_else(|| self.part_payment(ids, paid, booked))
        else {
            return UNEXPLAINED;
        };
        let bits = chance.log2() + amounts.surprise(paid as i64);
        AmountFit { bits, difference: Some(kind), is_usual }
    }

    /// The chance that a true match has just this difference, its name, and whether it is usual.
    fn likeliest_difference(&self, paid: i128, booked: i128, lines: usize) -> Option<Explanation> {
        let (limits, habits) = (self.settings.tolerances, &self.habits.differences);
        let (difference, size) = (paid - booked, (paid - booked).abs());
        let share_of_booked = |basis_points: u32| booked.abs() * i128::from(basis_points) / 10_000;
        // A kind's share of all matches, spread over the values that it can take.
        let one_of = |values: i128, kind| (habits.share(kind) / values as f32, kind, false);
        let mut best: Option<Explanation> = None;
        let mut consider =
            |next: Explanation| best = best.filter(|best| best.0 >= next.0).or(Some(next));

        if size <= limits.rounding_minor.into() {
            return Some(one_of(2 * size.max(4), Rounding));
        }
        // Banks take money: they seldom add it.
        let unlikelihood = if difference < 0 { 1 } else { 8 };
        if size <= limits.fee_minor.into() && size <= booked.abs() / 2 {
            let values = if size % 50 == 0 { 50 } else { 4 * i128::from(limits.fee_minor) };
            consider(one_of(values * unlikelihood, Fee));
            if let Some(share) = habits.share_of_fee(difference) {
                consider((share, Fee, true));
            }
        }
        let most_discount = share_of_booked(limits.discount_basis_points);
        if size <= most_discount + i128::from(most_discount > 0) {
            if let Some(rate) = short_paid_rate(paid, booked, lines) {
                let is_terms = rate > 0 && rate % 50 == 0;
                let kind = if is_terms { Discount } else { Fee };
                consider(one_of(if is_terms { 10 } else { 400 * unlikelihood }, kind));
                if let Some(share) = habits.share_of_rate(rate) {
                    consider((share, kind, true));
                }
            }
            if difference < 0 {
                consider(one_of(4 * most_discount, Fee));
            }
        }
        let most_drift = share_of_booked(limits.currency_basis_points);
        if size <= most_drift {
            consider(one_of(2 * most_drift, Currency));
        }
        if size % 9 == 0
            && is_transposition(paid.to_string().as_bytes(), booked.to_string().as_bytes())
        {
            consider(one_of(10, Transposition));
        }
        best
    }

    fn part_payment(&self, ids: &[Id], paid: i128, booked: i128) -> Option<Explanation> {
        let side = self.books.side(self.partly_used(ids)?);
        let values =
            paid.abs().max(booked.abs()) as f32 / 10_f32.powi(roundness(paid as i64) as i32);
        // To pay more than was booked is rarer than to pay less.
        let share = self.habits.differences.share(PartPayment) / side.pick(16.0, 1.0);
        Some((share / values.max(10.0), PartPayment, false))
    }

    /// The latest line of the larger side that can keep the whole difference open.
    pub fn partly_used(&self, ids: &[Id]) -> Option<Id> {
        let (bank, ledger) = self.books.split(ids);
        let (paid, booked) = (self.books.total(bank), self.books.total(ledger));
        let larger = if paid.abs() > booked.abs() { Side::Bank } else { Side::Ledger };
        let rest = larger.pick(paid - booked, booked - paid);
        let can_keep = |&id: &Id| {
            let minor = i128::from(self.books.row(id).minor);
            minor.signum() == rest.signum() && minor.abs() > rest.abs()
        };
        larger
            .pick(bank, ledger)
            .iter()
            .copied()
            .filter(can_keep)
            .max_by_key(|&id| self.books.day(id))
    }
}

type Explanation = (f32, DifferenceKind, bool);
