//! Budgets and their leases.
