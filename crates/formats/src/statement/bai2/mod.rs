//! BAI2 cash management reports. Each account of each group is a statement.

mod records;

use chrono::NaiveDate;
use domain::{Currency, Result};
use rust_decimal::Decimal;

use self::records::{Fields, Record};
use super::{
    Balance, Line, Statement,
    collector::{Collector, append_reference},
};
use crate::{
    DateFormat,
    input::TextFile,
    refusal::{self, quoted},
    tally::Omission,
    value::{Figure, SpelledDate},
};

pub fn read(text: &mut TextFile, out: &mut Collector) -> Result<()> {
    let mut reading = Reading::default();
    records::each_record(text, |record| reading.take(record, out))?;
    if !reading.has_trailer {
        out.tally.warn("The file has no trailer (record 99), so it may be cut short.".to_owned());
    }
    Ok(())
}

#[derive(Default)]
struct Reading {
    file_id: String,
    as_of: Option<NaiveDate>,
    group_currency: Option<Currency>,
    account: Option<(usize, Currency)>,
    /// What the control totals of the account, the group and the file should be.
    totals: [Decimal; 3],
    has_trailer: bool,
}

impl Reading {
    fn take(&mut self, record: &Record, out: &mut Collector) -> Result<()> {
        let mut fields = record.fields();
        self.has_trailer = record.code == 99;
        match record.code {
            1 => self.file_id = fields.skip(4).take().to_owned(),
            2 => self.group(record, out)?,
            3 => self.account(record, out)?,
            16 => {
                let Some((index, currency)) = self.account else {
                    return out
                        .omit(record.line, "it stands outside any account".to_owned().into());
                };
                let line = self.detail(fields, currency);
                out.add(index, record.line, line)?;
            }
            49 => self.trailer(0, record, out),
            98 => self.trailer(1, record, out),
            99 => self.trailer(2, record, out),
            _ => {}
        }
        Ok(())
    }

    fn group(&mut self, record: &Record, out: &mut Collector) -> Result<()> {
        let mut fields = record.fields();
        let status = fields.skip(2).take();
        let (as_of, line) = (fields.take(), record.line);
        self.as_of = Some(date(as_of).ok_or_else(|| {
            refusal::invalid(format!("The group at line {line} has the date {}.", quoted(as_of)))
        })?);
        self.group_currency = currency(fields.skip(1).take(), line)?;
        self.account = None;
        let meaning = match status {
            "2" => "a deletion of what was sent before",
            "3" => "a correction of what was sent before",
            "4" => "test data",
            _ => return Ok(()),
        };
        out.tally.warn(format!("The bank marks the group at line {line} as {meaning}."));
        Ok(())
    }

    fn account(&mut self, record: &Record, out: &mut Collector) -> Result<()> {
        let mut fields = record.fields();
        let account = Some(fields.take().to_owned());
        let own_currency = currency(fields.take(), record.line)?;
        let currency = own_currency.or(self.group_currency).unwrap_or(Currency::USD);
        let mut statement = Statement {
            account,
            currency: Some(currency),
            id: Some(self.file_id.clone()),
            from: self.as_of,
            to: self.as_of,
            ..Statement::default()
        };
        self.totals[0] = Decimal::ZERO;
        while !fields.is_done() {
            // A balance has no count or funds type, and banks differ in the commas they leave.
            let Some(code) = type_code(fields.take()) else { continue };
            let amount = self.amount(fields.take(), currency);
            let balance = amount.map(|amount| Balance { amount, date: self.as_of });
            match code {
                10 => statement.opening = balance,
                15 => statement.closing = balance,
                0..100 | 900..920 => {}
                _ => drop(funds(fields.skip(1))),
            }
        }
        self.account = Some((out.open(statement)?, currency));
        Ok(())
    }

    fn detail(&mut self, mut fields: Fields, currency: Currency) -> Result<Line, Omission> {
        let (code, text) = (fields.take(), fields.take());
        let amount = self.amount(text, currency);
        let is_out = match type_code(code) {
            Some(100..400 | 720..730 | 920..960) => false,
            Some(400..700 | 760 | 960..1000) => true,
            Some(890) => return Err(Omission::Skipped("it is information, and moves no money")),
            _ => {
                return Err(
                    format!("its type {} is neither a credit nor a debit", quoted(code)).into()
                );
            }
        };
        let amount = amount.ok_or_else(|| format!("{} is not an amount", quoted(text)))?;
        let mut line = Line {
            date: self.as_of.ok_or_else(|| "it stands outside any group".to_owned())?,
            value_date: funds(&mut fields),
            amount: if is_out { -amount.abs() } else { amount },
            ..Line::default()
        };
        append_reference(&mut line.id, fields.take());
        append_reference(&mut line.reference, fields.take());
        line.description = fields.text();
        Ok(line)
    }

    /// Reads minor units, and adds them to the account's control total.
    fn amount(&mut self, text: &str, currency: Currency) -> Option<Decimal> {
        let written = Figure::parse(text).filter(|figure| figure.posting.is_none())?.with_point?;
        let minor_unit = Decimal::new(1, currency.decimals());
        let amount = if text.contains('.') { written } else { written * minor_unit };
        self.totals[0] += amount / minor_unit;
        Some(amount)
    }

    fn trailer(&mut self, level: usize, record: &Record, out: &mut Collector) {
        let found = std::mem::take(&mut self.totals[level]).normalize();
        let text = record.fields().take();
        let stated = Figure::parse(text).and_then(|figure| figure.with_point);
        if stated != Some(found) {
            out.tally.warn(format!(
                "The {} control total at line {} is {}, but the amounts add up to {found}.",
                ["account", "group", "file"][level],
                record.line,
                quoted(text)
            ));
        }
        if let Some(outer) = self.totals.get_mut(level + 1) {
            *outer += stated.unwrap_or(found);
        }
        self.account = None;
    }
}

/// Passes over a funds type and the fields that it brings, and returns its value date.
fn funds(fields: &mut Fields) -> Option<NaiveDate> {
    let (value_date, more) = match fields.take() {
        "V" | "v" => (date(fields.take()), 1),
        "S" | "s" => (None, 3),
        "D" | "d" => (None, fields.take().parse::<usize>().unwrap_or(0).saturating_mul(2)),
        _ => (None, 0),
    };
    fields.skip(more);
    value_date
}

fn type_code(text: &str) -> Option<u16> {
    text.parse().ok().filter(|_| text.len() == 3)
}

fn date(text: &str) -> Option<NaiveDate> {
    let spelled = SpelledDate::parse_in_date_column(text).filter(|_| text.len() >= 6);
    spelled?.value(Some(DateFormat::YearFirst))
}

/// The currency says where the decimal point is, so an unknown one cannot be passed over.
fn currency(code: &str, line: u64) -> Result<Option<Currency>> {
    let unknown =
        |_| refusal::invalid(format!("Line {line} has the unknown currency {}.", quoted(code)));
    Some(code).filter(|code| !code.is_empty()).map(|code| code.parse().map_err(unknown)).transpose()
}
