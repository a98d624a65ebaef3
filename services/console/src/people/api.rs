//! The same through the admin API, except approving a grant, which takes a person.

use axum::{
    Json,
    extract::{Path, Query},
    http::StatusCode,
};
use serde::Deserialize;
use utoipa_axum::routes;
use wire::auth::{
    IssuedLink, LinkRef, Me, Member, MemberList, NewInvitation, OpenLinkList, PendingGrantList,
    PendingGrantRef, PersonRef, RoleChange, RoleOutcome, SignInPolicy,
};

use super::{
    ADMIN,
    list::{self, Filter},
    people,
};
use crate::{Reply, Routes, Visit};

type Issued = (StatusCode, Json<IssuedLink>);

pub fn routes(routes: &mut Routes) {
    routes.api("people.me", &[], routes!(me));
    routes.api("people.list", ADMIN, routes!(members));
    routes.api("people.show", ADMIN, routes!(member));
    routes.api("people.set_role", ADMIN, routes!(set_role));
    routes.api("people.remove", ADMIN, routes!(remove));
    routes.api("people.reset_password", ADMIN, routes!(reset));
    routes.api("invitations.create", ADMIN, routes!(invite));
    routes.api("links.list", ADMIN, routes!(links));
    routes.api("links.cancel", ADMIN, routes!(cancel_link));
    routes.api("pending_grants.list", ADMIN, routes!(pending_grants));
    routes.api("pending_grants.decline", ADMIN, routes!(decline));
    routes.api("sign_in_policy.read", ADMIN, routes!(policy));
    routes.api("sign_in_policy.change", ADMIN, routes!(set_policy));
}

/// Say whose token this is
#[utoipa::path(get, path = "/api/v1/me", responses((status = OK, body = Me)))]
async fn me(visit: Visit) -> Reply<Json<Me>> {
    Ok(Json(people(&visit).who_am_i(visit.request(())).await?.into_inner()))
}

/// List the members
#[utoipa::path(get, path = "/api/v1/members", params(Filter),
    responses((status = OK, body = MemberList)))]
async fn members(visit: Visit, Query(filter): Query<Filter>) -> Reply<Json<MemberList>> {
    Ok(Json(list::members(&visit, &filter).await?))
}

/// Read one member
#[utoipa::path(get, path = "/api/v1/members/{id}", params(("id" = String, Path)),
    responses((status = OK, body = Member)))]
async fn member(visit: Visit, Path(person_id): Path<String>) -> Reply<Json<Member>> {
    Ok(Json(people(&visit).get_member(visit.request(PersonRef { person_id })).await?.into_inner()))
}

#[derive(Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
struct NewRole {
    /// `admin`, `controller`, `accountant`, `ap_clerk`, `approver`, `analyst`, `auditor` or `viewer`.
    role: String,
}

/// Change a member's role
///
/// A role that brings the right to approve waits for a second admin, where there is one.
#[utoipa::path(put, path = "/api/v1/members/{id}/role", params(("id" = String, Path)),
    request_body = NewRole,
    responses((status = OK, body = RoleOutcome, description = "Changed"),
              (status = ACCEPTED, body = RoleOutcome, description = "Waiting for a second admin")))]
async fn set_role(
    visit: Visit,
    Path(person_id): Path<String>,
    Json(NewRole { role }): Json<NewRole>,
) -> Reply<(StatusCode, Json<RoleOutcome>)> {
    let outcome =
        people(&visit).set_role(visit.request(RoleChange { person_id, role })).await?.into_inner();
    let status =
        if outcome.pending_grant_id.is_some() { StatusCode::ACCEPTED } else { StatusCode::OK };
    Ok((status, Json(outcome)))
}

/// Remove a member, and end all their access
#[utoipa::path(delete, path = "/api/v1/members/{id}", params(("id" = String, Path)),
    responses((status = NO_CONTENT)))]
async fn remove(visit: Visit, Path(person_id): Path<String>) -> Reply<StatusCode> {
    people(&visit).remove_member(visit.request(PersonRef { person_id })).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Make a link with which a member sets a new password
#[utoipa::path(post, path = "/api/v1/members/{id}/reset-link", params(("id" = String, Path)),
    responses((status = CREATED, body = IssuedLink)))]
async fn reset(visit: Visit, Path(person_id): Path<String>) -> Reply<Issued> {
    let link = people(&visit).issue_reset(visit.request(PersonRef { person_id })).await?;
    Ok((StatusCode::CREATED, Json(link.into_inner())))
}

/// Make an invitation link
///
/// It replaces any earlier invitation to the address.
#[utoipa::path(post, path = "/api/v1/invitations", request_body = NewInvitation,
    responses((status = CREATED, body = IssuedLink)))]
async fn invite(visit: Visit, Json(new): Json<NewInvitation>) -> Reply<Issued> {
    Ok((StatusCode::CREATED, Json(people(&visit).invite(visit.request(new)).await?.into_inner())))
}

/// List the invitations and reset links that are still open
#[utoipa::path(get, path = "/api/v1/links", responses((status = OK, body = OpenLinkList)))]
async fn links(visit: Visit) -> Reply<Json<OpenLinkList>> {
    Ok(Json(people(&visit).list_links(visit.request(())).await?.into_inner()))
}

/// Cancel an invitation or a reset link
#[utoipa::path(delete, path = "/api/v1/links/{id}", params(("id" = String, Path)),
    responses((status = NO_CONTENT)))]
async fn cancel_link(visit: Visit, Path(link_id): Path<String>) -> Reply<StatusCode> {
    people(&visit).cancel_link(visit.request(LinkRef { link_id })).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the approval rights that wait for a second admin
#[utoipa::path(get, path = "/api/v1/pending-grants",
    responses((status = OK, body = PendingGrantList)))]
async fn pending_grants(visit: Visit) -> Reply<Json<PendingGrantList>> {
    Ok(Json(people(&visit).list_pending_grants(visit.request(())).await?.into_inner()))
}

/// Decline or withdraw a request for approval rights
#[utoipa::path(delete, path = "/api/v1/pending-grants/{id}", params(("id" = String, Path)),
    responses((status = NO_CONTENT)))]
async fn decline(visit: Visit, Path(pending_grant_id): Path<String>) -> Reply<StatusCode> {
    people(&visit).decline_grant(visit.request(PendingGrantRef { pending_grant_id })).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Read whether sign-in requires a second factor
#[utoipa::path(get, path = "/api/v1/sign-in-policy", responses((status = OK, body = SignInPolicy)))]
async fn policy(visit: Visit) -> Reply<Json<SignInPolicy>> {
    Ok(Json(people(&visit).get_sign_in_policy(visit.request(())).await?.into_inner()))
}

/// Require a second factor at sign-in, or stop requiring it
#[utoipa::path(put, path = "/api/v1/sign-in-policy", request_body = SignInPolicy,
    responses((status = NO_CONTENT)))]
async fn set_policy(visit: Visit, Json(policy): Json<SignInPolicy>) -> Reply<StatusCode> {
    people(&visit).set_sign_in_policy(visit.request(policy)).await?;
    Ok(StatusCode::NO_CONTENT)
}
