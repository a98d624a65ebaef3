//! SWIFT MT940, and the interim report MT942, with or without their envelopes.

mod fields;
mod narrative;
mod values;

use std::mem;

use domain::Result;

use self::fields::Field;
use super::{
    Line, Statement,
    collector::{Collector, append},
};
use crate::{input::TextFile, refusal::quoted, tally::Omission};

pub fn read(text: &mut TextFile, out: &mut Collector) -> Result<()> {
    let mut reading = Reading::default();
    fields::each_field(text, |field| reading.take(&field, out))?;
    reading.end_line(out)?;
    reading.end_statement(out);
    Ok(())
}

#[derive(Default)]
struct Reading {
    /// What the fields before the first balance or line have said.
    heading: Statement,
    index: Option<usize>,
    /// A `:61:` that may yet get its `:86:`, its line number, and its supplementary details.
    pending: Option<(u64, Result<Line, String>, String)>,
    /// The `:61:` fields of this statement, and how many its `:90D:` and `:90C:` count.
    entries: u64,
    stated_entries: u64,
}

impl Reading {
    fn take(&mut self, field: &Field, out: &mut Collector) -> Result<()> {
        if let ("86" | "NS", Some((_, Ok(line), _))) = (field.tag, &mut self.pending) {
            narrative::describe(line, &field.text);
            return Ok(());
        }
        self.end_line(out)?;
        let first_line = field.text.lines().next().unwrap_or_default().trim();
        match &field.tag[..2] {
            "20" | "25" | "28" | "34" => {
                self.end_statement(out);
                let (heading, text) = (&mut self.heading, Some(first_line.to_owned()));
                match &field.tag[..2] {
                    "20" => (heading.id, heading.sequence) = (text, None),
                    "25" => (heading.account, heading.currency) = (text, None),
                    "28" => heading.sequence = text,
                    _ => heading.currency = first_line.get(..3).and_then(|code| code.parse().ok()),
                }
            }
            "60" => {
                self.end_statement(out);
                self.balance(field, out)?;
            }
            "62" => self.balance(field, out)?,
            "90" => {
                let count = first_line.split(|c: char| !c.is_ascii_digit()).next();
                self.stated_entries +=
                    count.and_then(|n| n.parse::<u32>().ok()).map_or(0, u64::from);
            }
            "61" => {
                self.statement(out)?;
                self.entries += 1;
                let mut line = values::line(&field.text);
                let details = line.as_mut().map(|line| mem::take(&mut line.description));
                let details = details.unwrap_or_default();
                self.pending = Some((field.line, line, details));
            }
            _ => {}
        }
        Ok(())
    }

    fn balance(&mut self, field: &Field, out: &mut Collector) -> Result<()> {
        let read = values::balance(&field.text);
        self.heading.currency = read.and_then(|(_, currency)| currency).or(self.heading.currency);
        let index = self.statement(out)?;
        let statement = &mut out.statements[index];
        statement.currency = statement.currency.or(self.heading.currency);
        match read {
            Some((balance, _)) if field.tag.starts_with("60") => statement.opening = Some(balance),
            Some((balance, _)) => statement.closing = Some(balance),
            None => {
                let (line, text) = (field.line, quoted(&field.text));
                out.tally.warn(format!("The balance at line {line}, {text}, was not read."));
            }
        }
        Ok(())
    }

    fn statement(&mut self, out: &mut Collector) -> Result<usize> {
        if let Some(index) = self.index {
            return Ok(index);
        }
        let account = self.heading.account.as_deref().map(|text| bare_account(text, &self.heading));
        let index = out.open(Statement { account, ..self.heading.clone() })?;
        Ok(*self.index.insert(index))
    }

    fn end_line(&mut self, out: &mut Collector) -> Result<()> {
        let (Some((row, mut line, details)), Some(index)) = (self.pending.take(), self.index)
        else {
            return Ok(());
        };
        line.iter_mut().for_each(|line| append(&mut line.description, &details));
        out.add(index, row, line.map_err(Omission::Rejected))
    }

    fn end_statement(&mut self, out: &mut Collector) {
        let (stated, found) = (mem::take(&mut self.stated_entries), mem::take(&mut self.entries));
        let Some(index) = self.index.take() else { return };
        let number = index + 1;
        if stated > found {
            out.tally
                .warn(format!("Statement {number} says it has {stated} entries, but has {found}."));
        }
        if let Statement { opening: Some(_), closing: None, .. } = out.statements[index] {
            out.tally.warn(format!(
                "Statement {number} has no closing balance, so it may be cut short."
            ));
        }
    }
}

/// Some banks put the currency after the account. In two countries it is part of the IBAN.
fn bare_account(text: &str, heading: &Statement) -> String {
    let text = text.trim_start_matches('/');
    let bare = heading.currency.and_then(|currency| text.strip_suffix(currency.as_str()));
    let bare = bare.filter(|_| !text.starts_with("MU") && !text.starts_with("SC"));
    bare.unwrap_or(text).trim_end_matches([' ', '/']).to_owned()
}
