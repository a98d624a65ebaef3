use axum::{
    body::Bytes,
    extract::{Path, Query},
    http::StatusCode,
    response::IntoResponse,
};
use domain::{Event, PersonId};
use platform::Tx;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::types::Json;
use uuid::Uuid;

use super::{
    gate::Call,
    json, matching,
    patch::Patch,
    refusal::{Outcome, Refusal},
    resource::{Kind, Wanted},
};
use crate::{company::standing, links};

pub(super) const USERS: Kind = Kind {
    name: "User",
    schema: "urn:ietf:params:scim:schemas:core:2.0:User",
    table: "scim_users",
    most: 50_000,
    key: "username",
    attributes: "attributes",
    memberships: (
        "groups",
        "select jsonb_agg(jsonb_build_object('value', group_id, 'display', display_name) order by group_id)
           from scim_memberships join scim_groups on scim_groups.id = group_id where user_id = resource.id",
    ),
};
const MOST_EMAILS: usize = 20;

/// All that is kept of a user.
#[derive(Serialize, Deserialize)]
#[serde(rename_all(serialize = "camelCase"))]
struct User {
    #[serde(rename(deserialize = "username"))]
    user_name: Option<String>,
    #[serde(rename(deserialize = "externalid"))]
    external_id: Option<String>,
    #[serde(rename(deserialize = "displayname"))]
    display_name: Option<String>,
    name: Option<Name>,
    emails: Option<Vec<Email>>,
    #[serde(default, deserialize_with = "json::flag")]
    active: Option<bool>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all(serialize = "camelCase"))]
