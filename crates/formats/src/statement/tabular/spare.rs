//! A column whose header is unknown may still hold the names or references that matching depends
//! on. Its cells tell which. They never decide whether a row is a line, or what its amount is.

use std::cmp::Reverse;

use super::{dated_rows, fields::*, stated::looks_like_iban};
use crate::{
    Line,
    table::{Mapping, Record, Shape, Tally, Writing},
    value::{Figure, fold},
};

/// In the order of [`Line::guessed`].
const TEXTS: [usize; 3] = [COUNTERPARTY, REFERENCE, DESCRIPTION];
/// The starts of words that say that a column holds none of those.
const OTHER_HEADERS: &[&str] = &["categor", "kategor", "typ", "tipo", "addres", "adres", "user"];

/// The column, if any, that is taken as each of [`TEXTS`].
#[derive(Clone, Copy, Default)]
pub struct Adopted([Option<usize>; 3]);

impl Adopted {
    /// Gives each text that has no column the most varied spare one that fits.
    pub fn choose(shape: &Shape, tally: &mut Tally) -> Self {
        let mut adopted = Self::default();
        // The description comes first: it may hold names too, but a counterparty holds nothing else.
        for (slot, &field) in TEXTS.iter().enumerate().rev() {
            let is_named = shape.mapping.has(PAYEE) || shape.mapping.has(PAYER);
            if shape.mapping.has(field)
                || shape.mapping.is_chosen(field)
                || (field == COUNTERPARTY && is_named)
            {
                continue;
            }
            let writing = if field == REFERENCE { Writing::Codes } else { Writing::Words };
            let fitting = shape.spare.iter().filter_map(|(column, seen)| {
                let variety = seen.variety(writing)?;
                let is_free = !adopted.0.contains(&Some(*column)) && may_be_text(shape, *column);
                is_free.then_some((Reverse(variety), *column))
            });
            if let Some((_, column)) = fitting.min() {
                adopted.0[slot] = Some(column);
                let (column, name) = (shape.column_name(column), shape.kind.fields[field].name);
                tally.warn(format!(
                    "By its content, column {column} was read as the {name}. The option \
                     column.{name} overrides that."
                ));
            }
        }
        adopted
    }

    pub fn fill(self, line: &mut Line, record: &Record) {
        let texts = [&mut line.counterparty, &mut line.reference, &mut line.description];
        for (text, column) in texts.into_iter().zip(self.0) {
            text.extend(column.map(|column| record.cell(column)));
        }
        line.guessed = self.0.map(|column| column.is_some());
    }

    /// For the layout, once the rows are read.
    pub fn show_in(self, mapping: &mut Mapping) {
        let taken = TEXTS.into_iter().zip(self.0).filter_map(|(field, at)| Some((field, at?)));
        taken.for_each(|(field, column)| mapping.assign(field, column));
    }
}

fn may_be_text(shape: &Shape, column: usize) -> bool {
    let starts = || OTHER_HEADERS.iter().chain(shape.kind.foreign_words);
    let is_other = |word: &str| starts().any(|start| word.starts_with(start));
    let is_account_or_money =
        |cell: &str| looks_like_iban(cell) || Figure::parse(cell).is_some_and(|f| f.unit.is_some());
    let unfit = dated_rows(shape).filter(|row| is_account_or_money(row.record.cell(column)));
    shape.mapping.field_of(column).is_none()
        && !fold(shape.header.cell(column)).split(' ').any(is_other)
        && unfit.count() * 2 < dated_rows(shape).count()
}
