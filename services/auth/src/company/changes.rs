//! Whoever chooses the provider chooses who is in each group, so a change needs a second admin.

use domain::{Caller, Error, Event, Human, PersonId, Result};
use platform::Tx;
use wire::auth::{CompanyOutcome, ProviderSettings};

use super::{
    Company, mappings,
    provider::{Provider, ProviderId, secret_place},
    settings::{Settings, optional_line},
    standing,
};
use crate::{
    Auth,
    grants::{begin_as_admin, rule},
    members,
};

pub(super) async fn set(
    company: &Company,
    by: &Caller,
    given: ProviderSettings,
) -> Result<CompanyOutcome> {
    let mut settings = Settings::parse(&given)?;
    let secret = optional_line("The client secret", &given.client_secret)?;
    settings.issuer = company.upstream.confirm_issuer(&settings.issuer).await?;
    let place = secret_place(by.tenant, &settings.issuer);
    let sealed = secret.map(|secret| company.auth.keys.seal(&place, secret));

    let mut tx = begin_as_admin(&company.auth, by).await?;
    let current = Provider::in_force(&mut tx).await?;
    let current = current.filter(|current| current.settings.issuer == settings.issuer);
    if current.is_none() && sealed.is_none() {
        return Err(Error::invalid("Give the client secret for this issuer."));
    }
    // A secret signs nobody in, and one that has expired must be quick to replace.
    if let Some(current) = current.filter(|current| current.settings == settings) {
        if sealed.is_some() {
            let replace = sqlx::query("update providers set client_secret = $1 where approved");
            replace.bind(sealed).execute(&mut *tx).await?;
            tx.commit(event("provider.secret_replaced", &current)).await?;
        }
        return Ok(CompanyOutcome { id: current.id.to_string(), pending: false });
    }

    let id = ProviderId::generate();
    let change = Provider {
        tenant_id: by.tenant,
        id,
        settings,
        client_secret: sealed,
        set_by: by.person,
        set_at: tx.now(),
    };
    // A provider of an API token's choosing could put anyone in a group that approves.
    let needs_a_person = by.human().is_err() && mappings::any_approves(&mut tx).await?;
    if needs_a_person || rule::second_admin(&mut tx, by.person).await?.is_needed() {
        discard_waiting(&mut tx).await?;
        store(&mut tx, &change, false).await?;
        tx.commit(event("provider.change_requested", &change)).await?;
        return Ok(CompanyOutcome { id: id.to_string(), pending: true });
    }
    Ok(CompanyOutcome { id: put_in_force(tx, change).await?.to_string(), pending: false })
}

pub(super) async fn approve(auth: &Auth, by: Human<'_>, id: ProviderId) -> Result<()> {
    let mut tx = begin_as_admin(auth, &by).await?;
    let change = waiting(&mut tx, id).await?;
    if change.set_by == by.person {
        rule::second_admin(&mut tx, by.person).await?.allows_own_approval()?;
    }
    put_in_force(tx, change).await.map(drop)
}

pub(super) async fn discard(auth: &Auth, by: &Caller, id: ProviderId) -> Result<()> {
    let mut tx = begin_as_admin(auth, by).await?;
    let change = waiting(&mut tx, id).await?;
    discard_waiting(&mut tx).await?;
    tx.commit(event("provider.change_discarded", &change)).await
}

pub(super) async fn disconnect(auth: &Auth, by: &Caller) -> Result<()> {
    let mut tx = begin_as_admin(auth, by).await?;
    let current =
        Provider::in_force(&mut tx).await?.ok_or_else(|| Error::not_found("A provider"))?;
    discard_waiting(&mut tx).await?;
    end_connection(&mut tx).await?;
    tx.commit(event("provider.disconnected", &current)).await
}

async fn put_in_force(mut tx: Tx, mut change: Provider) -> Result<ProviderId> {
    discard_waiting(&mut tx).await?;
    match Provider::in_force(&mut tx).await? {
        Some(current) if current.settings.issuer == change.settings.issuer => {
            change.id = current.id;
            change.client_secret = change.client_secret.or(current.client_secret);
        }
        _ => end_connection(&mut tx).await?,
    }
    store(&mut tx, &change, true).await?;
    standing::settle_everyone(&mut tx).await?;
    tx.commit(event("provider.set", &change)).await?;
    Ok(change.id)
}

/// Nothing would be left to end the access of those who have no password, so it ends now.
async fn end_connection(tx: &mut Tx) -> Result<()> {
    let stranded = sqlx::query_scalar(
        "select person_id from identities join credentials using (tenant_id, person_id)
           join current_members using (tenant_id, person_id) where password_hash is null",
    );
    let stranded: Vec<PersonId> = stranded.fetch_all(&mut **tx).await?;
    for person in stranded {
        let removed = members::remove(tx, person).await?;
        tx.record(removed.fact("via", "provider")).await?;
    }
    sqlx::query("delete from providers where approved").execute(&mut **tx).await?;
    Ok(())
}

async fn waiting(tx: &mut Tx, id: ProviderId) -> Result<Provider> {
    let change = Provider::waiting(tx).await?.filter(|change| change.id == id);
    change.ok_or_else(|| Error::not_found("That change"))
}

async fn discard_waiting(tx: &mut Tx) -> Result<()> {
    sqlx::query("delete from providers where not approved").execute(&mut **tx).await?;
    Ok(())
}

async fn store(tx: &mut Tx, provider: &Provider, approved: bool) -> Result<()> {
    let settings = &provider.settings;
    sqlx::query(
        "insert into providers (id, approved, issuer, client_id, client_secret, groups_claim,
                                hosted_domain, default_role, set_by, set_at)
         values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
         on conflict (tenant_id, id) do update
           set client_id = $4, client_secret = $5, groups_claim = $6, hosted_domain = $7,
               default_role = $8, set_by = $9, set_at = $10",
    )
    .bind(provider.id)
    .bind(approved)
    .bind(&settings.issuer)
    .bind(&settings.client_id)
    .bind(&provider.client_secret)
    .bind(&settings.groups_claim)
    .bind(&settings.hosted_domain)
    .bind(settings.default_role)
    .bind(provider.set_by)
    .bind(provider.set_at)
    .execute(&mut **tx)
    .await?;
    Ok(())
}

fn event(action: &'static str, provider: &Provider) -> Event {
    let event = Event::change(action).fact("provider_id", provider.id);
    let event = event.fact("issuer", &provider.settings.issuer).fact("asked_by", provider.set_by);
    event.fact("default_role", provider.settings.default_role)
}
