//! Statements, ledger lines and matches.
