//! Weighs a group: the logarithm of the odds that its lines belong together, against their having
//! no partners at all. As in Fellegi and Sunter's model, each agreement is worth its rarity.

mod amount;
mod name;
mod offset;
mod reference;

use rustc_hash::FxHashSet;

pub use self::{
    amount::AmountFit,
    name::{NameFit, NameLevel},
    reference::{ReferenceFit, ReferenceLevel},
};
use crate::{
    DifferenceKind, Settings,
    books::{Books, Id, Ids},
    habits::Habits,
};

/// Most lines have a partner.
const PRIOR_BITS: f32 = 4.0;
/// Few of them have several.
const SEVERAL_BITS: f32 = -4.0;
/// The bank names somebody else, and no reference says otherwise.
const STRANGER_BITS: f32 = -5.0;
/// Many amounts are near each other, so a difference needs better than even odds.
const LEAST_BITS_WITH_A_DIFFERENCE: f32 = 2.0;
/// A large group is judged by this many of its lines.
const SAMPLED_LINES: usize = 12;

/// A group worth considering.
#[derive(Clone)]
pub struct Proposal {
    pub ids: Ids,
    pub weighing: Weighing,
}

#[derive(Clone, Copy, Default)]
pub struct Weighing {
    pub score: f32,
    pub amount: AmountFit,
    pub lag_days: i32,
    pub lag_bits: f32,
    pub name: NameFit,
    pub reference: ReferenceFit,
    /// What the lack of any name or reference cost.
    pub bare_bits: f32,
    pub is_batch: bool,
}

impl Weighing {
    /// Something besides amount and date joins the lines.
    pub fn is_supported(&self) -> bool {
        self.name.supports() || self.reference.supports()
    }
}

#[derive(Clone, Copy)]
pub struct Scales<'a> {
    pub books: &'a Books<'a>,
    pub habits: &'a Habits,
    pub settings: &'a Settings,
    pub rejected: &'a FxHashSet<Ids>,
}

