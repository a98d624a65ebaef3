//! The whole system, as its users meet it: a real `dev --split`, with Postgres and NATS.

mod company;
mod harness;
mod oauth;
mod people;
mod protocol;
