//! The rows of an XLSX sheet.

use std::borrow::Cow;

use calamine::DataRef;
use domain::Result;

use super::{Record, grid::Visit};
use crate::{input::Workbook, limits, refusal};

pub fn each_record(workbook: &mut Workbook, sheet: &str, visit: Visit) -> Result<()> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(refusal::unreadable)?;
    let mut record = Record::default();
    // A shared string is stored once, however many cells show it.
    let mut shown_bytes = 0;
    while let Some(cell) = cells.next_cell().map_err(refusal::unreadable)? {
        let (text, typed) = spell(cell.get_value());
        if text.is_empty() {
            continue;
        }
        let (row, column) = cell.get_position();
        let (row, column) = (u64::from(row) + 1, column as usize);
        if record.number != row {
            if !visit(&record)? {
                return Ok(());
            }
            shown_bytes += record.bytes() as u64;
            record.cells.clear();
            record.typed.clear();
            record.number = row;
        }
        if column < record.width() {
            return Err(refusal::unreadable(format!("the cells of row {row} are out of order")));
        }
        if shown_bytes > limits::WORKBOOK_BYTES {
            return Err(refusal::too_many_bytes("The sheet's text", limits::WORKBOOK_BYTES));
        }
        if (record.bytes() + text.len()) as u64 > limits::ROW_BYTES {
            return Err(refusal::too_many_bytes(format!("Row {row}"), limits::ROW_BYTES));
        }
        while record.width() < column.min(limits::COLUMNS) {
            record.cells.push_field("");
            record.typed.push(false);
        }
        record.cells.push_field(&text);
        record.typed.push(typed);
    }
    visit(&record).map(drop)
}

fn spell<'a>(value: &'a DataRef) -> (Cow<'a, str>, bool) {
    match value {
        DataRef::Empty => ("".into(), false),
        DataRef::SharedString(text) => ((*text).into(), false),
        DataRef::String(text) | DataRef::DurationIso(text) => (text.into(), false),
        DataRef::Bool(value) => (value.to_string().into(), false),
        DataRef::Error(error) => (error.to_string().into(), false),
        DataRef::Int(number) => (number.to_string().into(), true),
        // What a formula leaves of a sum that should be zero.
        DataRef::Float(number) if number.abs() < 1e-10 => ("0".into(), true),
        DataRef::Float(number) => (number.to_string().into(), true),
        DataRef::DateTimeIso(text) => (text.into(), true),
        DataRef::DateTime(moment) => {
            let in_range = (1.0..200_000.0).contains(&moment.as_f64());
            match in_range.then(|| moment.as_datetime()).flatten() {
                Some(moment) => (moment.date().to_string().into(), true),
                None => ("(a time)".into(), false),
            }
        }
    }
}
