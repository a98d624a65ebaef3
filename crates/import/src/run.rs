//! Previews and commits.

use std::{
    convert::Infallible,
    sync::{Arc, Mutex},
    time::Duration,
};

use chrono::TimeDelta;
use domain::{Caller, Code, Error, Event, ImportId, Result, TenantId};
use platform::Tx;
use sqlx::types::Json;
use wire::import::{Outcome, Progress};

use crate::{
    Flow, Job, LOCK, Tally, mappings, originals,
    store::{self, Status, Stored},
};

const REPORT_EVERY: Duration = Duration::from_millis(500);
/// With no report for this long, the work is taken to have died.
const SILENCE: TimeDelta = TimeDelta::seconds(15);

/// Files to preview or commit together.
pub(crate) struct Run {
    pub caller: Caller,
    pub commit: bool,
    pub skip_rejected: bool,
    pub files: Vec<(ImportId, Arc<Mutex<Progress>>)>,
}

/// Why a run stopped, and the file at fault if there is one.
struct Stop(Error, Option<Box<Stored>>);

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self(error, None)
    }
}

impl Run {
    fn ids(&self) -> Vec<ImportId> {
        self.files.iter().map(|(id, _)| *id).collect()
    }
}

impl Flow {
    /// Shows the files as being worked on. Call it before [`Flow::carry_out`].
    pub(crate) async fn announce(&self, run: &Run) -> Result<()> {
        let mut tx = self.db.begin(&run.caller).await?;
        for id in run.ids() {
            if store::get(&mut tx, id).await?.status == Status::Undone {
                return Err(Error::conflict("This import was undone. Upload the file again."));
            }
        }
        let update = "update imports set busy_until = $2, progress = $3, problem = null
                       where id = any($1) and committed_at is null";
        let progress = Progress { committing: run.commit, ..Progress::default() };
        let update = sqlx::query(update).bind(run.ids()).bind(tx.now() + SILENCE);
        update.bind(Json(progress)).execute(&mut *tx).await?;
        tx.commit_bookkeeping().await
    }

    pub(crate) async fn carry_out(self, run: Run) -> Result<()> {
        let tenant = run.caller.tenant;
        let ending = tokio::select! {
            ending = self.turns.take(tenant, self.load_all(&run)) => ending,
            never = self.report_progress(&run) => match never {},
        };
        let Err(Stop(mut error, at_fault)) = ending else { return Ok(()) };
        if let Some(cause) = error.cause() {
            tracing::error!(cause, "an import failed");
        }
        let mut tx = self.db.begin(&run.caller).await?;
        let release = "update imports set busy_until = null, problem = $2
                        where id = any($1) and committed_at is null";
        let problem = match at_fault {
            Some(_) => "Another file that came with this one was refused, so none was imported.",
            None => &error.message,
        };
        sqlx::query(release).bind(run.ids()).bind(problem).execute(&mut *tx).await?;
        if let Some(import) = at_fault {
            store::conclude(&mut tx, &import, Err(&error.message), None).await?;
            error.message = format!("{}: {}", import.file_name, error.message);
        }
        let event = Event::change("import.failed").fact("import_ids", run.ids());
        tx.commit(event.refused(error.code)).await?;
        Err(error)
    }

    async fn load_all(&self, run: &Run) -> Result<(), Stop> {
        let mut tx = self.db.begin(&run.caller).await?;
        tx.lock(LOCK).await?;
        let mut loaded = Vec::new();
        for (index, (id, progress)) in run.files.iter().enumerate() {
            let mut import = store::get(&mut tx, *id).await?;
            // Asking twice for one commit gets the first one's result.
            if matches!(import.status, Status::Committed | Status::Undone) {
                continue;
            }
            let last = index + 1 == run.files.len();
            match self.load(&mut tx, run, &mut import, progress.clone(), last).await {
                Ok(outcome) => loaded.push((import, outcome)),
                Err(error) => return Err(Stop(error, Some(Box::new(import)))),
            }
        }
        if !run.commit {
            drop(tx);
            tx = self.db.begin(&run.caller).await?;
        }
        Ok(conclude(tx, &loaded, run.commit).await?)
    }

