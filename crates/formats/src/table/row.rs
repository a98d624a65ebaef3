//! A row, read by field.

use std::borrow::Cow;

use chrono::NaiveDate;
use rust_decimal::Decimal;

use super::{Record, Shape, is_blank};
use crate::{
    refusal::quoted,
    value::{Figure, SpelledDate},
};

/// An error is the reason to reject the row. A cell that is empty or says `N/A` is `None`.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub record: &'a Record,
    pub shape: &'a Shape,
}

impl<'a> Row<'a> {
    pub fn cell(&self, field: usize) -> &'a str {
        self.shape.mapping.column(field).map_or("", |column| self.record.cell(column))
    }

    /// The field's cells, joined if it has several.
    pub fn text(&self, field: usize) -> Cow<'a, str> {
        let columns = self.shape.mapping.columns(field).iter();
        let cells = columns.map(|&column| self.record.cell(column)).filter(|cell| !cell.is_empty());
        cells.fold(Cow::Borrowed(""), |text, cell| match &*text {
            "" => cell.into(),
            same if same == cell => text,
            _ => format!("{text} {cell}").into(),
        })
    }

    pub fn date(&self, field: usize) -> Result<Option<NaiveDate>, String> {
        let Some(column) = self.shape.mapping.column(field) else { return Ok(None) };
        let order = self.shape.dates.of(column);
        let date = SpelledDate::parse_in_date_column(self.record.cell(column));
        self.or_blank(date.and_then(|date| date.value(order)), column, "a date")
    }

    pub fn number(&self, field: usize) -> Result<Option<Decimal>, String> {
        self.shape.mapping.column(field).map_or(Ok(None), |column| self.number_in(column))
    }

    pub fn number_in(&self, column: usize) -> Result<Option<Decimal>, String> {
        let plain = self.figure_in(column)?.filter(|(_, figure)| figure.posting.is_none());
        self.or_blank(plain.map(|(value, _)| value), column, "a number")
    }

    /// A number, and what is written beside it.
    pub(crate) fn figure(&self, field: usize) -> Result<Option<(Decimal, Figure)>, String> {
        self.shape.mapping.column(field).map_or(Ok(None), |column| self.figure_in(column))
    }

    fn figure_in(&self, column: usize) -> Result<Option<(Decimal, Figure)>, String> {
        let mark = self.shape.decimals.of(column);
        let read = self.record.figure(column).and_then(|f| Some((f.value(mark)?, f)));
        self.or_blank(read, column, "a number")
    }

    fn or_blank<T>(
        &self,
        value: Option<T>,
        column: usize,
        what: &str,
    ) -> Result<Option<T>, String> {
        if value.is_some() || is_blank(self.record.cell(column)) {
            return Ok(value);
        }
        let (cell, column) = (quoted(self.record.cell(column)), self.shape.column_name(column));
        Err(format!("{cell} in column {column} is not {what}"))
    }
}
