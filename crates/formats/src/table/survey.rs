//! One pass over a whole table, to decide how each column is spelled before any row is read.

use std::fmt;

use domain::Error;

use super::{Holds, Record, date_order::DateEvidence, text_evidence::TextEvidence};
use crate::{
    DecimalMark,
    refusal::{self, quoted},
    value::{Figure, Posting, SpelledDate, Unit},
};

/// A cell that a message can point to.
pub struct Cell {
    pub row: u64,
    pub text: String,
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {} ({})", self.row, quoted(&self.text))
    }
}

pub enum Verdict<T> {
    /// Every reading gives the same values.
    Moot,
    Proven(T),
    /// Nothing in the column decides, though something beside it may.
    Open(Error),
    /// Only an option decides.
    Torn(Error),
}

/// How the non-zero numbers of a column are signed and marked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Signs {
    pub negative: u64,
    pub with_plus: u64,
    pub debits: u64,
    pub credits: u64,
    pub bare: u64,
    pub unit: Option<Unit>,
}

#[derive(Default)]
pub struct NumberEvidence {
    pub signs: Signs,
    /// The first cell that reads only with a point, only with a comma, and differently with each.
    examples: [Option<Cell>; 3],
}

impl NumberEvidence {
    fn see(&mut self, figure: Figure, cell: impl Fn() -> Cell) {
        let signs = &mut self.signs;
        signs.unit = signs.unit.or(figure.unit);
        if figure.with_point.or(figure.with_comma).is_some_and(|value| !value.is_zero()) {
            *match figure.posting {
                Some(Posting::Debit) => &mut signs.debits,
                Some(Posting::Credit) => &mut signs.credits,
                None if figure.is_negative() => &mut signs.negative,
                None if figure.has_plus => &mut signs.with_plus,
                None => &mut signs.bare,
            } += 1;
        }
        let example = match (figure.with_point, figure.with_comma) {
            (_, None) => 0,
            (None, _) => 1,
            _ if figure.is_ambiguous() => 2,
            _ => return,
        };
        self.examples[example].get_or_insert_with(cell);
    }

    pub fn verdict(&self, column: &str) -> Verdict<DecimalMark> {
        let ask = |doubt| refusal::ambiguous(doubt, "decimal", DecimalMark::ALL);
        match &self.examples {
            [Some(point), Some(comma), _] => Verdict::Torn(ask(format!(
                "Column {column} has a decimal point in {point} and a decimal comma in {comma}"
            ))),
            [Some(_), None, _] => Verdict::Proven(DecimalMark::Point),
            [None, Some(_), _] => Verdict::Proven(DecimalMark::Comma),
            [None, None, Some(cell)] => {
                let figure = Figure::parse(&cell.text).unwrap_or_default();
                let [point, comma] = [figure.with_point, figure.with_comma]
                    .map(|v| v.unwrap_or_default().normalize());
                Verdict::Open(ask(format!(
                    "The number in column {column}, {cell}, is ambiguous: it is {point} with a \
                     decimal point and {comma} with a decimal comma"
                )))
            }
            [None, None, None] => Verdict::Moot,
        }
    }
}

#[derive(Default)]
pub struct Survey {
    pub dates: Vec<(usize, DateEvidence)>,
    pub numbers: Vec<(usize, NumberEvidence)>,
    /// The columns that no field has.
    pub spare: Vec<(usize, TextEvidence)>,
}

impl Survey {
    pub fn watch(&mut self, column: usize, holds: Holds) {
        match holds {
            Holds::Date => self.dates.push((column, DateEvidence::default())),
            Holds::Number => self.numbers.push((column, NumberEvidence::default())),
            Holds::Text => {}
        }
    }

    /// Returns whether the row had a date, where the table has any.
    pub fn see(&mut self, record: &Record) -> bool {
        let cell =
            |column| move || Cell { row: record.number, text: record.cell(column).to_owned() };
        let mut dated = self.dates.is_empty();
        for (column, evidence) in &mut self.dates {
            if let Some(date) = SpelledDate::parse_in_date_column(record.cell(*column)) {
                evidence.see(date, record.is_typed(*column), cell(*column));
                dated = true;
            }
        }
        // Totals and notes are often spelled unlike the rows.
        if dated {
            self.spare.iter_mut().for_each(|(column, seen)| seen.see(record.cell(*column)));
            for (column, evidence) in &mut self.numbers {
                if let Some(figure) = record.figure(*column) {
                    evidence.see(figure, cell(*column));
                }
            }
        }
        dated
    }
}
