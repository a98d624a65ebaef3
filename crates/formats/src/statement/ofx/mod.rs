//! OFX 1 and 2, and Quicken's QFX: bank and card statements, and an investment account's cash.

mod tags;

use chrono::NaiveDate;
use domain::{Currency, Result};
use rust_decimal::Decimal;

use self::tags::Tag;
use super::{
    Balance, Line, Statement,
    collector::{Collector, append, append_reference},
};
use crate::{
    DecimalMark, Options, Sign,
    input::TextFile,
    refusal::{self, quoted},
    tally::Omission,
    value::{Figure, SpelledDate},
};

pub fn read(text: &mut TextFile, options: &Options, out: &mut Collector) -> Result<()> {
    let out_is_positive = options.sign == Some(Sign::OutPositive);
    let mut reading = Reading { decimal: options.decimal, out_is_positive, ..Reading::default() };
    tags::each_tag(text, |tag| reading.take(tag, out))?;
    if reading.index.is_some() {
        return Err(refusal::invalid("The OFX file is cut short: it ends inside a statement."));
    }
    if let Some(row) = reading.positive_debit.filter(|_| options.sign.is_none()) {
        out.tally.warn(format!(
            "The debit at line {row} has a positive amount, and was read as money in. If this bank \
             writes money out as positive, set the option sign to out-positive."
        ));
    }
    Ok(())
}

#[derive(Default)]
struct Reading {
    decimal: Option<DecimalMark>,
    out_is_positive: bool,
    index: Option<usize>,
    transaction: Option<Transaction>,
    in_ledger_balance: bool,
    closing_date: Option<NaiveDate>,
    positive_debit: Option<u64>,
}

impl Reading {
    fn take(&mut self, tag: &Tag, out: &mut Collector) -> Result<()> {
        let (name, value) = (tag.name.as_str(), tag.value.trim());
        match name {
            "STMTRS" | "CCSTMTRS" | "INVSTMTRS" => {
                self.end_transaction(out)?;
                (self.index, self.closing_date) = (Some(out.open(Statement::default())?), None);
            }
            "/STMTRS" | "/CCSTMTRS" | "/INVSTMTRS" | "/OFX" => {
                self.end_transaction(out)?;
                self.index = None;
            }
            "STMTTRN" | "STMTTRNP" => {
                self.end_transaction(out)?;
                let is_pending = name == "STMTTRNP";
                self.transaction =
                    Some(Transaction { row: tag.line, is_pending, ..Transaction::default() });
            }
            "/STMTTRN" | "/STMTTRNP" | "/BANKTRANLIST" => self.end_transaction(out)?,
            "INVTRAN" => {
                let reason = "it is an investment transaction, not a bank line".to_owned();
                out.omit(tag.line, Omission::Rejected(reason))?;
            }
            "LEDGERBAL" => self.in_ledger_balance = true,
            "/LEDGERBAL" | "AVAILBAL" => self.in_ledger_balance = false,
            _ => match (&mut self.transaction, self.index) {
                (Some(transaction), _) => transaction.take(name, value),
                (None, Some(index)) if !value.is_empty() => {
                    self.statement_value(index, tag, out)?
                }
                _ => {}
            },
        }
        Ok(())
    }

    fn statement_value(&mut self, index: usize, tag: &Tag, out: &mut Collector) -> Result<()> {
        let (statement, value) = (&mut out.statements[index], tag.value.trim());
        match tag.name.as_str() {
            "CURDEF" => statement.currency = value.parse().ok(),
            "ACCTID" if statement.account.is_none() => statement.account = Some(value.to_owned()),
            "DTSTART" => statement.from = date(value),
            "DTEND" => statement.to = date(value),
            "DTASOF" if self.in_ledger_balance => self.closing_date = date(value),
            "BALAMT" if self.in_ledger_balance => {
                let amount = self.amount(value, tag.line)?;
                statement.closing = amount.map(|amount| Balance { amount, date: None });
                if amount.is_none() {
                    let (line, value) = (tag.line, quoted(value));
                    out.tally.warn(format!("The balance at line {line}, {value}, was not read."));
                }
            }
            _ => {}
        }
        statement.closing.iter_mut().for_each(|closing| closing.date = self.closing_date);
        Ok(())
    }

