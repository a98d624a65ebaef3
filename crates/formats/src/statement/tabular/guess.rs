//! Tells the columns of a statement from their content, where no header names them.

use domain::Result;
use rust_decimal::Decimal;

use super::{fields::*, running::Chain};
use crate::{
    DecimalMark, refusal,
    table::{Mapping, Record, is_blank},
    value::{Figure, SpelledDate},
};

pub fn guess(sample: &[Record], mapping: &mut Mapping) -> Result<()> {
    let rows: Vec<&Record> =
        sample.iter().filter(|row| row.has_date() && row.has_number()).collect();
    let width = rows.iter().map(|row| row.width()).max().unwrap_or(0);
    let is_free = |&index: &usize| mapping.field_of(index).is_none_or(|field| field == DIRECTION);
    let columns: Vec<Column> =
        (0..width).filter(is_free).map(|index| Column { index, rows: &rows }).collect();

    let (dates, others): (Vec<Column>, _) = columns
        .into_iter()
        .partition(|column| column.mostly(|cell| SpelledDate::parse(cell).is_some()));
    if !mapping.has(TRANSACTION_DATE) && !mapping.has(VALUE_DATE) {
        for (field, column) in [DATE, VALUE_DATE].into_iter().zip(&dates) {
            mapping.suggest(field, column.index);
        }
    }
    let (numbers, texts): (Vec<Column>, _) =
        others.into_iter().partition(|column| column.mostly(|cell| Figure::parse(cell).is_some()));
    if let Some(column) =
        texts.iter().find(|c| c.mostly(|cell| cell.parse::<domain::Currency>().is_ok()))
    {
        mapping.suggest(CURRENCY, column.index);
    }
    let letters = |column: &&Column| {
        column.cells().flat_map(str::chars).filter(|c| c.is_alphabetic()).count()
    };
    if let Some(column) =
        texts.iter().filter(|c| mapping.field_of(c.index).is_none()).max_by_key(letters)
    {
        mapping.suggest(DESCRIPTION, column.index);
    }
    guess_money(numbers, mapping)
}

fn guess_money(mut numbers: Vec<Column>, mapping: &mut Mapping) -> Result<()> {
    // Account and cheque numbers have no decimals, sign or currency, and often leading zeros.
    let is_plain = |cell: &str| cell.bytes().all(|byte| byte.is_ascii_digit());
    if numbers.iter().any(|column| !column.cells().all(is_plain)) {
        let marked: Vec<Column> =
            numbers.iter().copied().filter(|c| !c.cells().all(is_plain)).collect();
        let lone = marked.iter().filter(|column| !column.is_full()).count() == 1;
        numbers.retain(|column| {
            let completes = |other: &Column| !other.is_full() && column.alternates_with(other);
            !column.cells().all(is_plain) || (lone && marked.iter().any(completes))
        });
    }
    numbers.retain(|column| column.values().any(|value| value.is_some_and(|v| !v.is_zero())));
    if numbers.len() > 8 {
        return Ok(());
    }
    if [AMOUNT, DEBIT, CREDIT, MONEY_OUT, MONEY_IN, NET].iter().any(|&field| mapping.has(field)) {
        // The options named the amounts. A wrong balance could only raise a false alarm.
        if let [balance] = numbers[..]
            && balance.is_full()
        {
            mapping.suggest(BALANCE, balance.index);
        }
        return Ok(());
    }
    let pairs = || numbers.iter().flat_map(|one| numbers.iter().map(move |other| (one, other)));
    let mut sources: Vec<(&Column, Option<&Column>)> =
        numbers.iter().filter(|column| column.is_full()).map(|column| (column, None)).collect();
    let split =
        pairs().filter(|(one, other)| one.index != other.index && one.alternates_with(other));
    sources.extend(split.map(|(money_in, money_out)| (money_in, Some(money_out))));

    let proven =
        sources.iter().flat_map(|source| numbers.iter().map(move |balance| (source, balance)));
    let proven = proven.filter(|((one, other), balance)| {
        balance.index != one.index && other.is_none_or(|other| other.index != balance.index)
    });
    let best = proven
        .map(|(&source, balance)| (chain(source, balance), source, balance))
        .filter(|(chain, ..)| chain.holds())
        .max_by_key(|(chain, ..)| chain.hits());
    let signed = |(money_in, money_out): &&(&Column, Option<&Column>)| {
        money_out.is_some_and(|money_out| money_out.is_negative() && !money_in.is_negative())
    };
    let source = match (best, &numbers[..]) {
        (Some((_, source, balance)), _) => {
            mapping.suggest(BALANCE, balance.index);
            source
        }
        (None, []) => return Ok(()),
        (None, [only]) => (only, None),
        // A signed column with nothing after it but an unsigned one: an amount, then its balance.
        (None, [amount, balance])
            if amount.is_full()
                && balance.is_full()
                && amount.has_negative()
                && !balance.has_negative()
                && !amount.alternates_with(balance) =>
        {
            mapping.suggest(BALANCE, balance.index);
            (amount, None)
        }
        (None, _) => *sources.iter().find(signed).ok_or_else(|| undecided(&numbers, &sources))?,
    };
    mapping.remove(source.0.index);
    match source {
        (amount, None) => mapping.suggest(AMOUNT, amount.index),
        (money_in, Some(money_out)) => {
            mapping.suggest(MONEY_IN, money_in.index);
            mapping.suggest(MONEY_OUT, money_out.index);
            let last = money_in.index.max(money_out.index);
            if let Some(balance) = numbers.iter().find(|c| c.index == last + 1 && c.is_full()) {
                mapping.suggest(BALANCE, balance.index);
            }
        }
    }
    Ok(())
}

