//! A pass is a job: a row that any replica can carry on from, one account at a time.

mod plan;
mod worker;

use std::time::Duration;

use approval::policy::InForce;
use domain::{AccountId, Caller, Channel, Code, Error, Event, PersonId, Result, Timestamp};
use platform::Tx;
use sqlx::PgConnection;
use tokio::time::{Instant, sleep};
use wire::recon::{self, AwaitPassRequest, RunPassRequest};

pub use self::worker::Worker;
use crate::{Recon, accounts::Accounts, input};

domain::id_type!(PassId, OfPass, "pas");

const MOST_WAIT_SECONDS: u32 = 25;
const MOST_QUEUED: i64 = 20;

domain::text_enum! {
    pub enum Origin {
        Tool = "tool",
        Console = "console",
        Api = "api",
        Import = "import",
    }
}

#[derive(sqlx::FromRow)]
struct Pass {
    id: PassId,
    account_ids: Vec<AccountId>,
    started_by: Option<PersonId>,
    origin: Origin,
    may_confirm: bool,
    stage: String,
    attempts: i32,
    accounts_done: i32,
    lines_read: i64,
    proposed: i64,
    confirmed: i64,
    started_at: Timestamp,
    finished_at: Option<Timestamp>,
}

impl From<Pass> for recon::Pass {
    fn from(pass: Pass) -> Self {
        Self {
            pass_id: pass.id.to_string(),
            stage: pass.stage,
            account_ids: input::strings(pass.account_ids),
            accounts_done: pass.accounts_done.unsigned_abs(),
            lines_read: pass.lines_read.unsigned_abs(),
            proposed: pass.proposed.unsigned_abs(),
            confirmed: pass.confirmed.unsigned_abs(),
            started_at: wire::time(pass.started_at),
            finished_at: pass.finished_at.map(wire::time),
        }
    }
}

pub struct NewPass<'a> {
    pub accounts: &'a Accounts,
    pub started_by: Option<PersonId>,
    pub origin: Origin,
    pub may_confirm: bool,
}

impl NewPass<'_> {
    pub async fn queue(&self, tx: &mut Tx, request: &str) -> Result<PassId> {
        let id = PassId::generate();
        sqlx::query(
            "insert into passes (id, account_ids, started_by, origin, may_confirm, request, stage, started_at)
             values ($1, $2, $3, $4, $5, $6, 'queued', $7)",
        )
        .bind(id)
        .bind(self.accounts.ids())
        .bind(self.started_by)
        .bind(self.origin)
        .bind(self.may_confirm)
        .bind(request)
        .bind(tx.now())
        .execute(&mut **tx)
        .await?;
        let event = Event::change("pass.started").fact("pass_id", id).fact("origin", self.origin);
        tx.record(event.fact("may_confirm", self.may_confirm)).await?;
        Ok(id)
    }
}

pub async fn run(recon: &Recon, caller: &Caller, request: RunPassRequest) -> Result<recon::Pass> {
    if request.confirm {
        caller.human()?;
    }
    let origin = match caller.channel {
        Channel::Agent => Origin::Tool,
        Channel::Console => Origin::Console,
        Channel::Api => Origin::Api,
    };
    let mut tx = recon.db.begin(caller).await?;
    tx.lock("pass requests").await?;
    let accounts = Accounts::chosen(&mut tx, request.account.as_deref()).await?;
    let (books, queued): (String, i64) = sqlx::query_as(
        "select concat((select coalesce(sum(revision), 0) from account_states where account_id = any($1)),
                       ' ', (select extract(epoch from max(changed_at)) from aliases)),
                (select count(*) from passes where finished_at is null)",
    )
    .bind(accounts.ids())
    .fetch_one(&mut *tx)
    .await?;
    let policy = InForce::read(&mut tx).await?.version;
    let request_id = input::note(request.request_id.as_deref().unwrap_or_default())?;
    let asked = format!("{origin} {} {books} {policy} {request_id}", request.confirm);
    let first = sqlx::query_scalar(
        "select id from passes
          where started_by = $1 and request = $2 and account_ids = $3 and stage <> 'failed'",
    );
    let first = first.bind(caller.person).bind(&asked).bind(accounts.ids());
    let id = match first.fetch_optional(&mut *tx).await? {
        Some(id) => id,
        None if queued >= MOST_QUEUED => {
            let message = "20 passes are already waiting. Try again when they have run.";
            return Err(Error::new(Code::RateLimited, message));
        }
        None => {
            let (started_by, may_confirm) = (Some(caller.person), request.confirm);
            let pass = NewPass { accounts: &accounts, started_by, origin, may_confirm };
            pass.queue(&mut tx, &asked).await?
        }
    };
    tx.commit_bookkeeping().await?;
    recon.worker.wake(caller.tenant);
    let wait_seconds = request.wait_seconds;
    wait(recon, caller, AwaitPassRequest { id: id.to_string(), wait_seconds }).await
}

/// The pass once it has finished, or as it stands when the wait is over.
pub async fn wait(
    recon: &Recon,
    caller: &Caller,
    request: AwaitPassRequest,
) -> Result<recon::Pass> {
    let id: PassId = wire::parse("pass_id", &request.id)?;
    let (began, patience) = (Instant::now(), request.wait_seconds.min(MOST_WAIT_SECONDS));
    loop {
        let mut read = recon.db.read(caller.tenant).await?;
        let pass = sqlx::query_as("select * from passes where id = $1").bind(id);
        let pass: Option<Pass> = pass.fetch_optional(&mut *read).await?;
        let pass = pass.ok_or_else(|| Error::not_found(format!("Pass {id}")))?;
        drop(read);
        if pass.finished_at.is_some() || began.elapsed().as_secs() >= patience.into() {
            return Ok(pass.into());
        }
        sleep((began.elapsed() / 8).clamp(Duration::from_millis(10), Duration::from_millis(150)))
            .await;
    }
}

/// The pass that is running, or is next to run.
pub async fn current(connection: &mut PgConnection) -> Result<Option<recon::Pass>> {
    Ok(next(connection).await?.map(Into::into))
}

async fn next(connection: &mut PgConnection) -> Result<Option<Pass>> {
    let oldest = "select * from passes where finished_at is null order by started_at, id limit 1";
    Ok(sqlx::query_as(oldest).fetch_optional(connection).await?)
}
