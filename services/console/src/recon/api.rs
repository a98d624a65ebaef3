//! Reconciliation in the admin API. A program can propose and read, but never confirm or sign.

use axum::{
    Json,
    extract::{Path, Query},
};
use domain::Scope;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;
use wire::recon::{
    AccountChoice, AwaitPassRequest, JournalExport, OpeningPosition, Pass, ReconOverview,
    ReconciliationStatement, RunPassRequest, SummaryRequest,
};

use super::{READ, WRITE, adjustments, client};
use crate::{Reply, Routes, Visit};

pub fn routes(routes: &mut Routes) {
    routes.api("recon.status", READ, routes!(status));
    routes.api("recon.run_pass", WRITE, routes!(run_pass));
    routes.api("recon.pass", READ, routes!(pass));
    routes.api("recon.statements", READ, routes!(statements));
    routes.api("recon.opening", &[Scope::Import], routes!(set_opening));
    routes.api("recon.export", WRITE, routes!(export));
    routes.api("recon.download", &[Scope::ReconRead, Scope::TextRead], routes!(download));
}

/// Each account's matched lines, proposals, exceptions and lock.
#[utoipa::path(get, path = "/api/v1/recon/status", responses((status = 200, body = ReconOverview)))]
async fn status(visit: Visit) -> Reply<Json<ReconOverview>> {
    Ok(Json(client(&visit).overview(visit.request(AccountChoice::default())).await?.into_inner()))
}

/// Starts a pass that proposes matches.
#[utoipa::path(post, path = "/api/v1/recon/passes", request_body = RunPassRequest, responses((status = 200, body = Pass)))]
async fn run_pass(visit: Visit, Json(request): Json<RunPassRequest>) -> Reply<Json<Pass>> {
    Ok(Json(client(&visit).run_pass(visit.request(request)).await?.into_inner()))
}

/// A pass's progress.
#[utoipa::path(get, path = "/api/v1/recon/passes/{id}", params(("id" = String, Path)), responses((status = 200, body = Pass)))]
async fn pass(visit: Visit, Path(id): Path<String>) -> Reply<Json<Pass>> {
    let request = visit.request(AwaitPassRequest { id, wait_seconds: 0 });
    Ok(Json(client(&visit).await_pass(request).await?.into_inner()))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AsOf {
    /// An account's id or name. All accounts by default.
    account: Option<String>,
    /// Today by default.
    as_of: Option<String>,
}

/// Each account's reconciliation statement as of a day.
#[utoipa::path(get, path = "/api/v1/recon/statements", params(AsOf), responses((status = 200, body = Vec<ReconciliationStatement>)))]
async fn statements(
    visit: Visit,
    Query(query): Query<AsOf>,
) -> Reply<Json<Vec<ReconciliationStatement>>> {
    let request =
        SummaryRequest { account: query.account, as_of: query.as_of, ..Default::default() };
    Ok(Json(client(&visit).summarise(visit.request(request)).await?.into_inner().statements))
}

/// Sets the two balances from which an account's books begin.
#[utoipa::path(put, path = "/api/v1/recon/opening", request_body = OpeningPosition, responses((status = 200, body = OpeningPosition)))]
async fn set_opening(
    visit: Visit,
    Json(opening): Json<OpeningPosition>,
) -> Reply<Json<OpeningPosition>> {
    Ok(Json(client(&visit).set_opening(visit.request(opening)).await?.into_inner()))
}

/// Gathers up to 1,000 approved adjusting entries into a new export.
#[utoipa::path(post, path = "/api/v1/recon/exports", responses((status = 200, body = JournalExport)))]
async fn export(visit: Visit) -> Reply<Json<JournalExport>> {
    Ok(Json(client(&visit).export_adjustments(visit.request(())).await?.into_inner()))
}

/// An export's journal, as CSV.
#[utoipa::path(get, path = "/api/v1/recon/exports/{number}", params(("number" = u32, Path)), responses((status = 200, content_type = "text/csv", body = String)))]
async fn download(visit: Visit, number: Path<u32>) -> Reply {
    adjustments::download(visit, number).await
}
