//! What an admin is shown of company sign-in.

use std::collections::HashMap;

use domain::{Caller, PersonId, Result, Timestamp};
use wire::auth::{self as shown, BarredPerson, CompanySignIn, GroupMapping};

use super::{Company, START_PATH, flow::slug, mappings::Mapping, provider::Provider};
use crate::grants::rule::SecondAdmin;

pub(super) async fn read(company: &Company, caller: &Caller) -> Result<CompanySignIn> {
    let auth = &company.auth;
    let mut db = auth.db.read(caller.tenant).await?;
    let slug = slug(&mut db).await?;
    let authors = sqlx::query_as(
        "select person_id, email from members
          where person_id in (select set_by from providers union select set_by from group_mappings)",
    );
    let authors: HashMap<PersonId, String> =
        authors.fetch_all(&mut *db).await?.into_iter().collect();
    let second_admin = SecondAdmin::find(&mut db, caller.person, auth.now()).await?;
    let own_refusal = second_admin.allows_own_approval().err().map(|refusal| refusal.message);
    let blocked = |pending, by| own_refusal.clone().filter(|_| pending && by == caller.person);

    let provider = |provider: Provider, pending| shown::Provider {
        id: provider.id.to_string(),
        settings: Some(provider.settings.into()),
        set_by: authors[&provider.set_by].clone(),
        set_at: wire::time(provider.set_at),
        blocked: blocked(pending, provider.set_by),
    };
    let mapping = |mapping: Mapping| GroupMapping {
        id: mapping.id.to_string(),
        group: mapping.group_name,
        role: mapping.role.to_string(),
        set_by: authors[&mapping.set_by].clone(),
        pending: !mapping.approved,
        blocked: blocked(!mapping.approved, mapping.set_by),
    };
    let person = |(id, email, removed_at): (PersonId, String, Timestamp)| BarredPerson {
        person_id: id.to_string(),
        email,
        removed_at: wire::time(removed_at),
    };
    let mut mappings: Vec<Mapping> =
        sqlx::query_as("select * from group_mappings order by group_name")
            .fetch_all(&mut *db)
            .await?;
    mappings.sort_by_key(|mapping| mapping.role);
    let barred = sqlx::query_as(
        "select person_id, email, removed_at from identities join members using (tenant_id, person_id)
          where removed_at is not null and returns_with is null order by removed_at desc limit 200",
    );
    Ok(CompanySignIn {
        redirect_uri: company.redirect_uri(&slug),
        sign_in_url: format!("{}{START_PATH}?organisation={slug}", auth.public_url),
        provider: Provider::in_force(&mut db).await?.map(|found| provider(found, false)),
        pending_change: Provider::waiting(&mut db).await?.map(|found| provider(found, true)),
        mappings: mappings.into_iter().map(mapping).collect(),
        barred: barred.fetch_all(&mut *db).await?.into_iter().map(person).collect(),
    })
}
