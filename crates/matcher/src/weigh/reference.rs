//! Whether two lines quote the same document.

use super::{NameFit, Scales};
use crate::{
    ReferenceLink,
    books::Id,
    text::digits::{self, Overlap},
};

/// What a party's number adds to its name.
const PARTY_NUMBER_BITS: f32 = 3.0;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ReferenceLevel {
    /// The lines share a number that hardly any other has.
    Identifies,
    /// They share something less telling.
    Hints,
    /// The bank quotes another ledger line's number.
    Differs,
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Default)]
pub struct ReferenceFit {
    pub level: ReferenceLevel,
    pub link: Option<ReferenceLink>,
    pub bits: f32,
    /// The most lines of one side that carry it.
    pub holders: u32,
}

impl ReferenceFit {
    pub fn supports(&self) -> bool {
        self.bits >= 4.0
    }

    fn hint(link: ReferenceLink, bits: f32) -> Self {
        Self { level: ReferenceLevel::Hints, link: Some(link), bits, holders: 2 }
    }
}

impl Scales<'_> {
    /// A number on most of a party's lines, as its account's is, says what the name has said.
    pub(super) fn beyond_the_name(
        &self,
        shared: ReferenceFit,
        name: NameFit,
        ledger: Id,
    ) -> ReferenceFit {
        let party_lines = self.books.names.lines_of_party(self.books.names.wording(ledger));
        if !name.supports() || shared.holders <= (party_lines / 2).max(3) {
            return shared;
        }
        let bits = (shared.bits - name.bits).max(shared.bits.min(PARTY_NUMBER_BITS));
        ReferenceFit { level: ReferenceLevel::Hints, bits, ..shared }
    }

    /// `shared` is the best mark that the lines share.
    pub(super) fn weigh_reference(
        &self,
        bank: Id,
        ledger: Id,
        shared: ReferenceFit,
    ) -> ReferenceFit {
        let (books, agreement) = (self.books, &self.habits.agreement);
        if shared.level == ReferenceLevel::Identifies || shared.bits >= 9.0 {
            return shared;
        }
        let overlap = digits::overlap(books.line(bank), books.line(ledger));
        // A slip may turn one line's number into another's.
        let quotes_another =
            books.marks.identifiers(bank).any(|mark| books.marks.worth(mark).bits >= 7.0);
        if quotes_another && overlap != Some(Overlap::Transposed) && !shared.supports() {
            let (level, bits) = (ReferenceLevel::Differs, agreement.other_reference);
            return ReferenceFit { level, bits, ..ReferenceFit::default() };
        }
        let near = overlap.map(|overlap| match overlap {
            Overlap::Transposed => {
                ReferenceFit::hint(ReferenceLink::Transposed, agreement.overlap(overlap))
            }
            Overlap::Fragment(_) => {
                ReferenceFit::hint(ReferenceLink::Fragment, agreement.overlap(overlap))
            }
        });
        // Words can be a reference too, as a month or a booking code is.
        let (memo, worth) = (books.names.memo(ledger), |bits: f32| (0.6 * bits - 1.0).min(7.0));
        let words = (worth(memo.bits()) > shared.bits).then(|| {
            let found = memo.found_in(books.names.name(bank));
            ReferenceFit::hint(ReferenceLink::Fragment, worth(found.bits))
        });
        near.into_iter()
            .chain(words)
            .fold(shared, |best, next| if next.bits > best.bits { next } else { best })
    }

    pub(super) fn shared_mark(&self, one: Id, other: Id) -> ReferenceFit {
        self.books.marks.best_shared(one, other).map_or_else(ReferenceFit::default, |worth| {
            let level =
                if worth.identifies { ReferenceLevel::Identifies } else { ReferenceLevel::Hints };
            let link = Some(ReferenceLink::Same);
            ReferenceFit { level, link, bits: worth.bits.max(0.0), holders: worth.holders }
        })
    }

    /// Every line shares an identifier with a line of the other side.
    pub(super) fn is_quoted_throughout(&self, ids: &[Id]) -> bool {
        let books = self.books;
        ids.iter().all(|&id| {
            let mut holders =
                books.marks.identifiers(id).flat_map(|mark| books.marks.holders(mark));
            holders.any(|other| {
                books.side(*other) != books.side(id) && ids.binary_search(other).is_ok()
            })
        })
    }
}
