//! The audit log and its relay to NATS.