struct Name {
    formatted: Option<String>,
    #[serde(rename(deserialize = "givenname"))]
    given_name: Option<String>,
    #[serde(rename(deserialize = "familyname"))]
    family_name: Option<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Email {
    value: Option<String>,
    r#type: Option<String>,
    #[serde(default, deserialize_with = "json::flag")]
    primary: Option<bool>,
}

#[derive(sqlx::FromRow)]
struct Stored {
    attributes: Value,
    external_id: Option<String>,
    active: bool,
    person_id: Option<PersonId>,
}

impl User {
    fn read(folded: Value) -> Outcome<Self> {
        let mut user: Self = json::read(folded)?;
        user.external_id.take_if(|id| id.is_empty());
        if user.user_name.as_ref().is_none_or(|name| name.trim().is_empty()) {
            return Err(Refusal::invalid("invalidValue", "userName is required."));
        }
        let emails = user.emails.get_or_insert_default();
        emails.retain(|email| email.value.is_some());
        emails.dedup();
        if emails.len() > MOST_EMAILS {
            return Err(Refusal::invalid(
                "invalidValue",
                format!("A user may have {MOST_EMAILS} emails."),
            ));
        }
        let names = user
            .name
            .iter()
            .flat_map(|name| [&name.formatted, &name.given_name, &name.family_name]);
        let emails = user.emails.iter().flatten().flat_map(|email| [&email.value, &email.r#type]);
        let own = [&user.user_name, &user.external_id, &user.display_name];
        json::check_text(own.into_iter().chain(names).chain(emails).flatten())?;
        Ok(user)
    }

    fn main_email(&self) -> Option<String> {
        let emails = self.emails.iter().flatten();
        let main = emails.min_by_key(|email| {
            (email.primary != Some(true), email.r#type.as_deref() != Some("work"))
        });
        Some(main?.value.as_ref()?.trim().to_lowercase())
    }
}

pub(super) async fn list(call: Call, Query(wanted): Query<Wanted>) -> Outcome {
    USERS.list(&call, &wanted).await
}

pub(super) async fn show(
    call: Call,
    Path(id): Path<String>,
    Query(wanted): Query<Wanted>,
) -> Outcome {
    USERS.show(&call, &id, &wanted).await
}

pub(super) async fn create(call: Call, body: Bytes) -> Outcome {
    let user = User::read(json::parse(&body)?)?;
    let mut tx = call.begin_change().await?;
    USERS.check_room(&mut tx).await?;
    save(&call, tx, Uuid::now_v7(), None, user).await
}

pub(super) async fn replace(call: Call, Path(id): Path<String>, body: Bytes) -> Outcome {
    let (id, user) = (USERS.id(&id)?, User::read(json::parse(&body)?)?);
    let mut tx = call.begin_change().await?;
    let before = load(&mut tx, id).await?;
    save(&call, tx, id, Some(before), user).await
}

pub(super) async fn patch(call: Call, Path(id): Path<String>, body: Bytes) -> Outcome {
    let (id, patch) = (USERS.id(&id)?, Patch::parse(&body)?);
    let mut tx = call.begin_change().await?;
    let mut before = load(&mut tx, id).await?;
    let user = User::read(patch.apply(before.attributes.take()).await?)?;
    save(&call, tx, id, Some(before), user).await
}

pub(super) async fn delete(call: Call, Path(id): Path<String>) -> Outcome {
    let id = USERS.id(&id)?;
    let mut tx = call.begin_change().await?;
    let before = load(&mut tx, id).await?;
    if before.active {
        end_access(&mut tx, id).await?;
    }
    sqlx::query("delete from scim_users where id = $1").bind(id).execute(&mut *tx).await?;
    call.commit(tx, event("scim_user.deleted", id, before.person_id)).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

/// An active user is matched afresh, under the address that the request may be about to change.
async fn load(tx: &mut Tx, id: Uuid) -> Outcome<Stored> {
    let find = sqlx::query_as("select * from scim_users where id = $1").bind(id);
    let mut stored: Stored =
        find.fetch_optional(&mut **tx).await?.ok_or_else(|| USERS.missing())?;
    if stored.active {
        stored.person_id = matching::find_member_of(tx, id).await?;
    }
    Ok(stored)
}

async fn save(
    call: &Call,
    mut tx: Tx,
    id: Uuid,
    before: Option<Stored>,
    mut user: User,
) -> Outcome {
    // Silence about `active` never brings anyone back.
    let was_active = before.as_ref().is_none_or(|before| before.active);
    let active = *user.active.get_or_insert(was_active);
    if was_active && !active && before.is_some() {
        end_access(&mut tx, id).await?;
    }
    sqlx::query(
        "insert into scim_users (id, name_key, external_id, email, active, attributes, created_at, changed_at)
         values ($1, $2, $3, $4, $5, jsonb_strip_nulls($6), $7, $7)
         on conflict (tenant_id, id) do update
           set name_key = $2, external_id = $3, email = $4, active = $5,
               attributes = excluded.attributes, changed_at = $7",
    )
    .bind(id)
    .bind(user.user_name.as_deref().map(str::to_lowercase))
    .bind(&user.external_id)
    .bind(user.main_email())
    .bind(active)
    .bind(Json(&user))
    .bind(tx.now())
    .execute(&mut *tx)
    .await
    .map_err(|error| Refusal::if_taken(error, "userName or externalId"))?;
    if before.as_ref().is_some_and(|before| before.external_id != user.external_id) {
        let vouch = sqlx::query("update scim_memberships set added_by = $2 where user_id = $1");
        vouch.bind(id).bind(call.admin()).execute(&mut *tx).await?;
    }

    // A user who left long ago must not be matched with whoever has their address now.
    let earlier = before.as_ref().and_then(|before| before.person_id);
    let person =
        if was_active || active { matching::find_member_of(&mut tx, id).await? } else { earlier };
    if active {
        standing::settle(&mut tx, &earlier.into_iter().chain(person).collect::<Vec<_>>()).await?;
    } else if was_active && (before.is_none() || person != earlier) {
        end_access(&mut tx, id).await?;
    }
    let (status, action) = match before {
        None => (StatusCode::CREATED, "scim_user.created"),
        Some(_) => (StatusCode::OK, "scim_user.changed"),
    };
    USERS.answer(call, tx, id, status, event(action, id, person).fact("active", active)).await
}

async fn end_access(tx: &mut Tx, id: Uuid) -> Outcome<()> {
    for person in matching::everyone_of(tx, id).await? {
        standing::deactivate(tx, person).await?;
    }
    // Nothing would end the access that a leaver got by accepting an invitation afterwards.
    let addresses = sqlx::query_scalar::<_, Vec<String>>(
        "select array_remove(array[email, name_key], null) from scim_users where id = $1",
    );
    let addresses = addresses.bind(id).fetch_one(&mut **tx).await?;
    for link in links::cancel_for(tx, &addresses).await? {
        tx.record(Event::change("link.cancelled").fact("link_id", link).fact("via", "scim"))
            .await?;
    }
    Ok(())
}

fn event(action: &'static str, id: Uuid, person: Option<PersonId>) -> Event {
    Event::change(action).fact("scim_user_id", id).fact("person_id", person)
}