fn undecided(numbers: &[Column], sources: &[(&Column, Option<&Column>)]) -> domain::Error {
    if let Some((one, Some(other))) = sources.iter().find(|(_, other)| other.is_some()) {
        let (one, other) = (one.index + 1, other.index + 1);
        let doubt = format!(
            "Nothing says which of columns {one} and {other} is money out. Name the other with \
             column.money_in"
        );
        return refusal::ambiguous(doubt, "column.money_out", &[one, other]);
    }
    let columns: Vec<usize> = numbers.iter().map(|column| column.index + 1).collect();
    let doubt =
        "Several columns hold numbers, and no header or running balance says which is the amount";
    refusal::ambiguous(doubt, "column.amount", &columns)
}

fn chain((money_in, money_out): (&Column, Option<&Column>), balance: &Column) -> Chain {
    let mut chain = Chain::default();
    let mut outs = money_out.map(Column::values);
    for (amount, balance) in money_in.values().zip(balance.values()) {
        let out = outs.as_mut().and_then(Iterator::next).flatten().unwrap_or_default();
        chain.add(0, amount.unwrap_or_default() - out.abs(), balance);
    }
    chain
}

#[derive(Clone, Copy)]
struct Column<'a> {
    index: usize,
    rows: &'a [&'a Record],
}

impl Column<'_> {
    fn cells(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().map(|row| row.cell(self.index)).filter(|cell| !is_blank(cell))
    }

    fn mostly(&self, test: impl Fn(&str) -> bool) -> bool {
        self.cells().filter(|cell| test(cell)).count() * 3 > self.cells().count() * 2
    }

    fn is_full(&self) -> bool {
        self.cells().count() * 10 >= self.rows.len() * 9
    }

    fn values(&self) -> impl Iterator<Item = Option<Decimal>> {
        let figures = self.rows.iter().map(|row| row.figure(self.index));
        let has_commas = figures.clone().flatten().any(|figure| figure.with_point.is_none());
        let mark = if has_commas { DecimalMark::Comma } else { DecimalMark::Point };
        figures.map(move |figure| figure?.value(Some(mark)))
    }

    fn has_negative(&self) -> bool {
        self.values().flatten().any(|value| value < Decimal::ZERO)
    }

    fn is_negative(&self) -> bool {
        self.values().flatten().all(|value| value <= Decimal::ZERO)
    }

    /// Whether no row has an amount in both columns, and nearly every row has one.
    fn alternates_with(&self, other: &Self) -> bool {
        let moves = |value: Option<Decimal>| value.is_some_and(|value| !value.is_zero());
        let rows = || self.values().zip(other.values()).map(|(a, b)| (moves(a), moves(b)));
        !rows().any(|(a, b)| a && b)
            && rows().filter(|(a, b)| a | b).count() * 3 > self.rows.len() * 2
    }
}
