//! The `:61:` statement line and the balance fields.

use chrono::{Datelike, NaiveDate};
use domain::Currency;
use rust_decimal::Decimal;

use crate::{
    Balance, Line,
    refusal::quoted,
    statement::collector::{append, append_reference},
    value::{Figure, year_of_two_digits},
};

/// `YYMMDD[MMDD]` mark `[funds code]` amount, type, reference `[//bank reference]`, and details.
pub fn line(text: &str) -> Result<Line, String> {
    parse_line(text.trim()).ok_or_else(|| format!("{} is not a statement line", quoted(text)))
}

fn parse_line(text: &str) -> Option<Line> {
    let (dates, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let value_date = date(dates.get(..6)?)?;
    let booked = match &dates[6..] {
        "" | "0000" => value_date,
        month_day if month_day.len() == 4 => nearest(month_day, value_date)?,
        full => date(full)?,
    };
    // A reversed credit is money out, and a reversed debit money in.
    let marks =
        [("RC", true), ("RD", false), ("EC", false), ("ED", true), ("C", false), ("D", true)];
    let rest = rest.trim_start();
    let (rest, is_out) =
        marks.iter().find_map(|(mark, out)| Some((rest.strip_prefix(mark)?, *out)))?;
    let rest = rest.strip_prefix(|c: char| c.is_ascii_uppercase()).unwrap_or(rest);
    let (amount, rest) = amount(rest.trim_start())?;
    let (references, details) = rest.split_once('\n').unwrap_or((rest, ""));
    let references = references.get(4..).unwrap_or_default();
    let (own, banks) = references.split_once("//").unwrap_or((references, ""));
    let amount = if is_out { -amount } else { amount };
    let mut line = Line { date: booked, value_date: Some(value_date), amount, ..Line::default() };
    append_reference(&mut line.reference, own);
    append_reference(&mut line.id, banks);
    append(&mut line.description, details);
    Some(line)
}

/// `C240131EUR1234,56`.
pub fn balance(text: &str) -> Option<(Balance, Option<Currency>)> {
    let (mark, rest) = text.trim().split_at_checked(1)?;
    let (day, rest) = rest.split_at_checked(6)?;
    let (code, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic())?);
    let amount = match (mark, amount(rest.trim_start())?.0) {
        ("C", amount) => amount,
        ("D", amount) => -amount,
        _ => return None,
    };
    Some((Balance { amount, date: date(day) }, code.parse().ok()))
}

fn amount(text: &str) -> Option<(Decimal, &str)> {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != ',' && c != '.');
    let (digits, rest) = text.split_at(end.unwrap_or(text.len()));
    let figure = Figure::parse(digits)?;
    Some((if digits.contains(',') { figure.with_comma } else { figure.with_point }?, rest))
}

fn date(digits: &str) -> Option<NaiveDate> {
    let year = year_of_two_digits(digits.get(..2)?.parse().ok()?);
    in_year(year, digits.get(2..).filter(|month_day| month_day.len() == 4)?)
}

/// Banks that count 30 days to every month write 30 February. It is taken as the month's last day.
fn in_year(year: i32, month_day: &str) -> Option<NaiveDate> {
    let month_day: u32 = month_day.parse().ok()?;
    let (month, day) = (month_day / 100, month_day % 100);
    let earliest = if month == 2 && day <= 30 { day.min(28) } else { day };
    (earliest..=day).rev().find_map(|day| NaiveDate::from_ymd_opt(year, month, day))
}

/// An entry date has no year, and may lie across New Year from its value date.
fn nearest(month_day: &str, value_date: NaiveDate) -> Option<NaiveDate> {
    let years = value_date.year() - 1..=value_date.year() + 1;
    years.filter_map(|year| in_year(year, month_day)).min_by_key(|date| (*date - value_date).abs())
}
