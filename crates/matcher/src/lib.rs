//! Lines in, groups with evidence out. No I/O.
//!
//! Read one account's open lines with [`Matcher::new`], then ask for every match, for the best
//! candidates for one line, or for the evidence behind a group that a person made.

mod alias;
mod evidence;
mod group;
mod line;
mod matcher;
mod settings;

pub use alias::{Alias, Verdict};
pub use evidence::{Evidence, NameLink, Rarity, ReferenceLink};
pub use group::{Confidence, Difference, DifferenceKind, Group, Kind, Match, Members, PartPayment};
pub use line::{Line, Side};
pub use matcher::Matcher;
pub use settings::{Settings, Tolerances};
