//! The approval workflow.
