//! The authorization code: short-lived, single-use, and bound to client, redirect and verifier.

use chrono::TimeDelta;
use data_encoding::BASE64URL_NOPAD;
use domain::{ConnectionId, Event, Result, Timestamp};
use platform::{
    Tx,
    secrets::{self, same, sha256},
};

use super::{Grant, Request, Tokens, refresh};
use crate::oauth::{Outcome, Refusal, authorize::Authorization};

const LIFE: TimeDelta = TimeDelta::minutes(10);

pub async fn issue(
    tx: &mut Tx,
    connection: ConnectionId,
    request: &Authorization,
) -> Result<String> {
    let code = secrets::token("cf_code_");
    sqlx::query(
        "insert into consents
           (connection_id, redirect_uri, destination, code_hash, code_challenge, code_expires_at)
         values ($1, $2, $3, $4, $5, $6)",
    )
    .bind(connection)
    .bind(request.back.redirect.as_str())
    .bind(request.back.redirect.destination())
    .bind(sha256(&code))
    .bind(&request.code_challenge)
    .bind(tx.now() + LIFE)
    .execute(&mut **tx)
    .await?;
    Ok(code)
}

#[derive(sqlx::FromRow)]
struct Stored {
    redirect_uri: String,
    code_challenge: String,
    code_expires_at: Timestamp,
    redeemed: bool,
}

pub(super) async fn redeem(request: &Request<'_>) -> Outcome<Tokens> {
    let form = &request.form;
    let (code, verifier) = (form.required("code")?, form.required("code_verifier")?);
    let redirect = form.optional("redirect_uri")?;
    let unknown = || Refusal::grant("The code is not one that was issued to this client.");
    let mut grant = Grant::of_secret(request, code).await?.ok_or_else(unknown)?;
    let find = sqlx::query_as("select * from consents where code_hash = $1").bind(sha256(code));
    let stored: Stored = find.fetch_optional(&mut *grant.tx).await?.ok_or_else(unknown)?;

    // The verifier comes first, or anyone who found a used code in a log could end its connection.
    let fault = if !(43..=128).contains(&verifier.len()) {
        "code_verifier must have 43 to 128 characters."
    } else if !same(BASE64URL_NOPAD.encode(&sha256(verifier)), &stored.code_challenge) {
        "code_verifier does not match the code_challenge."
    } else if !grant.live {
        "The connection has been revoked."
    } else if stored.redeemed {
        let message = "The code was used before, so the tokens that it gave are revoked.";
        return grant.compromised("authorization_code_reuse", message).await;
    } else if redirect.is_some_and(|redirect| redirect != stored.redirect_uri) {
        "redirect_uri is not the one that the code was sent to."
    } else if stored.code_expires_at <= grant.tx.now() {
        "The code has expired."
    } else {
        let redeem = sqlx::query("update consents set redeemed = true where connection_id = $1");
        redeem.bind(grant.connection).execute(&mut *grant.tx).await?;
        let (first, scopes) = (refresh::begin_family(&mut grant).await?, grant.scopes);
        return grant.issue(request, scopes, Some(first), Event::auth("token.issued")).await;
    };
    grant.refuse(Refusal::grant(fault)).await
}
