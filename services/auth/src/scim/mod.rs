//! SCIM 2.0 (RFC 7643 and 7644): a company pushes its directory, so that leaving it ends access.

mod discovery;
mod filter;
mod gate;
mod groups;
mod json;
pub(crate) mod matching;
mod patch;
mod refusal;
mod resource;
pub(crate) mod tokens;
mod users;

use std::sync::Arc;

use axum::{Router, extract::DefaultBodyLimit, middleware::from_fn_with_state, routing::get};
use domain::{Caller, Error, Result};
use platform::Context;
use refusal::Refusal;
use wire::auth::ScimStatus;

use crate::Auth;

const BASE_PATH: &str = "/scim/v2";
/// A group that holds every user, each with a display name.
const MOST_BODY_BYTES: usize = 8 * 1024 * 1024;

pub(crate) fn routes(auth: &Arc<Auth>, context: &Context, recorder: wire::Recorder) -> Router {
    let routes = Router::new()
        .route("/ServiceProviderConfig", get(discovery::configuration))
        .route("/ResourceTypes", get(discovery::resource_types))
        .route("/ResourceTypes/{id}", get(discovery::resource_types))
        .route("/Schemas", get(discovery::schemas))
        .route("/Schemas/{id}", get(discovery::schemas))
        .route("/Users", get(users::list).post(users::create))
        .route(
            "/Users/{id}",
            get(users::show).put(users::replace).patch(users::patch).delete(users::delete),
        )
        .route("/Groups", get(groups::list).post(groups::create))
        .route(
            "/Groups/{id}",
            get(groups::show).put(groups::replace).patch(groups::patch).delete(groups::delete),
        )
        .fallback(async || Refusal::from(Error::not_found("That endpoint")))
        .layer(DefaultBodyLimit::max(MOST_BODY_BYTES))
        .layer(from_fn_with_state(gate::Gate::new(auth, context, recorder), gate::admit));
    Router::new().nest_service(BASE_PATH, routes)
}

pub(crate) async fn status(auth: &Auth, caller: &Caller) -> Result<ScimStatus> {
    let mut db = auth.db.read(caller.tenant).await?;
    let counts = sqlx::query_as(
        "select (select count(*) from scim_users where active),
                (select count(*) from scim_users join identities on subject = external_id where active),
                (select count(*) from scim_groups),
                (select count(*) from current_members member
                  where not exists (select from scim_users where active and
                    (person_id = member.person_id or email = member.email or name_key = member.email)))",
    );
    let (active_users, linked_users, groups, uncovered_members) =
        counts.fetch_one(&mut *db).await?;
    Ok(ScimStatus {
        base_url: format!("{}{BASE_PATH}", auth.public_url),
        tokens: tokens::list(&mut db).await?,
        active_users,
        linked_users,
        groups,
        uncovered_members,
    })
}
