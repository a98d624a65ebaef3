//! Token revocation (RFC 7009).

use axum::{extract::State, http::HeaderMap};
use domain::Event;
use platform::secrets::sha256;

use super::{
    Outcome, Server, client,
    parameters::Parameters,
    token::{Grant, Request},
};
use crate::connections;

/// An access token ends alone, and a refresh token takes its connection with it. The reply is the
/// same for a token that is unknown or another client's, so it tells nothing.
pub async fn revoke(
    State(server): State<Server>,
    headers: HeaderMap,
    form: Parameters,
) -> Outcome<()> {
    server.requests.check(&headers)?;
    let client = client::authenticate(&server, &headers, &form).await?;
    let request = Request { server: &server, client, form, source_ip: wire::source_ip(&headers) };
    let token = request.form.required("token")?;
    let Some(mut grant) = Grant::of_secret(&request, token).await? else { return Ok(()) };

    let (tx, hash) = (&mut grant.tx, sha256(token));
    let removed = sqlx::query("delete from tokens where hash = $1").bind(hash);
    let family = sqlx::query("select from refresh_tokens where hash = $1").bind(hash);
    let kind = if removed.execute(&mut **tx).await?.rows_affected() > 0 {
        "access_token"
    } else if family.fetch_optional(&mut **tx).await?.is_some()
        && connections::revoke(tx, grant.connection).await?
    {
        "refresh_token"
    } else {
        return Ok(());
    };
    Ok(grant.tx.commit(Event::auth("token.revoked").fact("token_type", kind)).await?)
}
