//! The admin API can follow approvals. It has no route that decides one.

use axum::{
    Json,
    extract::{Path, Query},
};
use domain::ApprovalId;
use utoipa_axum::routes;
use wire::approval::ApprovalSummary;

use super::{
    READ,
    owners::{self, Gathered, Position},
};
use crate::{Reply, Routes, Visit};

pub fn routes(routes: &mut Routes) {
    routes.api("approvals.list", READ, routes!(waiting));
    routes.api("approvals.history", READ, routes!(history));
    routes.api("approvals.show", READ, routes!(show));
}

/// List the requests that wait for approval
#[utoipa::path(get, path = "/api/v1/approvals", params(Position),
    responses((status = OK, body = Gathered)))]
async fn waiting(visit: Visit, Query(from): Query<Position>) -> Reply<Json<Gathered>> {
    Ok(Json(owners::gather(&visit, true, &from).await?))
}

/// List the requests that no longer wait
#[utoipa::path(get, path = "/api/v1/approvals/history", params(Position),
    responses((status = OK, body = Gathered)))]
async fn history(visit: Visit, Query(from): Query<Position>) -> Reply<Json<Gathered>> {
    Ok(Json(owners::gather(&visit, false, &from).await?))
}

/// See where one request stands
#[utoipa::path(get, path = "/api/v1/approvals/{id}", params(("id" = String, Path)),
    responses((status = OK, body = ApprovalSummary)))]
async fn show(visit: Visit, Path(id): Path<ApprovalId>) -> Reply<Json<ApprovalSummary>> {
    Ok(Json(owners::find(&visit, id).await?.summary.unwrap_or_default()))
}
