//! Bank accounts, and the statements and ledgers that are imported into them.

mod accounts;
mod breaks;
mod choice;
mod lines;
mod load;
mod repeats;
mod rpc;
mod statements;

use domain::{ImportId, Result};
use import::{Importer, Job, Tally};
use platform::{Context, Db, Tx};
use tonic::service::Routes;
use wire::books::books_server::BooksServer;

pub(crate) use self::{breaks::breaks, lines::line_ids};

domain::id_type!(EntityId, OfEntity, "ent");

pub(crate) fn add_services(routes: Routes, context: &Context, db: &Db) -> Routes {
    routes
        .add_service(import::service(context, db.clone(), Files))
        .add_service(BooksServer::new(rpc::Service(db.clone())))
}

struct Files;

#[tonic::async_trait]
impl Importer for Files {
    fn kinds(&self) -> &'static [(&'static str, &'static formats::Kind)] {
        &[("statement", &formats::STATEMENT), ("ledger", &formats::LEDGER)]
    }

    async fn load(&self, tx: &mut Tx, job: &Job, tally: &mut Tally) -> Result<formats::Report> {
        load::load(tx, job, tally).await
    }

    async fn unload(&self, tx: &mut Tx, import: ImportId) -> Result<()> {
        crate::guard::lines_leaving(tx, import).await?;
        lines::delete(tx, import).await?;
        statements::delete(tx, import).await?;
        accounts::delete_unused(tx, import).await
    }
}
