//! The admin API. It can ask for a change that needs a second admin, and never approve one.

use axum::{Json, extract::Path, http::StatusCode};
use utoipa_axum::routes;
use wire::auth::{
    CompanyOutcome, CompanyRef, CompanySignIn, NewGroupMapping, NewScimToken, ProviderSettings,
    ScimStatus, ScimTokenSecret,
};

use super::{ADMIN, client};
use crate::{Reply, Routes, Visit};

pub fn routes(routes: &mut Routes) {
    routes.api("company_sign_in.show", ADMIN, routes!(get_company_sign_in));
    routes.api("provider.set", ADMIN, routes!(set_provider));
    routes.api("provider.disconnect", ADMIN, routes!(disconnect_provider));
    routes.api("provider.discard", ADMIN, routes!(discard_provider_change));
    routes.api("company_people.readmit", ADMIN, routes!(readmit));
    routes.api("group_mappings.add", ADMIN, routes!(add_group_mapping));
    routes.api("group_mappings.remove", ADMIN, routes!(remove_group_mapping));
    routes.api("scim.show", ADMIN, routes!(get_scim));
    routes.api("scim_tokens.create", ADMIN, routes!(create_scim_token));
    routes.api("scim_tokens.revoke", ADMIN, routes!(revoke_scim_token));
}

/// Show the provider, a change that waits, and the group mappings
#[utoipa::path(get, path = "/api/v1/company-sign-in", responses((status = 200, body = CompanySignIn)))]
async fn get_company_sign_in(visit: Visit) -> Reply<Json<CompanySignIn>> {
    Ok(Json(client(&visit).get_company_sign_in(visit.request(())).await?.into_inner()))
}

/// Connect or change the identity provider
#[utoipa::path(put, path = "/api/v1/company-sign-in/provider", responses((status = 200, body = CompanyOutcome)))]
async fn set_provider(
    visit: Visit,
    Json(body): Json<ProviderSettings>,
) -> Reply<Json<CompanyOutcome>> {
    Ok(Json(client(&visit).set_provider(visit.request(body)).await?.into_inner()))
}

/// Disconnect the provider, and remove the members who have no password
#[utoipa::path(delete, path = "/api/v1/company-sign-in/provider", responses((status = 204)))]
async fn disconnect_provider(visit: Visit) -> Reply<StatusCode> {
    client(&visit).disconnect_provider(visit.request(())).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Discard a change of provider that waits
#[utoipa::path(delete, path = "/api/v1/company-sign-in/changes/{id}", params(("id" = String, Path)), responses((status = 204)))]
async fn discard_provider_change(visit: Visit, Path(id): Path<String>) -> Reply<StatusCode> {
    client(&visit).discard_provider_change(visit.request(CompanyRef { id })).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Let a removed person sign in through the company again
#[utoipa::path(post, path = "/api/v1/company-sign-in/people/{id}/readmit", params(("id" = String, Path)), responses((status = 204)))]
async fn readmit(visit: Visit, Path(id): Path<String>) -> Reply<StatusCode> {
    client(&visit).readmit(visit.request(CompanyRef { id })).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Map a group to a role
#[utoipa::path(post, path = "/api/v1/group-mappings", responses((status = 200, body = CompanyOutcome)))]
async fn add_group_mapping(
    visit: Visit,
    Json(body): Json<NewGroupMapping>,
) -> Reply<Json<CompanyOutcome>> {
    Ok(Json(client(&visit).add_group_mapping(visit.request(body)).await?.into_inner()))
}

/// Remove a mapping, and the roles that it gave
#[utoipa::path(delete, path = "/api/v1/group-mappings/{id}", params(("id" = String, Path)), responses((status = 204)))]
async fn remove_group_mapping(visit: Visit, Path(id): Path<String>) -> Reply<StatusCode> {
    client(&visit).remove_group_mapping(visit.request(CompanyRef { id })).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List SCIM tokens, and count what has been provisioned
#[utoipa::path(get, path = "/api/v1/scim", responses((status = 200, body = ScimStatus)))]
async fn get_scim(visit: Visit) -> Reply<Json<ScimStatus>> {
    Ok(Json(client(&visit).get_scim(visit.request(())).await?.into_inner()))
}

/// Create a SCIM token
#[utoipa::path(post, path = "/api/v1/scim/tokens", responses((status = 200, body = ScimTokenSecret)))]
async fn create_scim_token(
    visit: Visit,
    Json(body): Json<NewScimToken>,
) -> Reply<Json<ScimTokenSecret>> {
    Ok(Json(client(&visit).create_scim_token(visit.request(body)).await?.into_inner()))
}

/// Revoke a SCIM token
#[utoipa::path(delete, path = "/api/v1/scim/tokens/{id}", params(("id" = String, Path)), responses((status = 204)))]
async fn revoke_scim_token(visit: Visit, Path(id): Path<String>) -> Reply<StatusCode> {
    client(&visit).revoke_scim_token(visit.request(CompanyRef { id })).await?;
    Ok(StatusCode::NO_CONTENT)
}