impl Scales<'_> {
    /// The group, if it is allowed and likelier than not. `search_bits` is the logarithm of how
    /// many other groups would have served as well, had their totals agreed.
    pub fn propose(&self, mut ids: Ids, search_bits: f32) -> Option<Proposal> {
        ids.sort_unstable();
        if !self.allows(&ids) {
            return None;
        }
        let amount = self.weigh_amount(&ids);
        let is_plausible = match amount.difference {
            Some(DifferenceKind::Unexplained) => false,
            Some(DifferenceKind::PartPayment) => self.is_quoted_throughout(&ids),
            _ => true,
        };
        let mut weighing = is_plausible.then(|| self.weigh_with(&ids, amount))?;
        weighing.score -= search_bits;
        let least = amount.difference.map_or(0.0, |_| LEAST_BITS_WITH_A_DIFFERENCE);
        (weighing.score > least).then_some(Proposal { ids, weighing })
    }

    pub fn propose_pair(&self, one: Id, other: Id) -> Option<Proposal> {
        self.propose(Ids::from_slice(&[one, other]), 0.0)
    }

    /// One currency, within the window, and not rejected.
    pub fn allows(&self, ids: &Ids) -> bool {
        let first = self.books.row(ids[0]);
        let (mut earliest, mut latest) = (first.day, first.day);
        for row in ids[1..].iter().map(|&id| self.books.row(id)) {
            if row.currency != first.currency {
                return false;
            }
            (earliest, latest) = (earliest.min(row.day), latest.max(row.day));
        }
        latest - earliest <= i32::from(self.settings.window_days) && !self.rejected.contains(ids)
    }

    /// `ids` are ascending, and at least two.
    pub fn weigh(&self, ids: &[Id]) -> Weighing {
        self.weigh_with(ids, self.weigh_amount(ids))
    }

    fn weigh_with(&self, ids: &[Id], amount: AmountFit) -> Weighing {
        let (bank, ledger) = self.books.split(ids);
        let mut weighing = match (bank, ledger) {
            ([], _) | (_, []) => return self.weigh_offset(ids, amount),
            (&[bank], &[ledger]) => self.weigh_link(bank, ledger, amount),
            _ => self.weigh_links(bank, ledger, amount),
        };
        if !weighing.is_supported() && weighing.name.level == NameLevel::Unknown {
            weighing.bare_bits = self.habits.agreement.nothing[self.books.names.channel(bank[0])];
        }
        if weighing.name.level == NameLevel::Differs && !weighing.reference.supports() {
            weighing.bare_bits = STRANGER_BITS;
        }
        weighing.score += PRIOR_BITS + amount.bits + weighing.bare_bits;
        Weighing { amount, ..weighing }
    }

    /// The dates and text of one bank line and one ledger line.
    fn weigh_link(&self, bank: Id, ledger: Id, amount: AmountFit) -> Weighing {
        let name = self.weigh_name(bank, ledger);
        let mut shared = self.shared_mark(bank, ledger);
        if amount.is_loose() {
            shared = self.beyond_the_name(shared, name, ledger);
        }
        let reference = match name.level {
            // Nothing less than a shared mark could outweigh that.
            NameLevel::Differs => shared,
            _ => self.weigh_reference(bank, ledger, shared),
        };
        let lag_days = self.books.day(bank) - self.books.day(ledger);
        let lag_bits = self.habits.lags.bits(self.books, bank, ledger);
        // Other things being equal, what was booked first clears first.
        let in_turn = ((lag_days as f32).powi(2) / 1e4).min(0.5);
        let score = name.bits + reference.bits + lag_bits - in_turn;
        Weighing { score, lag_days, lag_bits, name, reference, ..Weighing::default() }
    }

    /// Links each line of the larger side to its best partner. One line's date and reference can
    /// speak for the group, but every line's name must.
    fn weigh_links(&self, bank: &[Id], ledger: &[Id], amount: AmountFit) -> Weighing {
        let by_score = |a: &Weighing, b: &Weighing| a.score.total_cmp(&b.score);
        let (many, few) = if bank.len() > ledger.len() { (bank, ledger) } else { (ledger, bank) };
        let links = sampled(many).filter_map(|one| {
            let link = |other: Id| self.weigh_link(one.min(other), one.max(other), amount);
            sampled(few).map(link).max_by(by_score)
        });
        let links: Vec<Weighing> = links.collect();
        let mean =
            |bits: fn(&Weighing) -> f32| links.iter().map(bits).sum::<f32>() / links.len() as f32;
        let best = |bits: fn(&Weighing) -> f32| {
            links.iter().copied().max_by(|a, b| bits(a).total_cmp(&bits(b))).unwrap_or_default()
        };

        let Weighing { lag_days, lag_bits, .. } = best(|link| link.lag_bits);
        let (reference, mut name) =
            (best(|l| l.reference.bits).reference, best(|l| -l.name.bits).name);
        let all_quoted = links.iter().all(|link| link.reference.supports());
        // A run that pays many parties may be named after any one of them.
        name.bits =
            if all_quoted { mean(|l| l.name.bits.max(-4.0)) } else { mean(|l| l.name.bits) };
        // Each further line that the text vouches for is one less that is left unexplained.
        let vouched = links.iter().map(|link| {
            2.0 * f32::from(u8::from(link.name.supports())) + link.reference.bits.clamp(0.0, 3.0)
        });
        let further = vouched.sum::<f32>() * (1.0 - 1.0 / links.len() as f32);
        let dates = 0.7 * lag_bits + 0.3 * mean(|link| link.lag_bits);
        let score = SEVERAL_BITS + name.bits + reference.bits + dates + further.min(10.0);
        Weighing { score, lag_days, lag_bits, name, reference, ..Weighing::default() }
    }
}

fn sampled(ids: &[Id]) -> impl Iterator<Item = Id> {
    ids.iter().copied().step_by(ids.len().div_ceil(SAMPLED_LINES))
}
