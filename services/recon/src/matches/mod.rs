//! Matches: proposing, confirming, rejecting and undoing them.

pub mod confirm;
mod model;
mod open_books;
mod propose;
mod reject;
pub mod store;
pub mod unmatch;
mod view;

pub use model::{Confidence, Match};
pub use open_books::OpenBooks;
pub use propose::propose;
pub use reject::reject;
pub use view::list;

/// The most matches in one decision.
const MOST_AT_ONCE: usize = 1_000;
/// The most ids in one audit record, so that a tool can still return it.
pub const IDS_IN_A_RECORD: usize = 200;
