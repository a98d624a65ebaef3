//! Tells a line from the balances, totals and notes around it.

use chrono::NaiveDate;
use domain::Currency;
use rust_decimal::Decimal;

use super::{
    amounts::{Rule, Source},
    fields::*,
    is_unbooked,
    words::{self, Label},
};
use crate::{
    Line,
    refusal::quoted,
    table::{Omission, Row},
    value::{Unit, fold},
};

pub enum Content {
    Line(Line),
    /// A balance, and the column of its label.
    Balance(Label, usize),
}

pub struct RowReader {
    pub rule: Rule,
    /// For rows that name none.
    pub currency: Option<Currency>,
    /// A header such as `Amount (EUR)` overrules a currency column, which is then another amount's.
    pub currency_is_fixed: bool,
    pub value_dates_are_settled: bool,
    pub so_far: SoFar,
    pub latest_balance: Option<Decimal>,
    /// The first row that is taken as a balance though it has all that a line needs.
    pub first_doubtful_balance: Option<u64>,
}

/// The lines so far, whose sum a row of totals repeats.
#[derive(Default)]
pub struct SoFar {
    sum: Decimal,
    count: u64,
    latest_date: Option<NaiveDate>,
}

impl RowReader {
    pub fn read(&mut self, row: Row) -> Result<Content, Omission> {
        let (mut date, amount) = (row.date(DATE), self.rule.amount(row));
        if self.rule.dates_carry_down && amount != Ok(None) && may_share_a_date(row) {
            date = Ok(self.so_far.latest_date);
        }
        let is_sum = |amount: Decimal| self.so_far.count > 1 && amount == self.so_far.sum;
        let is_dated = matches!(date, Ok(Some(_)));
        let moved = amount.as_ref().ok().copied().flatten();
        let label =
            row.record.cells().enumerate().find_map(|(c, cell)| Some((Label::of(cell)?, c)));
        match label {
            // A petrol station is called Total, too.
            Some((Label::Total, _)) if is_dated && moved.is_some_and(|amount| !is_sum(amount)) => {}
            Some(_) if is_dated && self.moves_the_balance(row, moved) => {}
            Some((Label::Total, _)) => return Err(Omission::Skipped("it is a total")),
            Some((label, column))
                if moved.is_some() && is_dated && !is_about_row(row, label, column) => {}
            Some((label, column)) => {
                if is_dated && moved.is_some() && self.so_far.count > 0 {
                    self.first_doubtful_balance.get_or_insert(row.record.number);
                }
                return Ok(Content::Balance(label, column));
            }
            None => {}
        }
        if is_unbooked(row, self.rule.side) {
            return Err(Omission::NotBooked);
        }
        let (date, amount) = match (date, amount) {
            (Ok(Some(date)), Ok(Some(amount))) => (date, amount),
            (Ok(Some(_)), Ok(None)) if self.only_states_balance(row) => {
                return Err(Omission::Skipped("it has a balance and no amount"));
            }
            (Ok(Some(_)), Ok(None)) => return Err("it has no amount".to_owned().into()),
            (Ok(Some(_)), Err(reason)) => return Err(reason.into()),
            (date, _) => return Err(self.undated(row, date.err(), moved.is_some_and(is_sum))),
        };
        let line = self.line(row, date, amount)?;
        let SoFar { sum, count, .. } = self.so_far;
        self.so_far = SoFar { sum: sum + amount, count: count + 1, latest_date: Some(date) };
        self.latest_balance = self.rule.balance(row);
        Ok(Content::Line(line))
    }

    /// A row with a text and a new balance has lost its amount.
    fn only_states_balance(&self, row: Row) -> bool {
        let balance = self.rule.balance(row);
        let is_silent = [DESCRIPTION, COUNTERPARTY, PAYEE, PAYER, REFERENCE, ID]
            .iter()
            .all(|&field| row.text(field).is_empty());
        balance.is_some()
            && (balance == self.latest_balance
                || (is_silent
                    && self.rule.source.fields().iter().all(|&field| row.cell(field).is_empty())))
    }

