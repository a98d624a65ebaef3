//! The rows of a CSV file.

use std::io::Read;

use domain::Result;

use super::{Record, grid::Visit};
use crate::{Delimiter, input::TextFile, limits, refusal, value::SpelledDate};

pub fn each_record(text: &mut TextFile, delimiter: Delimiter, visit: Visit) -> Result<()> {
    let delimiter = match delimiter {
        Delimiter::Comma => b',',
        Delimiter::Semicolon => b';',
        Delimiter::Tab => b'\t',
        Delimiter::Pipe => b'|',
    };
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.reader()?.take(0));
    let mut record = Record::default();
    loop {
        let line = reader.position().line();
        reader.get_mut().set_limit(limits::ROW_BYTES);
        if !reader.read_record(&mut record.cells).map_err(refusal::unreadable)? {
            return Ok(());
        }
        if reader.get_ref().limit() == 0 {
            let what = format!("Row {line}, which may have a quote that is never closed,");
            return Err(refusal::too_many_bytes(what, limits::ROW_BYTES));
        }
        // The parser passes over empty lines, so count back from where the row ends.
        let end = reader.position().line();
        record.number = line;
        if end > line + 1 {
            let breaks = record.cells.as_slice().matches('\n').count() as u64;
            record.number = (end - 1).saturating_sub(breaks).max(line);
            refuse_swallowed_rows(&record, delimiter.into())?;
        }
        if !visit(&record)? {
            return Ok(());
        }
    }
}

/// A stray quote makes one cell of the rows that follow it.
fn refuse_swallowed_rows(record: &Record, delimiter: char) -> Result<()> {
    let is_row = |line: &str| {
        let cells = line.split(delimiter).map(|cell| cell.trim_matches([' ', '"']));
        let dated = cells.clone().any(|cell| SpelledDate::parse(cell).is_some());
        dated && cells.count() >= record.width().max(3) - 1
    };
    if record.cells.iter().any(|cell| cell.lines().skip(1).any(is_row)) {
        return Err(refusal::invalid(format!(
            "Row {} opens a quote that it does not close, so the rows after it run together.",
            record.number
        )));
    }
    Ok(())
}
