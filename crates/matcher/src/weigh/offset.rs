//! Weighs lines of one side that cancel out.

use super::{AmountFit, NameFit, NameLevel, Scales, Weighing};
use crate::{
    NameLink, Side,
    books::{Id, rarity_bits},
};

/// Few lines are reversed.
const PRIOR_BITS: f32 = -1.0;
const BARE_BITS: f32 = -4.0;

impl Scales<'_> {
    pub(super) fn weigh_offset(&self, ids: &[Id], amount: AmountFit) -> Weighing {
        let (one, other) = (ids[0], ids[ids.len() - 1]);
        let lag_days = (self.books.day(one) - self.books.day(other)).abs();
        // Most reversals come within a week or two.
        let lag_bits = (3.5 - lag_days as f32 / 5.0).max(-1.0 - lag_days as f32 / 30.0);
        let (mut name, reference) =
            (self.weigh_same_party(one, other), self.shared_mark(one, other));
        if reference.supports() {
            name.bits = name.bits.max(-2.0);
        }
        let mut weighing =
            Weighing { amount, lag_days, lag_bits, name, reference, ..Weighing::default() };
        if !weighing.is_supported() {
            weighing.bare_bits = BARE_BITS;
        }
        weighing.score =
            PRIOR_BITS + amount.bits + lag_bits + name.bits + reference.bits + weighing.bare_bits;
        weighing
    }

    fn weigh_same_party(&self, one: Id, other: Id) -> NameFit {
        let names = &self.books.names;
        let agrees =
            |link, bits, lines| NameFit { level: NameLevel::Agrees, link: Some(link), bits, lines };
        if let Some(party) = self.parties_of(one).find(|&a| self.parties_of(other).any(|b| a == b))
        {
            let lines = names.lines_of_party(party);
            return agrees(
                NameLink::Same,
                rarity_bits(lines, self.books.ids(Side::Ledger).len()),
                lines,
            );
        }
        let is_named = |id| match self.books.side(id) {
            Side::Bank => names.named(id).is_clear(),
            Side::Ledger => !self.books.line(id).counterparty.is_empty(),
        };
        let (ours, theirs) = (names.name(one), names.name(other));
        let (there, back) = (ours.found_in(theirs), theirs.found_in(ours));
        let likeness = if there.coverage > back.coverage { there } else { back };
        if likeness.coverage >= 0.8
            || (likeness.coverage >= 0.5 && !(is_named(one) && is_named(other)))
        {
            agrees(NameLink::Similar, (likeness.bits * likeness.coverage).min(7.0), 2)
        } else if is_named(one) && is_named(other) {
            NameFit::unlinked(NameLevel::Differs, -12.0)
        } else {
            NameFit::default()
        }
    }
}
