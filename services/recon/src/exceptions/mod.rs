//! What is left over: who owns it, who has been called to it, and what might explain it.

mod escalations;
mod flag;
mod investigate;

pub use escalations::{escalate_match, list_escalations, pending_count, resolve, settle};
pub use flag::flag;
pub use investigate::investigate;
