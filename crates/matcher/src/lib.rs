//! Lines in, groups with evidence out. No I/O.
//!
//! Read one account's open lines with [`Matcher::new`], then ask for every match, for the best
//! candidates for one line, or for the evidence behind a group that a person made.
//!
//! The stages, in order: `text` reads a line; `books` counts how rare each feature is; then in
//! each of the `rounds`, `propose` finds groups, `weigh` scores them, `choose` picks those that
//! fit together, `confidence` says which are certain, and `habits` learns from them.

mod alias;
mod books;
mod choose;
mod confidence;
mod evidence;
mod group;
mod habits;
mod line;
mod lists;
mod matcher;
mod propose;
mod report;
mod rounds;
mod settings;
mod text;
mod weigh;

pub use alias::{Alias, Verdict};
pub use evidence::{Evidence, NameLink, Rarity, ReferenceLink};
pub use group::{Confidence, Difference, DifferenceKind, Group, Kind, Match, Members, PartPayment};
pub use line::{Line, Side};
pub use matcher::Matcher;
pub use settings::{Settings, Tolerances};
