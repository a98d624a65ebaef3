use std::{
    ops::{Deref, DerefMut},
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::{Context as _, ensure};
use domain::{Caller, Clock, Error, Event, PersonId, Record, Result, TenantId, Timestamp};
use sqlx::{
    AssertSqlSafe, ConnectOptions, PgConnection, PgPool, Postgres, Transaction,
    pool::PoolConnection,
    postgres::{PgConnectOptions, PgPoolOptions},
};

const POOL_CONNECTIONS: u32 = 12;
const HELD_CONNECTIONS: usize = 2;

/// A service's database. The pool is private, so no query reaches a tenant's rows without naming
/// the tenant, and no change commits without saying what its audit record is.
#[derive(Clone)]
pub struct Db {
    pool: PgPool,
    held: Arc<Mutex<Vec<PoolConnection<Postgres>>>>,
    clock: Clock,
}

impl Db {
    /// Refuses a role that row-level security would not bind.
    pub async fn connect(url: &str, clock: Clock) -> anyhow::Result<Self> {
        // Statements hold customers' data, so they stay out of the log.
        let options = url.parse::<PgConnectOptions>()?.disable_statement_logging();
        let pool = PgPoolOptions::new()
            .max_connections(POOL_CONNECTIONS)
            .acquire_timeout(Duration::from_secs(5))
            .idle_timeout(Duration::from_secs(60))
            .connect_with(options)
            .await
            .context("cannot connect to Postgres")?;
        let too_strong: bool = sqlx::query_scalar(
            "select rolsuper or rolbypassrls or pg_has_role('counterfoil_crossing', 'member')
               from pg_roles where rolname = current_user",
        )
        .fetch_one(&pool)
        .await
        .context("cannot check the database role; has `counterfoil migrate` been run?")?;
        ensure!(
            !too_strong,
            "this database role can see past row-level security; connect as the service's own role"
        );
        Ok(Self { pool, held: Arc::default(), clock })
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    /// A read-only snapshot of one tenant's rows. Drop it when done.
    pub async fn read(&self, tenant: TenantId) -> Result<Read> {
        self.open("isolation level repeatable read read only", tenant).await.map(Read)
    }

    /// A transaction for a change that the caller makes.
    pub async fn begin(&self, caller: &Caller) -> Result<Tx> {
        Ok(Tx { caller: Some(caller.clone()), ..self.begin_as_system(caller.tenant).await? })
    }

    /// A transaction for work with no signed-in caller: the engine's, the operator's, a sign-in.
    pub async fn begin_as_system(&self, tenant: TenantId) -> Result<Tx> {
        let inner = self.open("", tenant).await?;
        Ok(Tx { inner, tenant, caller: None, now: self.now() })
    }

    /// A connection with no tenant, to which every tenant's table looks empty. It serves the
    /// crossing functions, and tables that belong to no tenant.
    pub async fn without_tenant(&self) -> Result<PoolConnection<Postgres>> {
        Ok(self.pool.acquire().await?)
    }

    /// Like [`Db::without_tenant`] for a hot loop: it skips the pool's two pings.
    pub async fn hold(&self) -> Result<Held> {
        let idle = self.held.lock().expect("never poisoned").pop();
        let connection = match idle {
            Some(connection) => connection,
            None => self.pool.acquire().await?,
        };
        Ok(Held { connection, home: self.held.clone() })
    }

    async fn open(&self, mode: &str, tenant: TenantId) -> Result<Transaction<'static, Postgres>> {
        // A local setting ends with the transaction, so a pooled connection never keeps a tenant.
        let begin = format!("begin {mode}; set local counterfoil.tenant = '{}'", tenant.uuid());
        Ok(self.pool.begin_with(AssertSqlSafe(begin)).await?)
    }
}

/// One field of every row, to bind as an array for `unnest`.
pub fn column<'a, R, T>(rows: &'a [R], field: impl FnMut(&'a R) -> T) -> Vec<T> {
    rows.iter().map(field).collect()
}

pub struct Read(Transaction<'static, Postgres>);

/// One tenant's open transaction. Dropping it rolls it back.
pub struct Tx {
    inner: Transaction<'static, Postgres>,
    tenant: TenantId,
    caller: Option<Caller>,
    now: Timestamp,
}

impl Tx {
    pub fn tenant(&self) -> TenantId {
        self.tenant
    }

    /// When the transaction began.
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// Makes the tenant's other transactions that take the same named lock wait for this one.
    pub async fn lock(&mut self, name: &str) -> Result<()> {
        let key = format!("{}/{name}", self.tenant);
        let lock = sqlx::query("select pg_advisory_xact_lock(hashtextextended($1, 0))");
        lock.bind(key).execute(&mut **self).await?;
        Ok(())
    }

    /// Refuses an id that is not one of the tenant's current members.
    pub async fn require_member(&mut self, person: PersonId) -> Result<()> {
        let member = sqlx::query("select from auth.current_members where person_id = $1");
        let found = member.bind(person).fetch_optional(&mut **self).await?;
        found.map(drop).ok_or_else(|| Error::not_found(format!("The person {person}")))
    }

    /// Outdates whatever the edge has cached of this service's data for the tenant.
    pub async fn raise_version(&mut self) -> Result<()> {
        let raise = "insert into versions (version) values (1)
                     on conflict (tenant_id) do update set version = versions.version + 1";
        sqlx::query(raise).execute(&mut **self).await?;
        Ok(())
    }

    /// Adds a record besides the one that [`Tx::commit`] takes.
    pub async fn record(&mut self, event: Event) -> Result<()> {
        let record = match &self.caller {
            Some(caller) => event.by(caller, self.now),
            None => event.by_system(self.tenant, self.now),
        };
        self.insert(&record).await
    }

    /// Names who is acting, once a transaction that began without a caller has found out.
    pub fn act_as(&mut self, caller: Caller) -> Result<()> {
        if caller.tenant != self.tenant {
            return Err(Error::internal("a caller of another tenant"));
        }
        self.caller = Some(caller);
        Ok(())
    }

    /// Commits the change together with its audit record.
    pub async fn commit(mut self, event: Event) -> Result<()> {
        // Also fails if an earlier statement aborted the transaction, which COMMIT would not report.
        self.record(event).await?;
        self.commit_bookkeeping().await
    }

    /// Commits what is no change to a tenant's books, rights or settings, such as a usage count.
    pub async fn commit_bookkeeping(self) -> Result<()> {
        Ok(self.inner.commit().await?)
    }

    async fn insert(&mut self, record: &Record) -> Result<()> {
        let insert = sqlx::query("insert into audit.outbox (record) values ($1)");
        insert.bind(record.to_json()).execute(&mut **self).await?;
        Ok(())
    }
}

/// A connection for a hot loop. Dropped without [`Held::keep`], it goes back to the pool, which
/// tests it, so one that failed or was cancelled is never reused blindly.
pub struct Held {
    connection: PoolConnection<Postgres>,
    home: Arc<Mutex<Vec<PoolConnection<Postgres>>>>,
}

impl Held {
    pub fn keep(self) {
        let mut idle = self.home.lock().expect("never poisoned");
        if idle.len() < HELD_CONNECTIONS {
            idle.push(self.connection);
        }
    }
}

macro_rules! is_a_connection {
    ($($name:ident.$field:tt),+) => {$(
        impl Deref for $name {
            type Target = PgConnection;

            fn deref(&self) -> &PgConnection {
                &self.$field
            }
        }

        impl DerefMut for $name {
            fn deref_mut(&mut self) -> &mut PgConnection {
                &mut self.$field
            }
        }
    )+};
}
is_a_connection!(Read.0, Tx.inner, Held.connection);
