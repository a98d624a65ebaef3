//! Prices and exchange rates.

mod fx_rates;
mod imports;
mod quotes;

use platform::Db;
use tonic::{Request, Response, service::Routes};
use wire::market_data::{
    FxRatesReply, FxRatesRequest, QuotesReply, QuotesRequest,
    market_data_server::{MarketData, MarketDataServer},
};

use crate::quotes::Quotes;

pub async fn start(context: &platform::Context) -> anyhow::Result<axum::Router> {
    let db = context.database().await?;
    let imports = import::service(context, db.clone(), imports::Files);
    let reads = Service { quotes: Quotes::new(db.clone()), db };
    Ok(Routes::new(MarketDataServer::new(reads)).add_service(imports).into_axum_router())
}

struct Service {
    db: Db,
    quotes: Quotes,
}

#[tonic::async_trait]
impl MarketData for Service {
    async fn quotes(&self, request: Request<QuotesRequest>) -> wire::Reply<QuotesReply> {
        let (caller, QuotesRequest { symbols, as_of }) = wire::open(request)?;
        let as_of = wire::parse("as_of", &as_of)?;
        Ok(Response::new(match symbols.is_empty() {
            true => self.quotes.board(caller.tenant, as_of).await?,
            false => self.quotes.of(caller.tenant, &symbols, as_of).await?,
        }))
    }

    async fn fx_rates(&self, request: Request<FxRatesRequest>) -> wire::Reply<FxRatesReply> {
        let (caller, request) = wire::open(request)?;
        let as_of = wire::parse("as_of", &request.as_of)?;
        Ok(Response::new(fx_rates::latest(&self.db, caller.tenant, as_of).await?))
    }
}
