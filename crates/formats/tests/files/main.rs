//! Files as banks and people write them. All content here is invented.

mod bank_formats;
mod doubts;
mod exports;
mod limits;
mod market;
mod properties;
mod samples;
mod spare_columns;
mod workbooks;

use std::io::Cursor;

use counterfoil_formats::{Line, Options, Side, Statements, collect_statements};
use domain::{Error, Result};

fn try_read(file: impl AsRef<[u8]>, options: &[(&str, &str)]) -> Result<(Statements, Vec<Line>)> {
    let options = Options::from_pairs(options.iter().copied())?;
    collect_statements(Cursor::new(file.as_ref()), Side::Bank, &options)
}

#[track_caller]
fn read(file: impl AsRef<[u8]>) -> (Statements, Vec<Line>) {
    try_read(file, &[]).unwrap()
}

#[track_caller]
fn refusal(file: impl AsRef<[u8]>) -> Error {
    try_read(file, &[]).map(|(_, lines)| brief(&lines)).unwrap_err()
}

fn brief(lines: &[Line]) -> String {
    let lines = lines.iter().map(|line| format!("{} {}", line.date, line.amount));
    lines.collect::<Vec<_>>().join(", ")
}

fn warns(file: &Statements, words: &str) -> bool {
    file.report.warnings.iter().any(|warning| warning.contains(words))
}
