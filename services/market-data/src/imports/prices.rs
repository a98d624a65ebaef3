use std::collections::HashMap;

use domain::{Currency, Error, Result, market};
use formats::{Price, Report};
use import::{Job, Tally};
use platform::{Tx, column};

use super::series::BARS;

pub async fn load(tx: &mut Tx, job: &Job, tally: &mut Tally) -> Result<Report> {
    let mut instruments = Instruments::load(tx, job).await?;
    let options = job.options.clone();
    let mut reading = job.read(move |file, sink| {
        formats::read_prices(file, &options, |price| sink.push(price, 0))
    })?;
    BARS.open_incoming(tx).await?;
    let mut staged = 0;
    while let Some(prices) = reading.next_batch().await {
        let mut bars = Vec::with_capacity(prices.len());
        for price in prices {
            let symbol = instruments.of(&price)?;
            let Some(close) = price.close else {
                tally.reject(price.row, "it has no closing or last price");
                continue;
            };
            tally.sample(["Instrument", "Date", "Close"], || {
                [symbol.clone(), price.date.to_string(), close.to_string()]
            });
            bars.push((symbol, price));
        }
        let insert = sqlx::query(
            "insert into incoming select * from unnest($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        )
        .bind(column(&bars, |(_, price)| price.row.cast_signed()))
        .bind(column(&bars, |(symbol, _)| symbol.as_str()))
        .bind(column(&bars, |(_, price)| price.date));
        let figures = |p: &Price| [p.open, p.high, p.low, p.close, p.bid, p.ask, p.volume];
        let insert = (0..7)
            .fold(insert, |insert, n| insert.bind(column(&bars, |(_, price)| figures(price)[n])));
        staged += insert.persistent(false).execute(&mut **tx).await?.rows_affected();
    }
    let report = reading.finish().await?;
    instruments.save(tx).await?;
    BARS.merge(tx, job, tally, staged).await?;
    Ok(report)
}

/// The tenant's instruments, and what the import says where the file is silent.
struct Instruments {
    known: HashMap<String, (String, Currency)>,
    new: Vec<String>,
    symbol: Option<String>,
    venue: Option<String>,
    currency: Option<Currency>,
}

impl Instruments {
    async fn load(tx: &mut Tx, job: &Job) -> Result<Self> {
        let rows: Vec<(String, String, Currency)> =
            sqlx::query_as("select symbol, venue, currency from instruments")
                .fetch_all(&mut **tx)
                .await?;
        Ok(Self {
            known: rows
                .into_iter()
                .map(|(symbol, venue, currency)| (symbol, (venue, currency)))
                .collect(),
            new: Vec::new(),
            symbol: job.settings.instrument.as_deref().map(market::symbol).transpose()?,
            venue: job.settings.venue.as_deref().map(market::venue).transpose()?,
            currency: job.options.currency,
        })
    }

    /// The row's symbol. Its venue decides who may see it, so a file can never move it to another.
    fn of(&mut self, price: &Price) -> Result<String> {
        let at_row = |message: String| Error::invalid(format!("Row {}: {message}.", price.row));
        let read = |cell: &Option<String>, check: fn(&str) -> Result<String>| {
            cell.as_deref().map(check).transpose().map_err(|error| at_row(error.message))
        };
        let lacks = |option: &str| {
            at_row(format!("there is no {option}; give the option `{option}`"))
                .with("option", option)
        };
        let symbol = match (read(&price.instrument, market::symbol)?, &self.symbol) {
            (Some(named), Some(given)) if named != *given => {
                return Err(at_row(format!("the instrument is {named}, not {given}")));
            }
            (named, given) => named.or(given.clone()).ok_or_else(|| lacks("instrument"))?,
        };
        let venue = read(&price.venue, market::venue)?.or(self.venue.clone());
        let currency = price.currency.or(self.currency);
        match self.known.get(&symbol) {
            Some((on, in_currency))
                if venue.as_ref().is_some_and(|v| v != on)
                    || currency.is_some_and(|c| c != *in_currency) =>
            {
                return Err(at_row(format!(
                    "{symbol} already trades on {on} in {in_currency}; another listing needs a symbol of its own"
                )));
            }
            Some(_) => {}
            None => {
                let listing = (
                    venue.ok_or_else(|| lacks("venue"))?,
                    currency.ok_or_else(|| lacks("currency"))?,
                );
                self.known.insert(symbol.clone(), listing);
                self.new.push(symbol.clone());
            }
        }
        Ok(symbol)
    }

    async fn save(&self, tx: &mut Tx) -> Result<()> {
        sqlx::query(
            "insert into instruments (symbol, venue, currency) select * from unnest($1, $2, $3)",
        )
        .bind(&self.new)
        .bind(column(&self.new, |symbol| self.known[symbol].0.as_str()))
        .bind(column(&self.new, |symbol| self.known[symbol].1))
        .execute(&mut **tx)
        .await?;
        Ok(())
    }
}
