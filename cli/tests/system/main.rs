//! The whole system, as its users meet it: a real `dev --split`, with Postgres and NATS.

mod approvals;
mod company;
mod harness;
mod inspect;
mod oauth;
mod people;
mod recon;
mod protocol;
