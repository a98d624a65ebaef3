//! The whole system, as its users meet it: a real `dev --split`, with Postgres and NATS.

mod approvals;
mod audit_log;
mod budgets;
mod catalogue;
mod company;
mod dev;
mod harness;
mod imports;
mod inspect;
mod large_organisation;
mod markets;
mod oauth;
mod peers;
mod people;
mod protocol;
mod recon;
mod registry;
