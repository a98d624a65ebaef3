//! Daily prices and exchange rates.

mod prices;
mod rates;

use chrono::NaiveDate;
pub use prices::{PRICES, Price, read_prices};
pub use rates::{FX_RATES, FxRate, read_fx_rates};

use crate::table::{Omission, Row};

const DATES: &str = "trade date, trading date, trading day, price date, rate date, as of, \
    as of date, effective date, observation date, time period, day, datetime, timestamp, time, \
    datum, fecha, data, dato";

/// A row with neither a date nor a number is a note.
fn date_of(row: Row, field: usize) -> Result<NaiveDate, Omission> {
    match row.date(field) {
        Ok(Some(date)) => Ok(date),
        _ if !row.record.has_number() => Err(Omission::Skipped("it is a note")),
        Ok(None) => Err(Omission::Rejected("it has no date".to_owned())),
        Err(reason) => Err(reason.into()),
    }
}
