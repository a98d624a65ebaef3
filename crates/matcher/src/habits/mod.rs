//! What these books usually do, learnt from the matches found so far.

mod agreement;
mod associations;
mod differences;
mod lags;

pub use self::differences::short_paid_rate;
use self::{
    agreement::Agreement, associations::Associations, differences::Differences, lags::Lags,
};
use crate::{books::Books, weigh::Proposal};

pub struct Habits {
    pub agreement: Agreement,
    pub associations: Associations,
    pub differences: Differences,
    pub lags: Lags,
}

/// A match to learn from.
#[derive(Clone, Copy)]
pub struct Example<'a> {
    pub group: &'a Proposal,
    pub is_certain: bool,
}

impl Habits {
    /// With no examples, these are the habits of books in general.
    pub fn learn(books: &Books, examples: &[Example]) -> Self {
        let ((agreement, differences), (associations, lags)) = rayon::join(
            || (Agreement::learn(books, examples), Differences::learn(books, examples)),
            || (Associations::learn(books, examples), Lags::learn(books, examples)),
        );
        Self { agreement, associations, differences, lags }
    }
}
