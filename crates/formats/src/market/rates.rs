//! Exchange rates, with a column for each currency or a row for each rate.

use std::io::{Read, Seek};

use chrono::NaiveDate;
use domain::{Currency, Result};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::{DATES, date_of};
use crate::{
    Options, Report,
    refusal::{self, quoted},
    table::{Field, Holds::*, Kind, Omission, Row, Table, fields, is_blank},
};

/// Currencies in the ECB's history that ISO 4217 no longer lists.
const WITHDRAWN: &[&str] =
    &["BGN", "CYP", "EEK", "GRD", "HRK", "LTL", "LVL", "MTL", "ROL", "SIT", "SKK", "TRL"];

fields! { FIELDS:
    DATE = Field::new("date", Date, DATES);
    BASE = Field::new("base", Text, "base currency, base ccy, currency denom, from, from currency, \
        source currency, basiswährung");
    CURRENCY = Field::new("currency", Text, "quote, quote currency, quote ccy, to, to currency, \
        target currency, currency code, ccy, pair, currency pair, symbol, code, währung, devise");
    RATE = Field::new("rate", Number, "exchange rate, fx rate, obs value, mid, mid rate, close, \
        value, kurs, wechselkurs, taux, cours, koers");
    RATES = Field::new("rates", Number, "").or_matching(|header| pair(header).is_some()).repeating();
}

pub const FX_RATES: Kind = Kind {
    name: "rate table",
    fields: FIELDS,
    required: &[&[DATE], &[RATE, RATES]],
    foreign_words: &[],
    guess: None,
};

/// On `date`, one unit of `base` bought `rate` units of `quote`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FxRate {
    pub row: u64,
    pub date: NaiveDate,
    pub base: Currency,
    /// Three capitals, which in a long history may be a withdrawn currency.
    pub quote: String,
    pub rate: Decimal,
}

/// Streams a table's rates to `visit`. An error can come after some of them.
///
/// Where the file names no base, it is the option `currency`, or else the euro.
pub fn read_fx_rates(
    source: impl Read + Seek,
    options: &Options,
    mut visit: impl FnMut(FxRate) -> Result<()>,
) -> Result<Report> {
    let mut table = Table::open(source, &FX_RATES, options)?;
    let (mapping, header) = (&table.shape.mapping, &table.shape.header);
    let is_long = mapping.has(RATE) && mapping.has(CURRENCY);
    if !is_long && !mapping.has(RATES) {
        let doubt = "No column says which currency each rate is for";
        return Err(refusal::ambiguous(doubt, "column.currency", &["its header", "its number"]));
    }
    let field = if is_long { RATE } else { RATES };
    table.shape.settled(&[DATE, field])?;
    let columns: Vec<_> =
        mapping.columns(field).iter().map(|&c| (c, pair(header.cell(c)))).collect();
    let mut tally = table.tally();
    let is_unread =
        |&(column, name): &(usize, &str)| !name.is_empty() && mapping.field_of(column).is_none();
    for (_, name) in header.cells().enumerate().filter(is_unread).filter(|_| !is_long) {
        tally.warn(format!("Column {} is not a currency, and was not read.", quoted(name)));
    }
    let base = options.currency.unwrap_or(Currency::EUR);
    table.read(|row, fault| {
        let number = row.record.number;
        let date = match fault.map_or_else(|| date_of(row, DATE), Err) {
            Ok(date) => date,
            Err(omission) => return tally.count::<()>(number, Err(omission)).map(drop),
        };
        for (column, named) in &columns {
            if is_long || !is_blank(row.record.cell(*column)) {
                let pair = if is_long { pair(row.cell(CURRENCY)) } else { named.clone() };
                let rate = rate(row, date, *column, pair, base);
                tally.count(number, rate)?.map_or(Ok(()), &mut visit)?;
            }
        }
        Ok(())
    })?;
    tally.finish(Some(table.shape.layout()))
}

type Pair = (Option<Currency>, String);

fn rate(
    row: Row,
    date: NaiveDate,
    column: usize,
    pair: Option<Pair>,
    usual_base: Currency,
) -> Result<FxRate, Omission> {
    let rate = row.number_in(column)?.ok_or(Omission::Skipped("it has no rate"))?;
    let not_a_currency = |field| format!("{} is not a currency", quoted(row.cell(field)));
    let (base, quote) = pair.ok_or_else(|| not_a_currency(CURRENCY))?;
    let base = match (base, row.cell(BASE)) {
        (Some(base), _) => base,
        (None, "") => usual_base,
        (None, code) => code.parse().map_err(|_| not_a_currency(BASE))?,
    };
    if rate <= Decimal::ZERO {
        return Err(format!("the rate of {quote}, {rate}, is not above zero").into());
    }
    if base.as_str() == quote {
        if rate == Decimal::ONE {
            return Err(Omission::Skipped("it is the base currency"));
        }
        return Err(format!("{quote} is the base; if another is, set the option currency").into());
    }
    Ok(FxRate { row: row.record.number, date, base, quote, rate })
}

/// Reads `USD`, `EUR/USD` or `EURUSD`.
fn pair(text: &str) -> Option<Pair> {
    let letters = text.replace(['/', '-', '_', ' '], "").to_ascii_uppercase();
    let (base, quote) = letters.split_at_checked(letters.len().checked_sub(3)?)?;
    let base = if base.is_empty() { None } else { Some(base.parse().ok()?) };
    let is_currency = quote.parse::<Currency>().is_ok() || WITHDRAWN.contains(&quote);
    is_currency.then(|| (base, quote.to_owned()))
}
