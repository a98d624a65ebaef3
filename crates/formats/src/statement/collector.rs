//! Where every format's reader puts its statements and lines.

use chrono::NaiveDate;
use domain::{Currency, Result};
use rust_decimal::Decimal;
use rustc_hash::FxHashMap;

use super::{Line, Statement, Statements};
use crate::{
    Layout, limits, refusal,
    tally::{Omission, Tally},
};

pub type Visit<'a> = &'a mut dyn FnMut(&Statement, Line) -> Result<()>;

pub struct Collector<'a> {
    pub tally: Tally,
    pub statements: Vec<Statement>,
    /// The first and last booking date of each statement.
    booked: Vec<Option<(NaiveDate, NaiveDate)>>,
    default_currency: Option<Currency>,
    visit: Visit<'a>,
}

impl<'a> Collector<'a> {
    pub fn new(tally: Tally, default_currency: Option<Currency>, visit: Visit<'a>) -> Self {
        Self { tally, statements: Vec::new(), booked: Vec::new(), default_currency, visit }
    }

    pub fn open(&mut self, statement: Statement) -> Result<usize> {
        if self.statements.len() == limits::STATEMENTS {
            return Err(refusal::too_large("The number of statements", limits::STATEMENTS));
        }
        self.statements.push(statement);
        self.booked.push(None);
        Ok(self.statements.len() - 1)
    }

    pub fn booked(&self, index: usize) -> Option<(NaiveDate, NaiveDate)> {
        self.booked[index]
    }

    pub fn omit(&mut self, row: u64, omission: Omission) -> Result<()> {
        self.tally.count::<()>(row, Err(omission)).map(drop)
    }

    pub fn add(&mut self, index: usize, row: u64, line: Result<Line, Omission>) -> Result<()> {
        let Some(mut line) = self.tally.count(row, line)? else { return Ok(()) };
        let statement = &mut self.statements[index];
        statement.currency = statement.currency.or(self.default_currency);
        line.currency = line.currency.or(statement.currency);
        line.amount = in_decimals_of(line.currency, line.amount);
        (line.statement, line.row) = (index, row);
        let Line { id, counterparty, reference, description, ledger_account, .. } = &mut line;
        [id, counterparty, reference, description, ledger_account].into_iter().for_each(tidy);
        if statement.line_count == 0 {
            tidy_names(statement);
        }
        statement.line_count += 1;
        match (line.currency, statement.currency) {
            (Some(own), Some(usual)) if own != usual => self.tally.warn(format!(
                "Row {row} is in the currency {own}, but its statement is in {usual}, so its {} is \
                 not in the statement's total.",
                line.amount
            )),
            _ => statement.total += line.amount,
        }
        let (first, last) = self.booked[index].unwrap_or((line.date, line.date));
        self.booked[index] = Some((first.min(line.date), last.max(line.date)));
        (self.visit)(statement, line)
    }

    pub fn finish(mut self, layout: Option<Layout>) -> Result<Statements> {
        if self.statements.is_empty() {
            return Err(refusal::invalid("The file holds no statement."));
        }
        for (statement, booked) in self.statements.iter_mut().zip(&self.booked) {
            tidy_names(statement);
            statement.currency = statement.currency.or(self.default_currency);
            statement.from = statement.from.or(booked.map(|(first, _)| first));
            statement.to = statement.to.or(booked.map(|(_, last)| last));
            let balances = statement.opening.iter_mut().chain(&mut statement.closing);
            for amount in balances.map(|balance| &mut balance.amount).chain([&mut statement.total])
            {
                *amount = in_decimals_of(statement.currency, *amount);
            }
        }
        warn_of_gaps(&self.statements, &mut self.tally);
        Ok(Statements { statements: self.statements, report: self.tally.finish(layout)? })
    }
}

fn warn_of_gaps(statements: &[Statement], tally: &mut Tally) {
    let mut latest = FxHashMap::default();
    for (statement, number) in statements.iter().zip(1..) {
        if let (Some(opening), Some(closing)) = (statement.opening, statement.closing)
            && let Some(gap) = statement.gap().filter(|gap| !gap.is_zero())
        {
            let (opening, closing, total) = (opening.amount, closing.amount, statement.total);
            tally.warn(format!(
                "Statement {number} does not balance: it opens with {opening} and its lines add up \
                 to {total}, but it closes with {closing}, a gap of {gap}."
            ));
        }
        let key = (&statement.account, statement.currency);
        if let Some((earlier, Some(closing))) = latest.insert(key, (number, statement.closing))
            && let Some(opening) = statement.opening
            && opening.amount != closing.amount
            && opening.date >= closing.date
        {
            tally.warn(format!(
                "Statement {number} opens with {}, but statement {earlier} of the same account \
                 closes with {}, a gap of {}.",
                opening.amount,
                closing.amount,
                opening.amount - closing.amount
            ));
        }
    }
}

/// The same value, spelled with the currency's decimals unless it needs more.
fn in_decimals_of(currency: Option<Currency>, mut amount: Decimal) -> Decimal {
    let decimals = currency.map_or(2, Currency::decimals);
    if amount.scale() != decimals || amount.is_zero() {
        amount = amount.normalize();
        amount.rescale(decimals.max(amount.scale()));
    }
    amount
}

fn tidy_names(statement: &mut Statement) {
    for name in [&mut statement.account, &mut statement.id, &mut statement.sequence] {
        name.iter_mut().for_each(tidy);
        name.take_if(|name| name.is_empty());
    }
}

/// Control characters could drive a terminal, and a database refuses NUL.
fn tidy(text: &mut String) {
    let may_hold_control =
        text.bytes().fold(false, |any, b| any | (b < 0x20) | (b == 0x7f) | (b == 0xc2));
    if may_hold_control || text.trim().len() != text.len() {
        *text = text.replace(char::is_control, " ").trim().to_owned();
    }
}

/// Appends a piece of text unless it is empty or already there.
pub fn append(text: &mut String, piece: &str) {
    /// A batch of thousands of payments need not name them all.
    const ENOUGH: usize = 8_000;
    let piece = piece.trim();
    if piece.is_empty() || text.len() > ENOUGH {
        return;
    }
    let is_whole = |(at, _): (usize, &str)| {
        (at == 0 || text[..at].ends_with(' '))
            && text[at + piece.len()..].chars().next().is_none_or(|next| next == ' ')
    };
    if !text.match_indices(piece).any(is_whole) {
        if !text.is_empty() {
            text.push(' ');
        }
        text.push_str(piece);
    }
}

/// Appends a reference unless it is one of the ways to say that there is none.
pub fn append_reference(references: &mut String, reference: &str) {
    let reference = reference.trim();
    let says_none = ["NOTPROVIDED", "NOT PROVIDED", "NONREF", "EREF", "PREF", "MARF", "KREF+"];
    if !says_none.contains(&reference) && !reference.bytes().all(|byte| byte == b'0') {
        append(references, reference);
    }
}
