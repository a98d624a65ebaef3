//! The admin API reads the policy and proposes changes. A person approves them in the console.

use axum::{Json, extract::Path, http::StatusCode};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;
use wire::{
    approval::{Change, PendingApproval, Rehearsal},
    entitlement::{GetPolicyRequest, PolicyDocument, PolicyDraft, PolicyHistory},
};

use super::{ADMIN, READ, policies, preview::rehearse};
use crate::{Reply, Routes, Visit};

#[derive(Serialize, ToSchema)]
struct PolicyPreview {
    changes: Vec<Change>,
    rehearsal: Rehearsal,
}

pub fn routes(routes: &mut Routes) {
    routes.api("policy.show", READ, routes!(in_force));
    routes.api("policy.history", READ, routes!(history));
    routes.api("policy.show_version", READ, routes!(version));
    routes.api("policy.preview", ADMIN, routes!(preview));
    routes.api("policy.propose", ADMIN, routes!(propose));
}

/// Read the policy in force
#[utoipa::path(get, path = "/api/v1/policy", responses((status = OK, body = PolicyDocument)))]
async fn in_force(visit: Visit) -> Reply<Json<PolicyDocument>> {
    Ok(Json(policies(&visit).get(visit.request(GetPolicyRequest::default())).await?.into_inner()))
}

/// List the policy's versions
#[utoipa::path(get, path = "/api/v1/policy/versions",
    responses((status = OK, body = PolicyHistory)))]
async fn history(visit: Visit) -> Reply<Json<PolicyHistory>> {
    Ok(Json(policies(&visit).history(visit.request(())).await?.into_inner()))
}

/// Read one version of the policy
#[utoipa::path(get, path = "/api/v1/policy/versions/{version}", params(("version" = i64, Path)),
    responses((status = OK, body = PolicyDocument)))]
async fn version(visit: Visit, Path(version): Path<i64>) -> Reply<Json<PolicyDocument>> {
    let wanted = GetPolicyRequest { version: Some(version) };
    Ok(Json(policies(&visit).get(visit.request(wanted)).await?.into_inner()))
}

/// See what a draft would change, and what it would have done to past decisions
#[utoipa::path(post, path = "/api/v1/policy/preview", request_body = PolicyDraft,
    responses((status = OK, body = PolicyPreview)))]
async fn preview(visit: Visit, Json(draft): Json<PolicyDraft>) -> Reply<Json<PolicyPreview>> {
    let changes =
        policies(&visit).compare(visit.request(draft.clone())).await?.into_inner().changes;
    Ok(Json(PolicyPreview { changes, rehearsal: rehearse(&visit, &draft.yaml).await? }))
}

/// Propose a new policy, for approval in the console
#[utoipa::path(post, path = "/api/v1/policy/proposals", request_body = PolicyDraft,
    responses((status = ACCEPTED, body = PendingApproval)))]
async fn propose(
    visit: Visit,
    Json(draft): Json<PolicyDraft>,
) -> Reply<(StatusCode, Json<PendingApproval>)> {
    let pending = policies(&visit).propose(visit.request(draft)).await?.into_inner();
    Ok((StatusCode::ACCEPTED, Json(pending)))
}
