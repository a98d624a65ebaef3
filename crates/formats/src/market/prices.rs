//! Daily prices of instruments.

use std::io::{Read, Seek};

use chrono::NaiveDate;
use domain::{Currency, Result};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::{DATES, date_of};
use crate::{
    Options, Report, refusal,
    table::{Field, Holds::*, Kind, Omission, Row, Table, fields},
    value::Unit,
};

fields! { FIELDS:
    DATE = Field::new("date", Date, DATES);
    INSTRUMENT = Field::new("instrument", Text, "symbol, ticker, code, security, ric, isin, wkn");
    VENUE = Field::new("venue", Text, "mic, exchange, market, börse, börsenplatz, bourse");
    CURRENCY = Field::new("currency", Text, "ccy, cur, curr, währung, devise, divisa, moneda, valuta");
    OPEN = Field::new("open", Number, "open price, opening price, opening, px open, o, eröffnung, \
        eröffnungskurs, erster, ouverture, apertura, abertura, otwarcie");
    HIGH = Field::new("high", Number, "high price, day high, px high, h, max, hoch, tageshoch, \
        höchstkurs, plus haut, haut, máximo, máxima, massimo, najwyższy");
    LOW = Field::new("low", Number, "low price, day low, px low, l, min, tief, tagestief, \
        tiefstkurs, plus bas, bas, mínimo, mínima, najniższy");
    CLOSE = Field::new("close", Number, "close price, closing price, closing, close/last, px last, \
        c, schluss, schlusskurs, clôture, cierre, chiusura, fechamento, slotkoers, zamknięcie, last, \
        last price, zuletzt, dernier, último, settle, settlement price, price, kurs, cours, precio, \
        prezzo, preço, koers, nav, value");
    BID = Field::new("bid", Number, "bid price, px bid, geld, geldkurs");
    ASK = Field::new("ask", Number, "ask price, px ask, offer, brief, briefkurs");
    VOLUME = Field::new("volume", Number, "vol, px volume, v, total volume, shares traded, \
        volumen, stücke, wolumen");
}

pub const PRICES: Kind = Kind {
    name: "price table",
    fields: FIELDS,
    required: &[&[DATE], &[CLOSE, BID, ASK]],
    // An adjusted price changes at every later split and dividend.
    foreign_words: &["adj", "ajust", "bereinigt", "prev", "change"],
    guess: None,
};

/// One day's price. It has a close, a bid or an ask; a table's single price is its close.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Price {
    pub row: u64,
    pub date: NaiveDate,
    pub instrument: Option<String>,
    pub venue: Option<String>,
    pub currency: Option<Currency>,
    pub open: Option<Decimal>,
    pub high: Option<Decimal>,
    pub low: Option<Decimal>,
    pub close: Option<Decimal>,
    pub bid: Option<Decimal>,
    pub ask: Option<Decimal>,
    pub volume: Option<Decimal>,
}

/// Streams a table's prices to `visit`. An error can come after some of them.
pub fn read_prices(
    source: impl Read + Seek,
    options: &Options,
    mut visit: impl FnMut(Price) -> Result<()>,
) -> Result<Report> {
    let mut table = Table::open(source, &PRICES, options)?;
    table.shape.settled(&[DATE, OPEN, HIGH, LOW, CLOSE, BID, ASK, VOLUME])?;
    let shape = &table.shape;
    let marked = shape.signs(CLOSE).unit.and_then(|unit| unit.resolve(options.currency));
    let currency =
        shape.currency_in_header(CLOSE, options.currency).or(marked).or(options.currency);
    let mut tally = table.tally();
    table.read(|row, fault| {
        let price = fault.map_or_else(|| price(row, currency), Err);
        tally.count(row.record.number, price)?.map_or(Ok(()), &mut visit)
    })?;
    tally.finish(Some(table.shape.layout()))
}

fn price(row: Row, currency: Option<Currency>) -> Result<Price, Omission> {
    let date = date_of(row, DATE)?;
    let text = |field| Some(row.cell(field)).filter(|text| !text.is_empty()).map(str::to_owned);
    let currency = match row.cell(CURRENCY) {
        "" => currency,
        // London quotes in pence as `GBp`, a hundredth of `GBP`.
        code => Unit::parse(code)
            .filter(|_| !["GBp", "ZAc"].contains(&code))
            .and_then(|unit| unit.resolve(currency))
            .map(Some)
            .ok_or_else(|| format!("{} is not an ISO 4217 currency", refusal::quoted(code)))?,
    };
    let price = Price {
        row: row.record.number,
        date,
        instrument: text(INSTRUMENT),
        venue: text(VENUE),
        currency,
        open: row.number(OPEN)?,
        high: row.number(HIGH)?,
        low: row.number(LOW)?,
        close: row.number(CLOSE)?,
        bid: row.number(BID)?,
        ask: row.number(ASK)?,
        volume: row.number(VOLUME)?,
    };
    match (price.high, price.low) {
        (Some(high), Some(low)) if high < low => {
            Err(format!("its high of {high} is below its low of {low}").into())
        }
        _ if price.close.or(price.bid).or(price.ask).is_none() => {
            Err(Omission::Skipped("it has no price"))
        }
        _ => Ok(price),
    }
}
