//! Bank statements and ledgers, whatever format they came in.

mod bai2;
mod camt;
mod collector;
mod mt940;
mod ofx;
mod tabular;

use std::io::{Read, Seek};

use chrono::NaiveDate;
use domain::{Currency, Result, text_enum};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use self::collector::Collector;
pub use self::tabular::{LEDGER, STATEMENT};
use crate::{Format, Options, Report, input::Input, tally::Tally};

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
    /// The sum of the lines in the statement's currency.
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
    /// The part of the amount that is a fee, or that the entry's details do not explain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub charge: Option<Decimal>,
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
    /// Whether the counterparty, the reference and the description are from a column that only its
    /// content told. A shorter file of the same lines may lack those.
    #[serde(skip)]
    pub guessed: [bool; 3],
}

impl Line {
    /// The counterparty, reference and description, as any file of this layout would give them.
    pub fn named_texts(&self) -> [&str; 3] {
        let texts = [&self.counterparty, &self.reference, &self.description];
        std::array::from_fn(|at| if self.guessed[at] { "" } else { texts[at].as_str() })
    }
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
    let (format, mut text) = match Input::open(source, options)? {
        Input::Text(format, text) if format != Format::Csv => (format, text),
        table => return tabular::read(table, side, options, &mut visit),
    };
    let mut out = Collector::new(Tally::new(format), options.currency, &mut visit);
    match format {
        Format::Mt940 => mt940::read(&mut text, &mut out),
        Format::Bai2 => bai2::read(&mut text, &mut out),
        Format::Ofx => ofx::read(&mut text, options, &mut out),
        _ => camt::read(&mut text, &mut out),
    }?;
    out.finish(None)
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