    fn end_transaction(&mut self, out: &mut Collector) -> Result<()> {
        let Some(transaction) = self.transaction.take() else { return Ok(()) };
        let row = transaction.row;
        let Some(index) = self.index else {
            return out.omit(row, "it stands outside any statement".to_owned().into());
        };
        let mut amount = self.amount(&transaction.amount, row)?;
        if self.out_is_positive {
            // Such a bank writes its credits with a minus, or with no sign either.
            amount =
                amount.map(|amount| if transaction.is_credit { amount.abs() } else { -amount });
        }
        if transaction.is_debit && amount > Some(Decimal::ZERO) {
            self.positive_debit.get_or_insert(row);
        }
        out.add(index, row, transaction.line(amount, out.statements[index].currency))
    }

    /// OFX allows either decimal mark and no thousands, but some banks write thousands anyway.
    fn amount(&self, text: &str, line: u64) -> Result<Option<Decimal>> {
        let Some(figure) = Figure::parse(text) else { return Ok(None) };
        match self.decimal {
            _ if !figure.is_ambiguous() => Ok(figure.value(None)),
            None if text.contains(',') => {
                let doubt = format!(
                    "The comma in {} at line {line} could mark decimals or thousands",
                    quoted(text)
                );
                Err(refusal::ambiguous(doubt, "decimal", DecimalMark::ALL))
            }
            mark => Ok(figure.value(mark.or(Some(DecimalMark::Point)))),
        }
    }
}

#[derive(Default)]
struct Transaction {
    row: u64,
    line: Line,
    is_pending: bool,
    is_debit: bool,
    is_credit: bool,
    amount: String,
    posted: String,
    initiated: Option<NaiveDate>,
    /// Under `CURRENCY` the amount is in that currency; under `ORIGCURRENCY` it is converted.
    in_own_currency: bool,
    rate_is_one: bool,
}

impl Transaction {
    fn take(&mut self, name: &str, value: &str) {
        let line = &mut self.line;
        match name {
            "TRNTYPE" => {
                let kind = value.to_ascii_uppercase();
                self.is_debit = kind == "DEBIT";
                self.is_credit = matches!(kind.as_str(), "CREDIT" | "DEP" | "DIRECTDEP" | "DIV");
            }
            "TRNAMT" => self.amount = value.to_owned(),
            "DTPOSTED" => self.posted = value.to_owned(),
            "DTUSER" => self.initiated = date(value),
            "DTAVAIL" => line.value_date = date(value),
            "FITID" => line.id = value.to_owned(),
            "NAME" => line.counterparty = value.to_owned(),
            "MEMO" | "EXTDNAME" => append(&mut line.description, value),
            "CHECKNUM" | "REFNUM" => append_reference(&mut line.reference, value),
            "CURRENCY" | "ORIGCURRENCY" => self.in_own_currency = name == "CURRENCY",
            "CURRATE" => self.rate_is_one = value.parse() == Ok(Decimal::ONE),
            "CURSYM" if self.in_own_currency => line.currency = value.parse().ok(),
            _ => {}
        }
    }

    fn line(self, amount: Option<Decimal>, usual: Option<Currency>) -> Result<Line, Omission> {
        if self.is_pending {
            return Err(Omission::NotBooked);
        }
        let booked = if self.posted.is_empty() { self.initiated } else { date(&self.posted) };
        Ok(Line {
            date: booked.ok_or_else(|| format!("{} is not a date", quoted(&self.posted)))?,
            amount: amount.ok_or_else(|| format!("{} is not an amount", quoted(&self.amount)))?,
            currency: usual.filter(|_| self.rate_is_one).or(self.line.currency),
            ..self.line
        })
    }
}

/// The bank's calendar date, whatever time and zone follow it.
fn date(text: &str) -> Option<NaiveDate> {
    let digits = text.get(..8).filter(|start| start.bytes().all(|byte| byte.is_ascii_digit()));
    SpelledDate::parse(digits.unwrap_or(text))?.value(None)
}
