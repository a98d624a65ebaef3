//! Statements and ledgers in CSV and XLSX. Each account and currency in a table is a statement.

mod amounts;
mod columns;
mod fields;
mod guess;
mod rows;
mod running;
mod settle;
mod source;
mod spare;
mod stated;
mod words;

use domain::{Currency, Result};
use rustc_hash::FxHashMap;

pub use self::fields::{LEDGER, STATEMENT};
use self::{
    amounts::Source,
    fields::*,
    rows::{Content, RowReader},
    running::Running,
    settle::Settling,
    spare::Adopted,
    stated::Stated,
    words::Label,
};
use super::{
    Balance, Side, Statement, Statements,
    collector::{Collector, Visit},
};
use crate::{
    Options,
    input::Input,
    table::{Omission, Row, Shape, Table},
    value::{SpelledDate, Unit},
};

pub fn read(input: Input, side: Side, options: &Options, visit: Visit) -> Result<Statements> {
    let mut table =
        Table::of(input, if side == Side::Bank { &STATEMENT } else { &LEDGER }, options)?;
    columns::refine(&mut table.shape, side);
    let mut tally = table.tally();
    let shape = &mut table.shape;
    let (currency, currency_is_fixed) = usual_currency(shape, options);
    let rule = Settling { shape, side, options, currency, tally: &mut tally }.rule()?;
    if side == Side::Bank
        && shape.mapping.has(LEDGER_ACCOUNT)
        && rule.source.fields().contains(&DEBIT)
    {
        let warning =
            "This looks like a ledger, but was read as a statement, with debits as money out.";
        tally.warn(warning.to_owned());
    }
    if let Source::Directed { column, .. } = rule.source {
        shape.mapping.remove(column);
        shape.mapping.assign(DIRECTION, column);
    }
    let adopted = Adopted::choose(shape, &mut tally);
    let value_dates_are_settled = shape.settled(&[VALUE_DATE]).is_ok();
    let mut reader = RowReader {
        rule,
        currency,
        currency_is_fixed,
        value_dates_are_settled,
        so_far: Default::default(),
        latest_balance: None,
        first_doubtful_balance: None,
    };
    let mut stated = Stated::in_titles(shape, &rule);
    let mut accounts = Accounts {
        account: stated::account_in(&shape.titles).unwrap_or_default(),
        ..Accounts::default()
    };
    let mut out = Collector::new(tally, currency, visit);

    table.read(|row, fault| {
        let number = row.record.number;
        match fault.map_or_else(|| reader.read(row), Err) {
            Ok(Content::Line(mut line)) => {
                adopted.fill(&mut line, row.record);
                let index = accounts.statement(row.cell(ACCOUNT), line.currency, &mut out)?;
                accounts.running[index].add(number, line.date, line.amount, rule.balance(row));
                stated.see_line();
                out.add(index, number, Ok(line))
            }
            Ok(Content::Balance(label, column)) => {
                stated.see(label, column, row, &rule);
                out.omit(number, Omission::Skipped("it is a balance"))
            }
            Err(omission) => out.omit(number, omission),
        }
    })?;
    if accounts.running.is_empty() {
        accounts.statement("", currency, &mut out)?;
    }
    // Which of several accounts a title or a footer speaks of is unknown.
    let stated = if accounts.running.len() == 1 { stated } else { Stated::default() };
    for (index, running) in accounts.running.iter().enumerate() {
        set_balances(index, running, &stated, rule.flipped, &mut out);
    }
    if let Some(row) = reader.first_doubtful_balance
        && out.statements[0].balanced() != Some(true)
    {
        out.tally.warn(format!(
            "Row {row} has a date and an amount, but its text calls it a balance, so it and any \
             like it were skipped."
        ));
    }
    adopted.show_in(&mut table.shape.mapping);
    out.finish(Some(table.shape.layout()))
}

#[derive(Default)]
struct Accounts {
    /// The latest account named. Some files name it on its first row only.
    account: String,
    latest: Option<(usize, Option<Currency>)>,
    known: FxHashMap<(String, Option<Currency>), usize>,
    running: Vec<Running>,
}

impl Accounts {
    fn statement(
        &mut self,
        account: &str,
        currency: Option<Currency>,
        out: &mut Collector,
    ) -> Result<usize> {
        if !account.is_empty() && account != self.account {
            (self.account, self.latest) = (account.to_owned(), None);
        }
        if let Some((index, _)) = self.latest.filter(|(_, latest)| *latest == currency) {
            return Ok(index);
        }
        let index =
            *self.known.entry((self.account.clone(), currency)).or_insert(self.running.len());
        if index == self.running.len() {
            out.open(Statement {
                account: Some(self.account.clone()),
                currency,
                ..Statement::default()
            })?;
            self.running.push(Running::default());
        }
        self.latest = Some((index, currency));
        Ok(index)
    }
}

/// A balance that the file names comes first, then the running balance, then any other.
fn set_balances(
    index: usize,
    running: &Running,
    stated: &Stated,
    flipped: bool,
    out: &mut Collector,
) {
    let derived = running.derive();
    derived.warning.into_iter().for_each(|warning| out.tally.warn(warning));
    let (first, last) = out.booked(index).unzip();
    let [opening, closing] = stated.unlabelled(running.is_newest_first(), first);
    let dated = |amount: Option<_>, date| amount.map(|amount| Balance { amount, date });
    let statement = &mut out.statements[index];
    statement.opening =
        stated.labelled(Label::Opening).or(dated(derived.opening, first)).or(opening);
    statement.closing =
        stated.labelled(Label::Closing).or(dated(derived.closing, last)).or(closing);
    // A row lost from either end leaves the running balance of the others unbroken.
    if out.tally.has_rejected() && statement.balanced() == Some(true) {
        statement.opening = stated.labelled(Label::Opening);
    }
    // A card that writes spending as positive states what is owed.
    if let (Some(opening), Some(closing)) = (&mut statement.opening, &mut statement.closing)
        && flipped
        && !statement.total.is_zero()
        && opening.amount - closing.amount == statement.total
    {
        (opening.amount, closing.amount) = (-opening.amount, -closing.amount);
    }
}

/// The currency of rows that name none, and whether it holds for those that do as well.
fn usual_currency(shape: &Shape, options: &Options) -> (Option<Currency>, bool) {
    let known = stated::currency_in(&shape.titles, options.currency).or(options.currency);
    let amounts = [AMOUNT, NET, DEBIT, CREDIT, MONEY_OUT, MONEY_IN];
    let in_header = amounts.iter().find_map(|&field| shape.currency_in_header(field, known));
    if in_header.is_some() && !shape.mapping.is_chosen(CURRENCY) {
        return (in_header, true);
    }
    let in_column = dated_rows(shape).find_map(|row| Unit::parse(row.cell(CURRENCY)));
    let in_cells = amounts.iter().chain(&[BALANCE]).find_map(|&field| shape.signs(field).unit);
    let unit = in_column.or(in_cells).and_then(|unit| unit.resolve(known));
    (unit.or(shape.currency_in_header(BALANCE, known)).or(known), false)
}

/// Those of the first rows that have a date, in whatever order.
fn dated_rows(shape: &Shape) -> impl Iterator<Item = Row<'_>> {
    shape.sample_rows().filter(|row| SpelledDate::parse_in_date_column(row.cell(DATE)).is_some())
}

fn is_unbooked(row: Row, side: Side) -> bool {
    let columns = row.shape.mapping.columns(STATUS);
    columns.iter().any(|&column| words::is_unbooked(row.record.cell(column), side))
}
