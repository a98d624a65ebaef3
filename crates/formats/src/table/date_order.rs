//! Decides the order of a column's dates from all of its cells.

use chrono::NaiveDate;
use domain::Error;

use super::survey::{Cell, Verdict};
use crate::{DateFormat, refusal, value::SpelledDate};

#[derive(Default)]
pub struct DateEvidence {
    cells: u64,
    readings: [Reading; 3],
    /// The first cell that is a date only with the day first, and only with the month first.
    proofs: [Option<Cell>; 2],
    /// The first cell that is a different date with the day first and with the month first.
    two_ways: Option<Cell>,
    first: Option<Cell>,
    separators: Vec<Option<char>>,
    /// Dates that a spreadsheet converted itself, and those of them that have a day over 12.
    converted: (u64, u64),
}

#[derive(Clone, Copy, Default)]
struct Reading {
    fits: u64,
    range: Option<(NaiveDate, NaiveDate)>,
}

impl Reading {
    fn span(&self) -> Option<i64> {
        self.range.map(|(first, last)| (last - first).num_days())
    }
}

impl DateEvidence {
    pub fn see(&mut self, date: SpelledDate, typed: bool, cell: impl Fn() -> Cell) {
        let (readings, separator) = match date {
            SpelledDate::Numeric { readings, separator } => (readings, separator),
            SpelledDate::Sure(date) => {
                self.converted.0 += u64::from(typed);
                self.converted.1 += u64::from(typed && chrono::Datelike::day(&date) > 12);
                return;
            }
        };
        self.cells += 1;
        self.first.get_or_insert_with(&cell);
        if !self.separators.contains(&separator) {
            self.separators.push(separator);
        }
        for (reading, date) in self.readings.iter_mut().zip(readings) {
            if let Some(date) = date {
                let (first, last) = reading.range.unwrap_or((date, date));
                *reading = Reading {
                    fits: reading.fits + 1,
                    range: Some((first.min(date), last.max(date))),
                };
            }
        }
        let example = match readings {
            [Some(_), None, _] => &mut self.proofs[0],
            [None, Some(_), _] => &mut self.proofs[1],
            [one, other, _] if one != other => &mut self.two_ways,
            _ => return,
        };
        example.get_or_insert_with(cell);
    }

    pub fn verdict(&self, column: &str) -> Verdict<DateFormat> {
        use DateFormat::{DayFirst, MonthFirst, YearFirst};
        let Some(first) = &self.first else { return Verdict::Moot };
        if self.year_may_be_first() {
            let fits = |order: &DateFormat| self.readings[*order as usize].fits == self.cells;
            let orders: Vec<DateFormat> = DateFormat::ALL.iter().copied().filter(fits).collect();
            return match orders[..] {
                [YearFirst] if self.separators == [None] => Verdict::Proven(YearFirst),
                [YearFirst] => Verdict::Torn(doubt(first, column, DateFormat::ALL)),
                _ => Verdict::Torn(doubt(first, column, &orders)),
            };
        }
        match (&self.proofs, &self.two_ways) {
            ([Some(day_first), Some(month_first)], _) => Verdict::Torn(refusal::ambiguous(
                format!(
                    "Column {column} has the day first in {day_first} and the month first in {month_first}"
                ),
                "date_format",
                &[DayFirst, MonthFirst],
            )),
            ([Some(text), _] | [_, Some(text)], None) if matches!(self.converted, (2.., 0)) => {
                Verdict::Torn(refusal::ambiguous(
                    format!(
                        "In column {column}, a spreadsheet converted only the dates with a day up to \
                         12 and left {text} as text, so it has probably swapped their day and month. \
                         Load the original file, or check those dates"
                    ),
                    "date_format",
                    &[if self.proofs[0].is_some() { DayFirst } else { MonthFirst }],
                ))
            }
            ([Some(_), None], _) => Verdict::Proven(DayFirst),
            ([None, Some(_)], _) => Verdict::Proven(MonthFirst),
            // Nobody who writes the month first uses points.
            _ if self.separators == [Some('.')] => Verdict::Proven(DayFirst),
            (_, Some(cell)) => Verdict::Open(doubt(cell, column, &[DayFirst, MonthFirst])),
            (_, None) => Verdict::Moot,
        }
    }

    /// `24/01/05` is read with the year last, as is usual, unless the year first packs the dates
    /// closer together. Six bare digits have no usual order.
    fn year_may_be_first(&self) -> bool {
        let [day_first, month_first, year_first] = self.readings;
        let most = day_first.fits.max(month_first.fits);
        let rivals = [day_first, month_first].into_iter().filter(|reading| reading.fits == most);
        let closest = rivals.filter_map(|reading| reading.span()).min();
        year_first.fits == self.cells
            && (self.separators == [None] || closest.is_none() || year_first.span() < closest)
    }
}

fn doubt(cell: &Cell, column: &str, orders: &[DateFormat]) -> Error {
    let spelled = SpelledDate::parse_in_date_column(&cell.text);
    let reading = |order: &DateFormat| Some(format!("{} ({order})", spelled?.value(Some(*order))?));
    let readings = orders.iter().filter_map(reading).collect::<Vec<_>>().join(" or ");
    let doubt =
        format!("The date in column {column}, {cell}, is ambiguous: it could be {readings}");
    refusal::ambiguous(doubt, "date_format", orders)
}
