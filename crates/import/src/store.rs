//! The record of each import.

use domain::{Error, ImportId, Result, Timestamp};
use sqlx::{PgConnection, types::Json};
use wire::import::{Import, Layout, Outcome, Progress, Settings};

domain::text_enum! {
    pub(crate) enum Status {
        Stored = "stored",
        Previewed = "previewed",
        Failed = "failed",
        Committed = "committed",
        Undone = "undone",
    }
}

#[derive(sqlx::FromRow)]
pub(crate) struct Stored {
    pub id: ImportId,
    pub kind: String,
    pub status: Status,
    pub file_name: String,
    pub sha256: String,
    pub settings: Json<Settings>,
    pub settled: bool,
    pub layout: Option<Json<Layout>>,
    bytes: i64,
    uploaded_by: String,
    uploaded_at: Timestamp,
    committed_at: Option<Timestamp>,
    undone_at: Option<Timestamp>,
    outcome: Option<Json<Outcome>>,
    problem: Option<String>,
    busy_until: Option<Timestamp>,
    progress: Option<Json<Progress>>,
}

impl Stored {
    /// Refuses an import that is past being changed or deleted, or is being read just now.
    pub fn ensure_idle(&self, now: Timestamp) -> Result<()> {
        match self.status {
            Status::Committed | Status::Undone => {
                Err(Error::conflict("This file was committed, so its record is kept as it is."))
            }
            _ if self.is_busy(now) => Err(Error::conflict("This file is being read just now.")),
            _ => Ok(()),
        }
    }

    fn is_busy(&self, now: Timestamp) -> bool {
        self.busy_until.is_some_and(|until| until > now)
    }

    pub fn into_wire(self, now: Timestamp) -> Import {
        let busy = self.is_busy(now);
        let interrupted = (self.busy_until.is_some() && !busy)
            .then(|| "The work was interrupted, and none of the file was imported.".to_owned());
        Import {
            id: self.id.to_string(),
            kind: self.kind,
            status: self.status.to_string(),
            file_name: self.file_name,
            bytes: self.bytes.unsigned_abs(),
            sha256: self.sha256,
            uploaded_by: self.uploaded_by,
            uploaded_at: wire::time(self.uploaded_at),
            committed_at: self.committed_at.map(wire::time),
            undone_at: self.undone_at.map(wire::time),
            settings: Some(self.settings.0),
            progress: self.progress.filter(|_| busy).map(|progress| progress.0),
            problem: interrupted.or(self.problem),
            outcome: self.outcome.map(|outcome| outcome.0),
            layout: self.layout.map(|layout| layout.0),
        }
    }
}

pub(crate) async fn get(db: &mut PgConnection, id: ImportId) -> Result<Stored> {
    find(db, "select * from imports where id = $1", id).await
}

pub(crate) async fn lock(db: &mut PgConnection, id: ImportId) -> Result<Stored> {
    find(db, "select * from imports where id = $1 for update", id).await
}

async fn find(db: &mut PgConnection, sql: &'static str, id: ImportId) -> Result<Stored> {
    let found = sqlx::query_as(sql).bind(id).fetch_optional(db).await?;
    found.ok_or_else(|| Error::not_found("That import"))
}

pub(crate) async fn list(
    db: &mut PgConnection,
    before: Option<ImportId>,
    limit: u32,
) -> Result<Vec<Stored>> {
    let list = "select id, kind, status, file_name, sha256, settings, settled, null::jsonb as layout,
                       bytes, uploaded_by, uploaded_at, committed_at, undone_at, problem, busy_until,
                       progress, outcome - '{left_out,statements,sample}'::text[] as outcome
                  from imports
                 where id < coalesce($1, 'ffffffff-ffff-ffff-ffff-ffffffffffff'::uuid)
                 order by id desc limit $2";
    Ok(sqlx::query_as(list).bind(before).bind(i64::from(limit)).fetch_all(db).await?)
}

/// Saves how a preview or a commit ended. False if the import has meanwhile been committed or
/// discarded.
pub(crate) async fn conclude(
    db: &mut PgConnection,
    import: &Stored,
    ending: Result<&Outcome, &str>,
    committed_at: Option<Timestamp>,
) -> Result<bool> {
    let status = match (ending, committed_at) {
        (Err(_), _) => Status::Failed,
        (Ok(_), None) => Status::Previewed,
        (Ok(_), Some(_)) => Status::Committed,
    };
    let update = "update imports
                     set status = $2, settings = $3, settled = $4, layout = $5, outcome = $6,
                         problem = $7, committed_at = $8, busy_until = null
                   where id = $1 and committed_at is null";
    let update = sqlx::query(update).bind(import.id).bind(status).bind(&import.settings);
    let update = update.bind(import.settled).bind(&import.layout).bind(ending.ok().map(Json));
    Ok(update.bind(ending.err()).bind(committed_at).execute(db).await?.rows_affected() == 1)
}