    /// A row that has an amount and a different running balance is a movement, whatever it says.
    fn moves_the_balance(&self, row: Row, amount: Option<Decimal>) -> bool {
        let is_filled =
            |field| matches!(row.figure(field), Ok(Some((value, _))) if !value.is_zero());
        let sums_both_ways = matches!(self.rule.source,
            Source::Split { money_in, money_out, .. } if is_filled(money_in) && is_filled(money_out));
        matches!((amount, self.rule.balance(row)), (Some(amount), Some(balance))
            if !amount.is_zero() && amount.abs() != balance.abs() && !sums_both_ways)
    }

    fn undated(&self, row: Row, bad_date: Option<String>, is_sum: bool) -> Omission {
        let cell = row.cell(DATE);
        let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).count();
        let has_amount = self.rule.source.fields().iter().any(|&field| digits(row.cell(field)) > 0);
        let is_broken_date = cell.starts_with(|c: char| c.is_ascii_digit()) && digits(cell) >= 4;
        let starts_like_row = row.record.filled().next().is_some_and(|first| {
            first.replace(", ", "").matches([',', ';', '\t']).count() > 1 && digits(first) > 8
        });
        match bad_date {
            Some(_) if words::is_unbooked(cell, self.rule.side) => Omission::NotBooked,
            Some(reason) if is_broken_date => reason.into(),
            _ if is_sum || words::is_row_count(cell) => Omission::Skipped("it is a total"),
            _ if !has_amount && !starts_like_row => {
                Omission::Skipped("it has no date and no amount")
            }
            Some(reason) => reason.into(),
            None => "it has no date".to_owned().into(),
        }
    }

    fn line(&self, row: Row, date: NaiveDate, amount: Decimal) -> Result<Line, Omission> {
        let parties = if amount.is_sign_negative() {
            [COUNTERPARTY, PAYEE, PAYER]
        } else {
            [COUNTERPARTY, PAYER, PAYEE]
        };
        let counterparty =
            parties.into_iter().map(|field| row.cell(field)).find(|name| !name.is_empty());
        Ok(Line {
            date,
            value_date: row
                .date(VALUE_DATE)
                .ok()
                .flatten()
                .filter(|_| self.value_dates_are_settled),
            amount,
            charge: self.rule.charge(row)?,
            currency: self.currency_of(row)?,
            id: row.cell(ID).to_owned(),
            counterparty: counterparty.unwrap_or_default().to_owned(),
            reference: row.text(REFERENCE).into_owned(),
            description: row.text(DESCRIPTION).into_owned(),
            ledger_account: row.cell(LEDGER_ACCOUNT).to_owned(),
            ..Line::default()
        })
    }

    fn currency_of(&self, row: Row) -> Result<Option<Currency>, String> {
        let unit = match row.cell(CURRENCY) {
            _ if self.currency_is_fixed => None,
            code if self.currency.is_some_and(|usual| usual.as_str() == code) => None,
            "" => {
                let marked = self
                    .rule
                    .source
                    .fields()
                    .into_iter()
                    .filter(|&f| row.shape.signs(f).unit.is_some());
                marked.into_iter().find_map(|field| row.figure(field).ok()??.1.unit)
            }
            code => Some(
                Unit::parse(code)
                    .ok_or_else(|| format!("{} is not an ISO 4217 currency", quoted(code)))?,
            ),
        };
        Ok(unit.map_or(self.currency, |unit| unit.resolve(self.currency)))
    }
}

/// A row with no date that describes something, and is no balance or total.
pub fn may_share_a_date(row: Row) -> bool {
    row.cell(DATE).is_empty()
        && [DESCRIPTION, COUNTERPARTY, PAYEE, PAYER].iter().any(|&f| !row.text(f).is_empty())
        && row.record.cells().all(|cell| Label::of(cell).is_none())
}

/// Whether a label is all that a row with a date and an amount says. `Balance` as the memo of a
/// payment to someone is not, and `New Balance` sells shoes.
fn is_about_row(row: Row, label: Label, column: usize) -> bool {
    let text = row.record.cell(column);
    let is_silent = |field| row.text(field).is_empty() || row.text(field) == text;
    let says_no_more = [COUNTERPARTY, PAYEE, PAYER, DESCRIPTION].into_iter().all(is_silent);
    let is_numbered = !row.cell(ID).is_empty() || !is_silent(REFERENCE);
    says_no_more
        && (label == Label::Opening || !(is_numbered || fold(text).starts_with("new balance")))
}
