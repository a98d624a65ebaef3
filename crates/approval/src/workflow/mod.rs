//! Asking for approval, deciding, and executing what was approved.

mod action;
mod ask;
mod decide;
mod server;
mod state;
mod store;
mod team;
#[cfg(test)]
mod tests;
mod view;

use std::marker::PhantomData;

pub use action::{Action, Approved, Case, Subject};
pub use ask::Ask;
use platform::Db;
pub use state::Exception;
pub use store::void_approvals_of;

/// One service's approvals, of its action type `A`.
pub struct Approvals<A> {
    db: Db,
    public_url: String,
    action: PhantomData<fn() -> A>,
}

impl<A: Action> Approvals<A> {
    pub fn new(db: Db, public_url: &str) -> Self {
        Self { db, public_url: public_url.to_owned(), action: PhantomData }
    }
}

impl<A> Clone for Approvals<A> {
    fn clone(&self) -> Self {
        Self { db: self.db.clone(), public_url: self.public_url.clone(), action: PhantomData }
    }
}
