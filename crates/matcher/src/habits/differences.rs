//! The fees and rates by which amounts usually differ.

use rustc_hash::FxHashMap;

use super::Example;
use crate::{DifferenceKind, books::Books};

/// Rates are told apart in steps of this many hundredths of a percent.
const RATE_STEP: i128 = 5;
const PRIOR_EXAMPLES: f32 = 100.0;
const PRIOR_SHARE: f32 = 0.015;
const MOST_USUAL: usize = 4;

#[derive(Default)]
pub struct Differences {
    examples: f32,
    kinds: FxHashMap<DifferenceKind, u32>,
    fees: FxHashMap<i128, u32>,
    rates: FxHashMap<i128, u32>,
}

impl Differences {
    pub fn learn(books: &Books, examples: &[Example]) -> Self {
        let mut seen = Self { examples: examples.len() as f32 + PRIOR_EXAMPLES, ..Self::default() };
        for Example { group, .. } in examples {
            let Some(kind) = group.weighing.amount.difference else { continue };
            *seen.kinds.entry(kind).or_default() += 1;
            if matches!(
                kind,
                DifferenceKind::Fee | DifferenceKind::Discount | DifferenceKind::Currency
            ) {
                let (bank, ledger) = books.split(&group.ids);
                let (paid, booked) = (books.total(bank), books.total(ledger));
                *seen.fees.entry(paid - booked).or_default() += 1;
                if let Some(rate) = short_paid_rate(paid, booked, group.ids.len()) {
                    *seen.rates.entry(rate).or_default() += 1;
                }
            }
        }
        // In large books every small difference recurs, so only one that stands out is a habit.
        for counts in [&mut seen.fees, &mut seen.rates] {
            let at_least = 2 + counts.values().sum::<u32>() / 100;
            counts.retain(|_, count| *count >= at_least);
        }
        seen
    }

    /// The share of matches that have this kind of difference.
    pub fn share(&self, kind: DifferenceKind) -> f32 {
        let seen = self.kinds.get(&kind).copied().unwrap_or(0);
        (seen as f32 + PRIOR_SHARE * PRIOR_EXAMPLES) / self.examples
    }

    /// The share of matches that differ by just this much, if that is a habit.
    pub fn share_of_fee(&self, difference: i128) -> Option<f32> {
        self.fees.get(&difference).map(|&count| (count - 1) as f32 / self.examples)
    }

    pub fn share_of_rate(&self, rate: i128) -> Option<f32> {
        self.rates.get(&rate).map(|&count| (count - 1) as f32 / self.examples)
    }

    pub fn usual_fees(&self) -> Vec<i128> {
        commonest(&self.fees)
    }

    pub fn usual_rates(&self) -> Vec<i128> {
        commonest(&self.rates)
    }
}

fn commonest(counts: &FxHashMap<i128, u32>) -> Vec<i128> {
    let mut values: Vec<i128> = counts.keys().copied().collect();
    values.sort_by_key(|value| (std::cmp::Reverse(counts[value]), *value));
    values.truncate(MOST_USUAL);
    values
}

/// The rate, in hundredths of a percent, that takes `booked` to `paid`, if it is a whole step.
/// Each line may have been rounded on its own.
pub fn short_paid_rate(paid: i128, booked: i128, lines: usize) -> Option<i128> {
    let (short, booked) = (booked.abs() - paid.abs(), booked.abs());
    let step = booked * RATE_STEP;
    let rate = (short.abs() * 10_000 + step / 2).checked_div(step)? * RATE_STEP * short.signum();
    let error = (short * 10_000 - booked * rate).abs();
    (rate != 0 && error <= 5_000 * lines as i128).then_some(rate)
}
