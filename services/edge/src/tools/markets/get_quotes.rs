use chrono::NaiveDate;
use domain::{Result, Scope, Tier, Trust};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wire::market_data::Quote;

use crate::{
    call::{Admitted, Withheld},
    registry::{Effect, Spec, Tool},
};

pub struct GetQuotes;

domain::text_enum! {
    pub enum Depth {
        L1 = "l1",
        Ohlc = "ohlc",
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// Symbols such as VOD.L: up to 12 capitals, digits or dots each.
    #[schemars(length(min = 1, max = 50), inner(pattern(r"^[A-Z0-9.]{1,12}$")))]
    instruments: Vec<String>,
    /// The day to price at, as YYYY-MM-DD. Nothing later is returned.
    as_of: NaiveDate,
    /// l1, the default, gives bid, ask, last and volume. ohlc adds open, high, low and close.
    depth: Option<Depth>,
}

#[derive(Serialize, JsonSchema)]
pub struct Reply {
    as_of: NaiveDate,
    rows: Vec<Row>,
    denied: Vec<Denied>,
}

/// Prices are decimal strings, unadjusted. One that the source lacks is left out.
#[derive(Serialize, JsonSchema)]
struct Row {
    instrument: String,
    venue: String,
    currency: String,
    /// The trading day that these prices are from. After a holiday it is earlier than as_of.
    date: String,
    bid: Option<String>,
    ask: Option<String>,
    last: String,
    volume: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    open: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    high: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    low: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    close: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Denied {
    instrument: String,
    reason: Withheld,
}

impl Tool for GetQuotes {
    const SPEC: Spec = Spec {
        name: "get_quotes",
        title: "Get quotes",
        description: "End-of-day prices for 1 to 50 instruments as of a day; never live. Each row \
            gives the latest trading day on or before as_of, so check its date. An instrument that \
            is unknown, has no price yet, or trades on a venue that you are not licensed for is \
            listed under denied with the reason. Each row costs one unit of your budget.",
        tier: Tier::T0,
        trust: Trust::Trusted,
        scope: Scope::MarketRead,
        effect: Effect::Reads,
    };
    type Args = Args;
    type Reply = Reply;

    async fn run(call: &mut Admitted<'_>, args: Args) -> Result<Reply> {
        let mut symbols: Vec<String> = Vec::with_capacity(args.instruments.len());
        for symbol in args.instruments {
            if !symbols.contains(&symbol) {
                symbols.push(symbol);
            }
        }
        let quotes = call.quotes(&symbols, args.as_of).await?;
        let mut reply = Reply { as_of: args.as_of, rows: Vec::new(), denied: Vec::new() };
        for (instrument, quote) in symbols.into_iter().zip(quotes) {
            match quote {
                Ok(quote) => reply.rows.push(Row::new(quote, args.depth == Some(Depth::Ohlc))),
                Err(reason) => reply.denied.push(Denied { instrument, reason }),
            }
        }
        call.note_rows(reply.rows.len());
        Ok(reply)
    }
}

impl Row {
    fn new(quote: Quote, ohlc: bool) -> Self {
        let bar = quote.bar.unwrap_or_default();
        Self {
            instrument: quote.symbol,
            venue: quote.venue,
            currency: quote.currency,
            date: bar.date,
            bid: bar.bid,
            ask: bar.ask,
            volume: bar.volume,
            open: bar.open.filter(|_| ohlc),
            high: bar.high.filter(|_| ohlc),
            low: bar.low.filter(|_| ohlc),
            close: ohlc.then(|| bar.close.clone()),
            last: bar.close,
        }
    }
}
