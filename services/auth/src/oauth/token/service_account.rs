//! The client credentials grant.

use domain::Event;

use super::{Grant, Request, Tokens};
use crate::{
    apps::policy::Policy,
    oauth::{
        Outcome, Refusal,
        client::{Client, Source},
    },
};

pub(super) async fn sign_in(request: &Request<'_>) -> Outcome<Tokens> {
    let (client, asked) = (&request.client, request.form.scopes()?);
    let Source::ServiceAccount(tenant, connection) = client.source else {
        let message = "Only a service account may use client_credentials.";
        return Err(Refusal::new("unauthorized_client", message));
    };
    let ended = || Refusal::client("This service account has ended, or has a new credential.");
    let mut tx = request.server.auth.db.begin_as_system(tenant).await?;
    Policy::lock(&mut tx).await?;
    let mut grant = Grant::lock(tx, request, connection).await?.ok_or_else(ended)?;
    // Its credential was checked before the lock was taken.
    if !grant.live || Client::of_tenant(&mut grant.tx, &client.id).await?.as_ref() != Some(client) {
        return grant.refuse(ended()).await;
    }
    if let Err(barred) = Policy::load(&mut grant.tx).await?.admit(&[&client.id], true) {
        return grant.refuse(Refusal::new("unauthorized_client", barred.message)).await;
    }
    // Clients ask for whatever the server advertises, so they get the part that is theirs.
    let scopes = asked.unwrap_or(grant.scopes).intersect(grant.scopes);
    if scopes.is_empty() {
        let message = format!("This service account has only these scopes: {}", grant.scopes);
        return grant.refuse(Refusal::new("invalid_scope", message)).await;
    }
    grant.issue(request, scopes, None, Event::auth("token.issued")).await
}