    async fn load(
        &self,
        tx: &mut Tx,
        run: &Run,
        import: &mut Stored,
        progress: Arc<Mutex<Progress>>,
        last: bool,
    ) -> Result<Outcome> {
        let file = originals::open(tx, import.id).await?;
        let table = self.table(&import.kind)?;
        let options = mappings::settle(tx, import, &file, table).await?;
        let job = Job {
            id: import.id,
            kind: import.kind.clone(),
            settings: import.settings.0.clone(),
            options,
            committing: run.commit,
            counting_only: !run.commit && last,
            file,
            progress,
        };
        let mut tally = Tally::default();
        let report = self.importer.load(tx, &job, &mut tally).await?;
        let insert = "insert into import_overlaps (earlier_import, later_import)
                      select unnest($1::uuid[]), $2";
        let overlaps = Vec::from_iter(&tally.overlaps);
        sqlx::query(insert).bind(overlaps).bind(import.id).execute(&mut **tx).await?;
        let outcome = tally.outcome(report)?;
        if run.commit && outcome.rejected > 0 && !run.skip_rejected {
            return Err(unreadable_rows(&outcome));
        }
        Ok(outcome)
    }

    async fn report_progress(&self, run: &Run) -> Infallible {
        loop {
            tokio::time::sleep(REPORT_EVERY).await;
            let files = run.files.iter();
            let progress = files.map(|(_, progress)| Json(*progress.lock().expect("not poisoned")));
            // The next report makes up for one that fails.
            let _ = self.report(run.caller.tenant, run.ids(), progress.collect()).await;
        }
    }

    async fn report(
        &self,
        tenant: TenantId,
        ids: Vec<ImportId>,
        progress: Vec<Json<Progress>>,
    ) -> Result<()> {
        let mut tx = self.db.begin_as_system(tenant).await?;
        // It skips the rows that the run is concluding, so that the two cannot deadlock.
        let update = "update imports set busy_until = $3, progress = $2[array_position($1, id)]
                       where id in (select id from imports where id = any($1)
                                       and busy_until is not null for no key update skip locked)";
        let update = sqlx::query(update).bind(ids).bind(progress).bind(tx.now() + SILENCE);
        update.execute(&mut *tx).await?;
        tx.commit_bookkeeping().await
    }
}

async fn conclude(mut tx: Tx, loaded: &[(Stored, Outcome)], commit: bool) -> Result<()> {
    let committed_at = commit.then(|| tx.now());
    for (import, outcome) in loaded {
        let saved = store::conclude(&mut tx, import, Ok(outcome), committed_at).await?;
        if commit && !saved {
            return Err(Error::conflict("The file was discarded while it was being read."));
        }
    }
    let event = |(import, outcome): &(Stored, Outcome)| {
        Event::change("import.committed")
            .fact("import_id", import.id)
            .fact("kind", &import.kind)
            .fact("sha256", &import.sha256)
            .fact("imported", outcome.imported)
            .fact("duplicate", outcome.duplicate)
            .fact("rejected", outcome.rejected)
    };
    let Some((last, others)) = loaded.split_last().filter(|_| commit) else {
        return tx.commit_bookkeeping().await;
    };
    for other in others {
        tx.record(event(other)).await?;
    }
    tx.commit(event(last)).await
}

fn unreadable_rows(outcome: &Outcome) -> Error {
    let rejected: Vec<_> = outcome.left_out.iter().filter(|row| row.rejected).take(5).collect();
    let reasons = rejected.iter().map(|left_out| {
        format!(" Row {}: {}.", left_out.row, left_out.reason.trim_end_matches('.'))
    });
    let message = format!(
        "{} of {} rows cannot be read, so nothing was imported.{} Mend the file, or import the \
         rest with the option `skip_rejected`.",
        outcome.rejected,
        outcome.rows_read,
        reasons.collect::<String>(),
    );
    Error::new(Code::InvalidFile, message).with("option", "skip_rejected").with("rows", rejected)
}
