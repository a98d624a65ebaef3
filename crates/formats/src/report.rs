//! What a reader says about a file, beside the records in it.

use domain::text_enum;
use serde::{Deserialize, Serialize};

use crate::Layout;

text_enum! {
    pub enum Format {
        Camt052 = "camt.052",
        Camt053 = "camt.053",
        Camt054 = "camt.054",
        Mt940 = "mt940",
        Bai2 = "bai2",
        Ofx = "ofx",
        Csv = "csv",
        Xlsx = "xlsx",
    }
}

/// Accounts for every row: `rows_read = accepted + skipped + rejected`.
///
/// A row is a table's non-empty row below the header, or an entry of a bank format. In a table of
/// rates with a column for each currency, it is a cell that holds a rate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub format: Format,
    pub rows_read: u64,
    /// Handed to the caller.
    pub accepted: u64,
    /// Rightly left out: totals, balances, notes and pending items.
    pub skipped: u64,
    /// Meant as records, but unreadable.
    pub rejected: u64,
    /// The first [`crate::limits::LISTED`] skipped rows, and as many rejected ones.
    pub left_out: Vec<LeftOut>,
    pub warnings: Vec<String>,
    /// How a CSV or XLSX file was read.
    pub layout: Option<Layout>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    /// The row of the sheet or the line of the file, counted from 1.
    pub row: u64,
    /// True if the row could not be read, false if it was skipped.
    pub rejected: bool,
    pub reason: String,
}
