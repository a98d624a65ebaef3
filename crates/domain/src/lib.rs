//! Ids, money, rights, errors and the clock: the vocabulary that every service shares. No I/O.

mod caller;
mod clock;
mod error;
mod event;
mod id;
pub mod market;
pub mod mask;
mod money;
mod peer;
pub mod recon;
mod rights;
mod text_enum;

pub use caller::{Caller, Channel, Human};
pub use clock::{Clock, Timestamp};
pub use error::{Code, Error, Result};
pub use event::{Actor, Event, EventKind, Record};
pub use id::*;
pub use money::{Currency, Money};
pub use peer::Peer;
pub use rights::{Meter, Role, Scope, Scopes, Tier, Trust};
pub use text_enum::parse_json_string;

/// What the exported macros expand to, so that their users need no dependencies of their own.
#[doc(hidden)]
pub mod __macro_support {
    pub use {schemars, serde, sqlx};
}
