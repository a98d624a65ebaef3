//! One file's lines, with all their ids in one buffer and all their text in another.

use std::{fs::File, path::Path};

use chrono::NaiveDate;
use domain::{Code, Currency, Error, Money, Result};
use formats::{Options, Report, Side};
use rayon::prelude::*;
use rust_decimal::Decimal;

use super::Lines;

pub struct Book<'a> {
    path: &'a Path,
    ids: String,
    text: String,
    /// In the order of their ids, so that the order of the rows decides nothing.
    entries: Vec<Entry>,
    pub warnings: Vec<String>,
}

struct Entry {
    row: u64,
    date: NaiveDate,
    amount: Decimal,
    currency: Option<Currency>,
    id: Span,
    texts: [Span; 3],
}

type Span = std::ops::Range<usize>;

impl<'a> Book<'a> {
    pub fn read(path: &'a Path, side: Side, options: &Options) -> Result<Self> {
        let unreadable = |cause| Error::new(Code::InvalidFile, format!("cannot be read: {cause}."));
        let file = File::open(path).map_err(|cause| in_file(path, unreadable(cause)))?;
        let (mut ids, mut text, mut entries) = (String::new(), String::new(), Vec::new());
        let read = formats::read_statements(file, side, options, |statement, line| {
            let id = if line.id.is_empty() { line.row.to_string() } else { line.id };
            let id = append(&mut ids, &id);
            let texts = [&line.counterparty, &line.reference, &line.description];
            let texts = texts.map(|field| append(&mut text, field));
            let currency = line.currency.or(statement.currency);
            entries.push(Entry {
                row: line.row,
                date: line.date,
                amount: line.amount,
                currency,
                id,
                texts,
            });
            Ok(())
        });
        let report = read.map_err(|error| in_file(path, error))?.report;
        let mut book = Self { path, ids, text, entries, warnings: warnings(path, report) };
        book.order_by_id();
        Ok(book)
    }

    pub fn currency(&self) -> Option<Currency> {
        self.entries.iter().find_map(|entry| entry.currency)
    }

    /// `currency` is for lines that have none.
    pub fn lines(&self, currency: Currency) -> Result<Lines<'_>> {
        let text = |span: &Span| &self.text[span.clone()];
        let mut lines = Vec::with_capacity(self.entries.len());
        for entry in &self.entries {
            let amount = Money::from_decimal(entry.amount, entry.currency.unwrap_or(currency));
            let in_row = |error| Error::invalid(format!("row {}: {error}", entry.row));
            let amount = amount.map_err(|error| in_file(self.path, in_row(error)))?;
            let [counterparty, reference, description] = entry.texts.each_ref().map(text);
            lines.push(matcher::Line {
                date: entry.date,
                amount,
                counterparty,
                reference,
                description,
            });
        }
        let ids = self.entries.iter().map(|entry| &self.ids[entry.id.clone()]).collect();
        Ok(Lines { lines, ids, unmatched: Vec::new() })
    }

    /// Lines that share an id are told apart as `X`, `X#2` and so on.
    fn order_by_id(&mut self) {
        let (ids, text) = (&self.ids, &self.text);
        let id = |entry: &Entry| &ids[entry.id.clone()];
        self.entries.par_sort_by(|a, b| {
            let key = |entry: &Entry| (entry.id.len(), id(entry));
            let content = |entry: &Entry| {
                (entry.date, entry.amount, entry.texts.clone().map(|span| &text[span]))
            };
            key(a).cmp(&key(b)).then_with(|| content(a).cmp(&content(b)))
        });
        let mut new_ids = String::new();
        for same in self.entries.chunk_by_mut(|a, b| id(a) == id(b)) {
            for (entry, count) in same.iter_mut().zip(1..).skip(1) {
                let span = append(&mut new_ids, &format!("{}#{count}", id(entry)));
                entry.id = ids.len() + span.start..ids.len() + span.end;
            }
        }
        self.ids.push_str(&new_ids);
    }
}

fn append(buffer: &mut String, text: &str) -> Span {
    buffer.push_str(text);
    buffer.len() - text.len()..buffer.len()
}

fn in_file(path: &Path, mut error: Error) -> Error {
    error.message = format!("{}: {}", path.display(), error.message);
    error
}

fn warnings(path: &Path, report: Report) -> Vec<String> {
    let first_rejected = report.left_out.iter().find(|row| row.rejected).map(|first| {
        let (count, row, reason) = (report.rejected, first.row, &first.reason);
        format!("{count} of its rows cannot be read and are left out, first row {row}: {reason}")
    });
    let all = first_rejected.into_iter().chain(report.warnings);
    all.map(|warning| format!("{}: {warning}", path.display())).collect()
}
