//! What every page and API route stands in: its registration, its controls and its shell.

mod body;
mod failure;
mod gate;
mod navigation;
mod notice;
mod openapi;
mod routes;
mod visit;

pub use failure::{Failure, Reply};
pub use routes::Routes;
pub use visit::{Links, Visit};
