//! The same through the admin API, except making an API token, which takes a person.

use axum::{
    Json,
    extract::{Path, Query},
    http::StatusCode,
};
use serde::Deserialize;
use utoipa_axum::routes;
use wire::auth::{
    ApiTokens, AppPolicy, AppPolicyChange, AppPolicyChanged, AppTarget, ClientCredentials,
    ConnectedApps, NewOauthClient, NewServiceAccount, NewServiceAccountCredential, OauthClients,
    ServiceAccounts,
};

use super::{
    ADMIN, apps,
    connections::{self, Position},
};
use crate::{Reply, Routes, Visit};

type Created = (StatusCode, Json<ClientCredentials>);

pub fn routes(routes: &mut Routes) {
    routes.api("apps.list", ADMIN, routes!(list_connections));
    routes.api("apps.disconnect", ADMIN, routes!(disconnect));
    routes.api("app_policy.read", ADMIN, routes!(read_policy));
    routes.api("app_policy.change", ADMIN, routes!(change_policy));
    routes.api("oauth_clients.list", ADMIN, routes!(list_clients));
    routes.api("oauth_clients.create", ADMIN, routes!(create_client));
    routes.api("oauth_clients.delete", ADMIN, routes!(delete_client));
    routes.api("service_accounts.list", ADMIN, routes!(list_accounts));
    routes.api("service_accounts.create", ADMIN, routes!(create_account));
    routes.api("service_accounts.replace_credential", ADMIN, routes!(replace_credential));
    routes.api("service_accounts.end", ADMIN, routes!(end_account));
    routes.api("api_tokens.list", ADMIN, routes!(list_tokens));
    routes.api("api_tokens.revoke", ADMIN, routes!(revoke_token));
}

/// List the apps that people have connected
#[utoipa::path(get, path = "/api/v1/connections", params(Position),
    responses((status = OK, body = ConnectedApps)))]
async fn list_connections(visit: Visit, Query(at): Query<Position>) -> Reply<Json<ConnectedApps>> {
    connections::list(&visit, true, at).await.map(Json)
}

/// Disconnect one person's app
#[utoipa::path(delete, path = "/api/v1/connections/{id}", params(("id" = String, Path)),
    responses((status = NO_CONTENT)))]
async fn disconnect(visit: Visit, Path(id): Path<String>) -> Reply<StatusCode> {
    apps(&visit).disconnect_app(visit.request(AppTarget { id })).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Read which apps may connect
#[utoipa::path(get, path = "/api/v1/app-policy", responses((status = OK, body = AppPolicy)))]
async fn read_policy(visit: Visit) -> Reply<Json<AppPolicy>> {
    Ok(Json(apps(&visit).get_app_policy(visit.request(())).await?.into_inner()))
}

/// Allow or block apps, or cut them all off
///
/// Every connection that the changed policy would not let in is ended.
#[utoipa::path(patch, path = "/api/v1/app-policy", request_body = AppPolicyChange,
    responses((status = OK, body = AppPolicyChanged)))]
async fn change_policy(
    visit: Visit,
    Json(change): Json<AppPolicyChange>,
) -> Reply<Json<AppPolicyChanged>> {
    Ok(Json(apps(&visit).change_app_policy(visit.request(change)).await?.into_inner()))
}

/// List the registered OAuth clients
#[utoipa::path(get, path = "/api/v1/oauth-clients", responses((status = OK, body = OauthClients)))]
async fn list_clients(visit: Visit) -> Reply<Json<OauthClients>> {
    Ok(Json(apps(&visit).list_oauth_clients(visit.request(())).await?.into_inner()))
}

/// Register an OAuth client
#[utoipa::path(post, path = "/api/v1/oauth-clients", request_body = NewOauthClient,
    responses((status = CREATED, body = ClientCredentials)))]
async fn create_client(visit: Visit, Json(client): Json<NewOauthClient>) -> Reply<Created> {
    let created = apps(&visit).create_oauth_client(visit.request(client)).await?;
    Ok((StatusCode::CREATED, Json(created.into_inner())))
}

/// Delete an OAuth client, and end its connections
#[utoipa::path(delete, path = "/api/v1/oauth-clients/{id}", params(("id" = String, Path)),
    responses((status = NO_CONTENT)))]
async fn delete_client(visit: Visit, Path(id): Path<String>) -> Reply<StatusCode> {
    apps(&visit).delete_oauth_client(visit.request(AppTarget { id })).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the service accounts
#[utoipa::path(get, path = "/api/v1/service-accounts",
    responses((status = OK, body = ServiceAccounts)))]
async fn list_accounts(visit: Visit) -> Reply<Json<ServiceAccounts>> {
    Ok(Json(apps(&visit).list_service_accounts(visit.request(())).await?.into_inner()))
}

/// Create a service account
///
/// It comes with a secret only if you are its owner. Another owner sets one in the console.
#[utoipa::path(post, path = "/api/v1/service-accounts", request_body = NewServiceAccount,
    responses((status = CREATED, body = ClientCredentials)))]
async fn create_account(visit: Visit, Json(account): Json<NewServiceAccount>) -> Reply<Created> {
    let created = apps(&visit).create_service_account(visit.request(account)).await?;
    Ok((StatusCode::CREATED, Json(created.into_inner())))
}

#[derive(Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
struct ServiceAccountCredential {
    /// A JSON Web Key Set, for `private_key_jwt`. Without one, a secret is made.
    #[schema(value_type = Option<Object>)]
    jwks: Option<serde_json::Value>,
}

/// Replace the credential of a service account that you own
#[utoipa::path(post, path = "/api/v1/service-accounts/{id}/credential",
    params(("id" = String, Path)), request_body = ServiceAccountCredential,
    responses((status = CREATED, body = ClientCredentials)))]
async fn replace_credential(
    visit: Visit,
    Path(id): Path<String>,
    Json(credential): Json<ServiceAccountCredential>,
) -> Reply<Created> {
    let request =
        NewServiceAccountCredential { id, jwks: credential.jwks.map(|set| set.to_string()) };
    let made = apps(&visit).replace_service_account_credential(visit.request(request)).await?;
    Ok((StatusCode::CREATED, Json(made.into_inner())))
}

/// End a service account
#[utoipa::path(delete, path = "/api/v1/service-accounts/{id}", params(("id" = String, Path)),
    responses((status = NO_CONTENT)))]
async fn end_account(visit: Visit, Path(id): Path<String>) -> Reply<StatusCode> {
    apps(&visit).end_service_account(visit.request(AppTarget { id })).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the admin API tokens
#[utoipa::path(get, path = "/api/v1/api-tokens", responses((status = OK, body = ApiTokens)))]
async fn list_tokens(visit: Visit) -> Reply<Json<ApiTokens>> {
    Ok(Json(apps(&visit).list_api_tokens(visit.request(())).await?.into_inner()))
}

/// Revoke an admin API token
#[utoipa::path(delete, path = "/api/v1/api-tokens/{id}", params(("id" = String, Path)),
    responses((status = NO_CONTENT)))]
async fn revoke_token(visit: Visit, Path(id): Path<String>) -> Reply<StatusCode> {
    apps(&visit).revoke_api_token(visit.request(AppTarget { id })).await?;
    Ok(StatusCode::NO_CONTENT)
}
