//! Bank statements and ledgers, whatever format they came in.

use std::io::{Read, Seek};

use chrono::NaiveDate;
use domain::{Currency, Result, text_enum};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::{Options, Report};

text_enum! {
    /// Whose record of a bank account a file is. A debit is money out on the bank's statement, and
    /// money in on the ledger.
    pub enum Side {
        Bank = "statement",
        Ledger = "ledger",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Balance {
    pub amount: Decimal,
    pub date: Option<NaiveDate>,
}

/// One account in one currency over one period.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    /// The IBAN or account number, as the file gives it.
    pub account: Option<String>,
    pub currency: Option<Currency>,
    pub id: Option<String>,
    pub sequence: Option<String>,
    pub opening: Option<Balance>,
    pub closing: Option<Balance>,
    /// The period that the file states, or else the first and last booking dates.
    pub from: Option<NaiveDate>,
    pub to: Option<NaiveDate>,
    pub line_count: u64,
    /// The sum of the lines.
    pub total: Decimal,
}

impl Statement {
    /// Closing − opening − lines, if both balances are known.
    pub fn gap(&self) -> Option<Decimal> {
        Some(self.closing?.amount - self.opening?.amount - self.total)
    }

    pub fn balanced(&self) -> Option<bool> {
        self.gap().map(|gap| gap.is_zero())
    }
}

/// One booked movement. Text that the file does not give is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// The index of its statement in the file.
    #[serde(skip)]
    pub statement: usize,
    /// The row of the sheet or the line of the file, counted from 1.
    pub row: u64,
    /// The booking date.
    pub date: NaiveDate,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value_date: Option<NaiveDate>,
    /// Money in is positive.
    pub amount: Decimal,
    /// Its statement's, unless the file gives the line another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub currency: Option<Currency>,
    /// The file's id column or the bank's own reference. Two lines may share one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub id: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub counterparty: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reference: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub ledger_account: String,
}

/// Everything about a file but its lines.
#[derive(Clone, Debug, PartialEq)]
pub struct Statements {
    pub statements: Vec<Statement>,
    pub report: Report,
}

/// Streams a file's lines to `visit`, in the file's order and in bounded memory.
///
/// The statement that comes with a line has its account and currency; its balances, period and
/// totals are final only in the result. Lines of different statements may alternate. An error,
/// from the file or from `visit`, can come after some lines, so keep nothing until this returns.
pub fn read_statements(
    source: impl Read + Seek,
    side: Side,
    options: &Options,
    mut visit: impl FnMut(&Statement, Line) -> Result<()>,
) -> Result<Statements> {
    let _ = (source, side, options, &mut visit);
    Err(domain::Error::internal("not built"))
}

/// [`read_statements`], with the lines gathered in memory.
pub fn collect_statements(
    source: impl Read + Seek,
    side: Side,
    options: &Options,
) -> Result<(Statements, Vec<Line>)> {
    let mut lines = Vec::new();
    let statements = read_statements(source, side, options, |_, line| {
        lines.push(line);
        Ok(())
    })?;
    Ok((statements, lines))
}
