//! MCP has no session and a client can always reconnect, so exposure stands against the person or
//! the service account until a person clears it.

use domain::{Caller, Channel, Event, Human, Result, ServiceAccountId, Timestamp};
use platform::Db;
use tonic::{Request, Response};
use wire::entitlement::{
    ClearExposureRequest, ExposureList, ExposureSource, RecordExposureRequest,
    exposure_server::Exposure,
};

pub struct Service(pub Db);

#[tonic::async_trait]
impl Exposure for Service {
    async fn record(&self, request: Request<RecordExposureRequest>) -> wire::Reply<()> {
        let (caller, request) = wire::open(request)?;
        Ok(Response::new(record(&self.0, &caller, &request.source).await?))
    }

    async fn standing(&self, request: Request<()>) -> wire::Reply<ExposureList> {
        let (caller, ()) = wire::open(request)?;
        Ok(Response::new(ExposureList { sources: standing(&self.0, &caller).await? }))
    }

    async fn clear(&self, request: Request<ClearExposureRequest>) -> wire::Reply<()> {
        let (caller, request) = wire::open(request)?;
        let seen_until = wire::parse("seen_until", &request.seen_until)?;
        Ok(Response::new(clear(&self.0, caller.human()?, seen_until).await?))
    }
}

async fn record(db: &Db, caller: &Caller, source: &str) -> Result<()> {
    let mut tx = db.begin(caller).await?;
    let first: bool = sqlx::query_scalar(
        "insert into exposures (person_id, service_account_id, source, first_at, last_at)
         values ($1, $2, $3, $4, $4)
         on conflict (tenant_id, person_id, service_account_id, source)
         do update set last_at = greatest(exposures.last_at, $4)
         returning first_at = $4",
    )
    .bind(caller.person)
    .bind(caller.service_account)
    .bind(source)
    .bind(tx.now())
    .fetch_one(&mut *tx)
    .await?;
    match first {
        true => tx.commit(Event::change("exposure.recorded").fact("source", source)).await,
        false => tx.commit_bookkeeping().await,
    }
}

async fn standing(db: &Db, caller: &Caller) -> Result<Vec<ExposureSource>> {
    let found: Vec<(String, Option<ServiceAccountId>, Timestamp, Timestamp)> = sqlx::query_as(
        "select source, service_account_id, first_at, last_at from exposures
          where person_id = $1 and ($2 or service_account_id is not distinct from $3)
          order by last_at desc",
    )
    .bind(caller.person)
    .bind(caller.channel != Channel::Agent)
    .bind(caller.service_account)
    .fetch_all(&mut *db.read(caller.tenant).await?)
    .await?;
    let sources = found.into_iter().map(|(source, service_account, first, last)| ExposureSource {
        source,
        service_account_id: service_account.map(|id| id.to_string()),
        first_at: wire::time(first),
        last_at: wire::time(last),
    });
    Ok(sources.collect())
}

async fn clear(db: &Db, person: Human<'_>, seen_until: Timestamp) -> Result<()> {
    let mut tx = db.begin(&person).await?;
    let sources: Vec<String> = sqlx::query_scalar(
        "delete from exposures where person_id = $1 and last_at <= $2 returning source",
    )
    .bind(person.person)
    .bind(seen_until)
    .fetch_all(&mut *tx)
    .await?;
    tx.commit(Event::change("exposure.cleared").fact("sources", sources)).await
}
