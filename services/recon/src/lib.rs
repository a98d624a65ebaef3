//! Statements, ledger lines, matches, exceptions, adjusting entries and the close.

mod accounts;
mod actions;
mod adjustments;
mod aliases;
mod allocations;
mod books;
mod close;
mod exceptions;
mod guard;
mod history;
mod input;
mod lines;
mod manual_work;
mod matches;
mod overview;
mod passes;
mod people;
mod service;

use approval::Approvals;
use tonic::service::Routes;
use wire::recon::reconciliation_server::ReconciliationServer;

use crate::{passes::Worker, service::Recon};

pub async fn start(context: &platform::Context) -> anyhow::Result<axum::Router> {
    let db = context.database().await?;
    let approvals = Approvals::new(db.clone(), &context.public_url);
    let routes = books::add_services(Routes::new(approvals.server()), context, &db);
    let worker = Worker::start(db.clone(), &context.tasks);
    let recon = Recon { db, approvals, worker };
    Ok(routes.add_service(ReconciliationServer::new(recon)).into_axum_router())
}
