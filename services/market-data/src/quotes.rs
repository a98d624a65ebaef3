use std::sync::Arc;

use chrono::NaiveDate;
use domain::{Result, TenantId};
use moka::future::Cache;
use platform::{Db, Read};
use prost::Message;
use wire::market_data::{Bar, Quote, QuotesReply};

/// A tenant with more instruments than this is asked for symbols, not for its whole board.
const BOARD_INSTRUMENTS: i64 = 2000;
/// Small: it only spares Postgres when several edge replicas want the same board.
const CACHE_BYTES: u64 = 4 << 20;

pub struct Quotes {
    db: Db,
    /// Encoded replies, by the version that they were read under.
    boards: Cache<(TenantId, i64, NaiveDate), Arc<[u8]>>,
}

#[derive(sqlx::FromRow)]
struct Row {
    symbol: String,
    venue: String,
    currency: String,
    date: Option<NaiveDate>,
    close: Option<String>,
    open: Option<String>,
    high: Option<String>,
    low: Option<String>,
    bid: Option<String>,
    ask: Option<String>,
    volume: Option<String>,
}

impl Quotes {
    pub fn new(db: Db) -> Self {
        let boards = Cache::builder().weigher(|_, board: &Arc<[u8]>| 256 + board.len() as u32);
        Self { db, boards: boards.max_capacity(CACHE_BYTES).build() }
    }

    pub async fn of(
        &self,
        tenant: TenantId,
        symbols: &[String],
        as_of: NaiveDate,
    ) -> Result<QuotesReply> {
        let quotes = latest(&mut self.db.read(tenant).await?, symbols, as_of).await?;
        Ok(QuotesReply { quotes, whole_board: false })
    }

    pub async fn board(&self, tenant: TenantId, as_of: NaiveDate) -> Result<QuotesReply> {
        let mut books = self.db.read(tenant).await?;
        let version = sqlx::query_scalar("select coalesce(max(version), 0) from versions");
        let key = (tenant, version.fetch_one(&mut *books).await?, as_of);
        let fetch =
            async { whole_board(&mut books, as_of).await.map(|b| b.encode_to_vec().into()) };
        let board = self.boards.try_get_with(key, fetch).await.map_err(Arc::unwrap_or_clone)?;
        QuotesReply::decode(&*board).map_err(domain::Error::internal)
    }
}

async fn whole_board(books: &mut Read, as_of: NaiveDate) -> Result<QuotesReply> {
    let symbols: Vec<String> = sqlx::query_scalar("select symbol from instruments limit $1")
        .bind(BOARD_INSTRUMENTS + 1)
        .fetch_all(&mut **books)
        .await?;
    if symbols.len() as i64 > BOARD_INSTRUMENTS {
        return Ok(QuotesReply::default());
    }
    Ok(QuotesReply { quotes: latest(books, &symbols, as_of).await?, whole_board: true })
}

async fn latest(books: &mut Read, symbols: &[String], as_of: NaiveDate) -> Result<Vec<Quote>> {
    let rows: Vec<Row> = sqlx::query_as(
        "select i.symbol, i.venue, i.currency, date, close::text, open::text, high::text, low::text,
                bid::text, ask::text, volume::text
           from instruments i
           left join lateral (select * from bars where symbol = i.symbol and date <= $2
                               order by date desc limit 1) bar on true
          where i.symbol = any ($1)",
    )
    .bind(symbols)
    .bind(as_of)
    .fetch_all(&mut **books)
    .await?;
    Ok(rows.into_iter().map(Quote::from).collect())
}

impl From<Row> for Quote {
    fn from(row: Row) -> Self {
        let Row { symbol, venue, currency, date, close, open, high, low, bid, ask, volume } = row;
        let bar = date.zip(close).map(|(date, close)| Bar {
            date: date.to_string(),
            close,
            open,
            high,
            low,
            bid,
            ask,
            volume,
        });
        Self { symbol, venue, currency, bar }
    }
}
