//! The one flow by which files come in: store, preview, commit and undo.
//!
//! A service implements [`Importer`] for its kinds of file and serves [`service`]. A preview does
//! a commit's work and rolls it back. A commit is one transaction, however many files it holds.

mod job;
mod mappings;
mod originals;
mod rpc;
mod run;
mod store;
mod tally;
mod turns;
mod undo;

use std::sync::Arc;

use domain::{Error, ImportId, Result};
pub use job::{Job, Reading, Sink};
use platform::{Context, Db, Tasks, Tx};
pub use tally::Tally;
use wire::import::imports_server::{Imports, ImportsServer};

/// The lock that a tenant's imports, and changes to what they rely on, take in turn.
pub const LOCK: &str = "imports";

/// What is particular to one service's files.
#[tonic::async_trait]
pub trait Importer: Send + Sync + 'static {
    /// Each kind's name, and the table that it is when it comes as CSV or XLSX.
    fn kinds(&self) -> &'static [(&'static str, &'static formats::Kind)];

    /// Reads the file into the service's tables, and counts each record in the tally.
    async fn load(&self, tx: &mut Tx, job: &Job, tally: &mut Tally) -> Result<formats::Report>;

    /// Takes out all that `load` put in, or refuses because something depends on it.
    async fn unload(&self, tx: &mut Tx, import: ImportId) -> Result<()>;
}

pub fn service<I: Importer>(
    context: &Context,
    db: Db,
    importer: I,
) -> ImportsServer<impl Imports + use<I>> {
    let (tasks, importer) = (context.tasks.clone(), Arc::new(importer));
    ImportsServer::new(Flow { db, tasks, importer, turns: Arc::default() })
}

#[derive(Clone)]
struct Flow {
    db: Db,
    tasks: Tasks,
    importer: Arc<dyn Importer>,
    turns: Arc<turns::Turns>,
}

impl Flow {
    fn table(&self, kind: &str) -> Result<&'static formats::Kind> {
        let known = self.importer.kinds().iter().find(|(name, _)| *name == kind);
        known.map(|(_, table)| *table).ok_or(Error::invalid("That kind of file is not known."))
    }
}
