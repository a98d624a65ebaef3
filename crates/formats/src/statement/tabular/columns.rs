//! Corrects the mapping where a header means different things at different banks.

use domain::Currency;

use super::{dated_rows, fields::*, stated, words};
use crate::{
    Side,
    table::{Row, Shape},
    value::fold,
};

pub fn refine(shape: &mut Shape, side: Side) {
    // `Valuta` is the value date in German and the currency in Swedish.
    if all(shape, VALUE_DATE, |cell| cell.parse::<Currency>().is_ok()) {
        reassign(shape, VALUE_DATE, CURRENCY);
    }
    // `Buchung` may be a text, and `Posted` a yes or no.
    if dated_rows(shape).next().is_none()
        && (shape.mapping.has(TRANSACTION_DATE) || shape.mapping.has(VALUE_DATE))
    {
        drop_unless_chosen(shape, DATE);
    }
    for stand_in in [TRANSACTION_DATE, VALUE_DATE] {
        if !shape.mapping.has(DATE) {
            reassign(shape, stand_in, DATE);
        }
    }
    // A currency that few rows give is that of purchases abroad, not of the amounts.
    let blank = dated_rows(shape).filter(|row| row.cell(CURRENCY).is_empty()).count();
    if blank * 2 > dated_rows(shape).count() {
        drop_unless_chosen(shape, CURRENCY);
    }
    if side == Side::Ledger {
        if !shape.mapping.has(LEDGER_ACCOUNT) && !shape.mapping.is_chosen(ACCOUNT) {
            reassign(shape, ACCOUNT, LEDGER_ACCOUNT);
        }
        drop_unless_chosen(shape, ACCOUNT);
    } else if !is_own_account(shape) {
        drop_unless_chosen(shape, ACCOUNT);
    }
    // `Counterparty` may be the other party's account, with its name in another column.
    let is_iban = |row: Row| stated::looks_like_iban(row.cell(COUNTERPARTY));
    let name = shape.header.cells().position(|header| fold(header) == "name");
    if let Some(name) = name
        && dated_rows(shape).any(is_iban)
        && !shape.mapping.is_chosen(COUNTERPARTY)
    {
        reassign(shape, COUNTERPARTY, COUNTERPARTY_ACCOUNT);
        shape.mapping.suggest(COUNTERPARTY, name);
    }
    // A person's notes beside the bank's text would make the same line differ between two files.
    for column in shape.mapping.columns(DESCRIPTION).to_vec() {
        let is_note =
            ["note", "notes", "comment", "remarks"].contains(&&*fold(shape.header.cell(column)));
        if is_note && shape.mapping.columns(DESCRIPTION).len() > 1 {
            shape.mapping.remove(column);
        }
    }
    // `Details` may be no more than `DEBIT` or `CREDIT`.
    if let [first, _, ..] = *shape.mapping.columns(DESCRIPTION) {
        let says_way = |row: Row| words::is_out(row.record.cell(first), side).is_some();
        if dated_rows(shape).filter(|&row| says_way(row)).count() * 2 > dated_rows(shape).count() {
            shape.mapping.remove(first);
        }
    }
}

/// `IBAN` or `Account number` is as often the other party's.
fn is_own_account(shape: &Shape) -> bool {
    let mapping = &shape.mapping;
    let Some(column) = mapping.column(ACCOUNT) else { return false };
    let has_digits = |count| {
        all(shape, ACCOUNT, |cell| cell.bytes().filter(u8::is_ascii_digit).count() >= count)
    };
    let first = dated_rows(shape).next().map_or("", |row| row.cell(ACCOUNT));
    let is_constant = all(shape, ACCOUNT, |cell| cell == first);
    let texts =
        [COUNTERPARTY, PAYEE, PAYER, DESCRIPTION].into_iter().filter_map(|f| mapping.column(f));
    if mapping.has(COUNTERPARTY_ACCOUNT) || texts.into_iter().all(|text| column < text) {
        has_digits(if is_constant { 4 } else { 6 })
    } else {
        let is_long = dated_rows(shape).nth(2).is_some();
        is_constant && is_long && has_digits(4) && stated::account_in(&shape.titles).is_none()
    }
}

fn all(shape: &Shape, field: usize, test: impl Fn(&str) -> bool) -> bool {
    let mut rows =
        shape.sample_rows().filter(|row| row.record.has_date() && !row.cell(field).is_empty());
    let is_mostly_filled = rows.clone().count() * 10 >= dated_rows(shape).count() * 7;
    is_mostly_filled && rows.clone().next().is_some() && rows.all(|row| test(row.cell(field)))
}

fn reassign(shape: &mut Shape, from: usize, to: usize) {
    if let Some(column) = shape.mapping.column(from) {
        shape.mapping.remove(column);
        shape.mapping.suggest(to, column);
    }
}

fn drop_unless_chosen(shape: &mut Shape, field: usize) {
    if let Some(column) = shape.mapping.column(field).filter(|_| !shape.mapping.is_chosen(field)) {
        shape.mapping.remove(column);
    }
}
