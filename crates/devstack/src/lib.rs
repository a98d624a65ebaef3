//! Finds or installs Postgres and NATS, and supervises them.
