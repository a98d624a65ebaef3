//! The policy gate and the approval workflow, which each service mounts over its own data.
//!
//! A service calls `tenancy.add_approvals` in a migration, implements [`Action`], and serves
//! [`Approvals::server`].

pub mod policy;
mod workflow;

pub use workflow::{Action, Approvals, Approved, Ask, Case, Exception, Subject, void_approvals_of};
