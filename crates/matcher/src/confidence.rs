//! When a choice is certain.

use crate::{
    DifferenceKind,
    choose::Choice,
    propose::Depth,
    weigh::{NameLevel, ReferenceLevel},
};

/// The least evidence of a certain match.
const CERTAIN_BITS: f32 = 7.0;
/// The least lead that it has over every rival.
const MARGIN_BITS: f32 = 5.0;
/// The least evidence with which a match leaves the books before every kind of rival is looked for.
const EARLY_BITS: f32 = 11.0;

impl Choice {
    pub fn close_rivals(&self) -> usize {
        self.rivals.iter().filter(|(loss, _)| *loss < MARGIN_BITS).count()
    }

    pub fn is_certain(&self) -> bool {
        let weighing = &self.group.weighing;
        let is_identified = weighing.reference.level == ReferenceLevel::Identifies;
        let is_contradicted = match weighing.name.level {
            NameLevel::Denied => true,
            NameLevel::Differs | NameLevel::Nearby => !weighing.reference.supports(),
            _ => {
                weighing.reference.level == ReferenceLevel::Differs
                    && weighing.score < 2.0 * CERTAIN_BITS
            }
        };
        // Amount and date suffice only where the books are seen to offer nothing more.
        let is_bare = !weighing.is_supported()
            && (weighing.bare_bits < -2.0
                || weighing.score < EARLY_BITS
                || weighing.amount.difference.is_some());
        let is_explained = match weighing.amount.difference {
            Some(DifferenceKind::PartPayment) => false,
            // Among so many lines, the true group may not have been looked for.
            Some(_) if self.is_among_vast && weighing.amount.is_loose() => is_identified,
            // Many amounts are within a few percent of each other.
            Some(_) => is_identified || weighing.score >= CERTAIN_BITS + 2.0,
            None => true,
        };
        weighing.score >= CERTAIN_BITS
            && self.close_rivals() == 0
            && is_explained
            && !is_contradicted
            && !is_bare
    }

    pub fn can_settle_early(&self, depth: Depth) -> bool {
        let weighing = &self.group.weighing;
        self.is_certain()
            // The difference may be a line that only a search will find.
            && (depth >= Depth::Groups || !weighing.amount.is_loose())
            && weighing.score >= EARLY_BITS
            && weighing.is_supported()
            && weighing.reference.level != ReferenceLevel::Differs
    }
}
