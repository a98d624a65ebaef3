//! Adjusting entries: what the ledger lacks, from proposal to its return in a later import.

mod entry;
mod export;
mod list;
pub mod propose;
pub mod returns;
pub mod reverse;

pub use entry::{Adjustment, AdjustmentId};
pub use export::{export, journal_file};
pub use list::list;
