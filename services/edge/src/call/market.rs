//! Licences and prices, kept under the versions that came with the call's authentication. A
//! change raises its version, so nothing here needs a time to live.

use std::sync::Arc;

use chrono::NaiveDate;
use domain::{PersonId, Result, Role, TenantId};
use moka::future::Cache;
use prost::Message;
use wire::{
    Link,
    entitlement::licences_client::LicencesClient,
    market_data::{
        FxRatesReply, FxRatesRequest, Quote, QuotesRequest, market_data_client::MarketDataClient,
    },
};

use super::Request;

const BOARDS_LIMIT_BYTES: u64 = 128 << 20;

domain::text_enum! {
    /// Why a symbol has no quote.
    pub enum Withheld {
        UnknownInstrument = "unknown_instrument",
        NotEntitled = "not_entitled",
        NoPrice = "no_price",
    }
}

/// A tenant's market data at one version, as of one day.
type Snapshot = (TenantId, i64, NaiveDate);

pub struct MarketCache {
    market_data: Link,
    entitlement: Link,
    licences: Cache<(TenantId, i64, PersonId, Role), Arc<[Licence]>>,
    /// `None` for a tenant with too many instruments to fetch them all at once.
    boards: Cache<Snapshot, Option<Arc<Board>>>,
    fx_rates: Cache<Snapshot, FxRatesReply>,
}

impl MarketCache {
    pub fn new(market_data: Link, entitlement: Link) -> Self {
        let boards = Cache::builder()
            .max_capacity(BOARDS_LIMIT_BYTES)
            .weigher(|_, board: &Option<Arc<Board>>| 256 + board.as_ref().map_or(0, |b| b.bytes()));
        let (licences, fx_rates) = (Cache::new(100_000), Cache::new(5_000));
        Self { market_data, entitlement, licences, boards: boards.build(), fx_rates }
    }

    /// Decides for each symbol, on a cache hit too.
    pub(super) async fn licensed_quotes(
        &self,
        request: &Request<'_>,
        symbols: &[String],
        as_of: NaiveDate,
    ) -> Result<Vec<Result<Quote, Withheld>>> {
        let licences = self.licences(request).await?;
        let board = self.board(request, symbols, as_of).await?;
        let today = request.services.clock.now().date_naive();
        let decide = |symbol: &String| {
            let quote = board.quote(symbol).ok_or(Withheld::UnknownInstrument)?;
            if !licences.iter().any(|licence| licence.covers(&quote.venue, today)) {
                return Err(Withheld::NotEntitled);
            }
            if quote.bar.is_none() { Err(Withheld::NoPrice) } else { Ok(quote) }
        };
        Ok(symbols.iter().map(decide).collect())
    }

    pub(super) async fn fx_rates(
        &self,
        request: &Request<'_>,
        as_of: NaiveDate,
    ) -> Result<FxRatesReply> {
        let fetch = async {
            let asked =
                wire::as_caller(request.caller, FxRatesRequest { as_of: as_of.to_string() });
            Ok(MarketDataClient::new(self.market_data.clone()).fx_rates(asked).await?.into_inner())
        };
        cached(&self.fx_rates, (request.caller.tenant, request.versions.market, as_of), fetch).await
    }

    async fn licences(&self, request: &Request<'_>) -> Result<Arc<[Licence]>> {
        let Request { caller, versions, .. } = request;
        let fetch = async {
            let mut client = LicencesClient::new(self.entitlement.clone());
            let held = client.held(wire::as_caller(caller, ())).await?.into_inner().licences;
            held.into_iter()
                .map(|licence| {
                    let ends_on = wire::parse_optional("ends_on", &licence.ends_on)?;
                    Ok(Licence { venue: licence.venue, ends_on })
                })
                .collect()
        };
        let key = (caller.tenant, versions.entitlement, caller.person, caller.role);
        cached(&self.licences, key, fetch).await
    }

    async fn board(
        &self,
        request: &Request<'_>,
        symbols: &[String],
        as_of: NaiveDate,
    ) -> Result<Arc<Board>> {
        let fetch = async |symbols: &[String]| -> Result<_> {
            let asked = QuotesRequest { symbols: symbols.to_vec(), as_of: as_of.to_string() };
            let mut client = MarketDataClient::new(self.market_data.clone());
            let reply = client.quotes(wire::as_caller(request.caller, asked)).await?.into_inner();
            Ok((reply.whole_board, Arc::new(Board::new(reply.quotes))))
        };
        let whole = async { fetch(&[]).await.map(|(whole, board)| whole.then_some(board)) };
        let key = (request.caller.tenant, request.versions.market, as_of);
        match cached(&self.boards, key, whole).await? {
            Some(board) => Ok(board),
            None => Ok(Box::pin(fetch(symbols)).await?.1),
        }
    }
}

/// Concurrent misses make one fetch. It is boxed on a miss alone, which keeps a hit cheap.
async fn cached<K, V>(
    cache: &Cache<K, V>,
    key: K,
    fetch: impl Future<Output = Result<V>>,
) -> Result<V>
where
    K: std::hash::Hash + Eq + Send + Sync + 'static,
    V: Clone + Send + Sync + 'static,
{
    match cache.get(&key).await {
        Some(hit) => Ok(hit),
        None => Box::pin(cache.try_get_with(key, fetch)).await.map_err(Arc::unwrap_or_clone),
    }
}

struct Licence {
    venue: Option<String>,
    ends_on: Option<NaiveDate>,
}

impl Licence {
    fn covers(&self, venue: &str, today: NaiveDate) -> bool {
        self.venue.as_ref().is_none_or(|licensed| licensed == venue)
            && self.ends_on.is_none_or(|last_day| today <= last_day)
    }
}

/// Quotes kept encoded in one buffer, a fraction of the size of the decoded ones.
struct Board {
    encoded: Box<[u8]>,
    /// Sorted by symbol, each with where its quote starts.
    starts: Box<[(Symbol, u32)]>,
}

type Symbol = [u8; 12];

impl Board {
    fn new(mut quotes: Vec<Quote>) -> Self {
        quotes.sort_unstable_by(|a, b| a.symbol.cmp(&b.symbol));
        let (mut encoded, mut starts) = (Vec::new(), Vec::with_capacity(quotes.len()));
        for quote in quotes {
            starts.extend(padded(&quote.symbol).map(|symbol| (symbol, encoded.len() as u32)));
            quote.encode_length_delimited(&mut encoded).expect("a Vec has room");
        }
        Self { encoded: encoded.into(), starts: starts.into() }
    }

    fn quote(&self, symbol: &str) -> Option<Quote> {
        let found =
            self.starts.binary_search_by_key(&padded(symbol)?, |(symbol, _)| *symbol).ok()?;
        Quote::decode_length_delimited(&self.encoded[self.starts[found].1 as usize..]).ok()
    }

    fn bytes(&self) -> u32 {
        (self.encoded.len() + size_of_val(&*self.starts)) as u32
    }
}

fn padded(symbol: &str) -> Option<Symbol> {
    let mut padded = Symbol::default();
    padded.get_mut(..symbol.len())?.copy_from_slice(symbol.as_bytes());
    Some(padded)
}
