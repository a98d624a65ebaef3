use std::collections::BTreeMap;

use chrono::NaiveDate;
use domain::{Error, Result, Scope, Tier, Trust};
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    call::Admitted,
    registry::{Effect, Spec, Tool},
};

const EURO: &str = "EUR";
const CROSS_RATE_DIGITS: u32 = 10;

pub struct GetFxRates;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// The day to convert at, as YYYY-MM-DD. Nothing later is returned.
    as_of: NaiveDate,
    /// The currency to quote against. EUR by default.
    #[schemars(pattern(r"^[A-Za-z]{3}$"))]
    base: Option<String>,
    /// ISO 4217 codes. All by default.
    #[schemars(length(min = 1, max = 200), inner(pattern(r"^[A-Za-z]{3}$")))]
    currencies: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Reply {
    as_of: NaiveDate,
    /// The day that the rates were published. Absent if none had been by as_of.
    date: Option<String>,
    base: String,
    rows: Vec<Row>,
    /// Currencies asked for that have no rate on that day.
    missing: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Row {
    currency: String,
    /// Units of this currency for one of the base, as a decimal string.
    rate: String,
}

impl Tool for GetFxRates {
    const SPEC: Spec = Spec {
        name: "get_fx_rates",
        title: "Get exchange rates",
        description: "Daily reference exchange rates, such as the ECB's, from the latest day of \
            publication on or before as_of, so check the date. Euro rates are exactly as published; \
            for another base they are crossed through the euro and rounded to 10 significant \
            digits. These are not dealing rates. No rows means that none have been imported.",
        tier: Tier::T0,
        trust: Trust::Trusted,
        scope: Scope::MarketRead,
        effect: Effect::Reads,
    };
    type Args = Args;
    type Reply = Reply;

    async fn run(call: &mut Admitted<'_>, args: Args) -> Result<Reply> {
        let published = call.fx_rates(args.as_of).await?;
        let base = args.base.as_deref().unwrap_or(EURO).to_uppercase();
        let rates = match &published.date {
            None => BTreeMap::new(),
            Some(date) => against(&base, published.rates)?
                .ok_or_else(|| Error::not_found(format!("A rate for {base} on {date}")))?,
        };
        let wanted = match args.currencies {
            Some(currencies) => currencies.iter().map(|code| code.to_uppercase()).collect(),
            None => rates.keys().filter(|code| **code != base).cloned().collect::<Vec<_>>(),
        };
        let (mut rows, mut missing) = (Vec::new(), Vec::new());
        for currency in wanted {
            match rates.get(&currency) {
                Some(rate) => rows.push(Row { currency, rate: rate.to_string() }),
                None => missing.push(currency),
            }
        }
        call.note_rows(rows.len());
        Ok(Reply { as_of: args.as_of, date: published.date, base, rows, missing })
    }
}

/// `None` if the base itself has no rate.
fn against(
    base: &str,
    per_euro: impl IntoIterator<Item = (String, String)>,
) -> Result<Option<BTreeMap<String, Decimal>>> {
    let mut rates = BTreeMap::from([(EURO.to_owned(), Decimal::ONE)]);
    for (currency, rate) in per_euro {
        rates.insert(currency, wire::parse("rate", &rate)?);
    }
    let Some(&divisor) = rates.get(base) else { return Ok(None) };
    if base != EURO {
        for rate in rates.values_mut() {
            let crossed = rate.checked_div(divisor).and_then(|r| r.round_sf(CROSS_RATE_DIGITS));
            *rate = crossed.ok_or_else(|| Error::internal("a cross rate overflowed"))?.normalize();
        }
    }
    Ok(Some(rates))
}
