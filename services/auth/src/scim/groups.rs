use std::collections::HashSet;

use axum::{
    body::Bytes,
    extract::{Path, Query},
    http::StatusCode,
    response::IntoResponse,
};
use domain::{Event, PersonId};
use platform::Tx;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::Uuid;

use super::{
    gate::Call,
    json,
    patch::Patch,
    refusal::{Outcome, Refusal},
    resource::{Kind, Wanted},
};
use crate::company::standing;

pub(super) const GROUPS: Kind = Kind {
    name: "Group",
    schema: "urn:ietf:params:scim:schemas:core:2.0:Group",
    table: "scim_groups",
    most: 2000,
    key: "displayname",
    attributes: "jsonb_strip_nulls(jsonb_build_object('displayName', display_name, 'externalId', external_id))",
    memberships: (
        "members",
        "select jsonb_agg(jsonb_build_object('value', user_id) order by user_id)
           from scim_memberships where group_id = resource.id",
    ),
};

#[derive(Default, sqlx::FromRow)]
struct Group {
    display_name: String,
    external_id: Option<String>,
    /// Perhaps only those that a patch names.
    members: Vec<Uuid>,
}

#[derive(Deserialize)]
struct Sent {
    displayname: Option<String>,
    externalid: Option<String>,
    members: Option<Vec<Member>>,
}

#[derive(Serialize, Deserialize)]
struct Member<Id = String> {
    value: Id,
}

impl Group {
    /// A member that is no user of ours is passed over, so that it cannot hold up a removal.
    fn read(folded: Value) -> Outcome<Self> {
        let sent: Sent = json::read(folded)?;
        json::check_text(sent.displayname.iter().chain(&sent.externalid))?;
        let name = sent.displayname.filter(|name| !name.trim().is_empty());
        Ok(Self {
            display_name: name
                .ok_or_else(|| Refusal::invalid("invalidValue", "displayName is required."))?,
            external_id: sent.externalid.filter(|id| !id.is_empty()),
            members: sent
                .members
                .iter()
                .flatten()
                .filter_map(|member| member.value.parse().ok())
                .collect(),
        })
    }

    async fn load(tx: &mut Tx, id: Uuid, only: Option<Vec<Uuid>>) -> Outcome<Self> {
        let find = sqlx::query_as(match only {
            Some(_) => {
                "select *, array(select user_id from scim_memberships where group_id = $1 and user_id = any ($2)) as members
                   from scim_groups where id = $1"
            }
            None => {
                "select *, array(select user_id from scim_memberships where group_id = $1) as members
                   from scim_groups where id = $1"
            }
        });
        find.bind(id).bind(only).fetch_optional(&mut **tx).await?.ok_or_else(|| GROUPS.missing())
    }

    fn names(&self) -> Vec<&String> {
        std::iter::once(&self.display_name).chain(&self.external_id).collect()
    }

    fn members_not_in(&self, other: &Self) -> Vec<Uuid> {
        let others: HashSet<_> = other.members.iter().collect();
        self.members.iter().filter(|member| !others.contains(member)).copied().collect()
    }
}

pub(super) async fn list(call: Call, Query(wanted): Query<Wanted>) -> Outcome {
    GROUPS.list(&call, &wanted).await
}

pub(super) async fn show(
    call: Call,
    Path(id): Path<String>,
    Query(wanted): Query<Wanted>,
) -> Outcome {
    GROUPS.show(&call, &id, &wanted).await
}

pub(super) async fn create(call: Call, body: Bytes) -> Outcome {
    let (id, group) = (Uuid::now_v7(), Group::read(json::parse(&body)?)?);
    let mut tx = call.begin_change().await?;
    GROUPS.check_room(&mut tx).await?;
    let event = save(&call, &mut tx, id, &Group::default(), &group, "scim_group.created").await?;
    GROUPS.answer(&call, tx, id, StatusCode::CREATED, event).await
}

pub(super) async fn replace(call: Call, Path(id): Path<String>, body: Bytes) -> Outcome {
    let (id, group) = (GROUPS.id(&id)?, Group::read(json::parse(&body)?)?);
    let mut tx = call.begin_change().await?;
    let before = Group::load(&mut tx, id, None).await?;
    let event = save(&call, &mut tx, id, &before, &group, "scim_group.changed").await?;
    GROUPS.answer(&call, tx, id, StatusCode::OK, event).await
}

/// Adding or removing one member costs the same in a group of any size.
pub(super) async fn patch(call: Call, Path(id): Path<String>, body: Bytes) -> Outcome {
    let (id, patch) = (GROUPS.id(&id)?, Patch::parse(&body)?);
    let named = patch.named_values("members");
    let named = named.map(|ids| ids.into_iter().filter_map(|id| id.parse().ok()).collect());
    let mut tx = call.begin_change().await?;
    let before = Group::load(&mut tx, id, named).await?;
    let members: Vec<_> = before.members.iter().map(|value| Member { value }).collect();
    let resource = json!({"displayName": before.display_name, "externalId": before.external_id, "members": members});
    let group = Group::read(patch.apply(resource).await?)?;
    let event = save(&call, &mut tx, id, &before, &group, "scim_group.changed").await?;
    call.commit(tx, event).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

pub(super) async fn delete(call: Call, Path(id): Path<String>) -> Outcome {
    let id = GROUPS.id(&id)?;
    let mut tx = call.begin_change().await?;
    let before = Group::load(&mut tx, id, None).await?;
    let people = take_out(&mut tx, id, &before, &before.members).await?;
    sqlx::query("delete from scim_groups where id = $1").bind(id).execute(&mut *tx).await?;
    standing::settle(&mut tx, &people).await?;
    call.commit(tx, Event::change("scim_group.deleted").fact("scim_group_id", id)).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

async fn save(
    call: &Call,
    tx: &mut Tx,
    id: Uuid,
    before: &Group,
    group: &Group,
    action: &'static str,
) -> Outcome<Event> {
    sqlx::query(
        "insert into scim_groups (id, display_name, name_key, external_id, created_at, changed_at)
         values ($1, $2, $3, $4, $5, $5)
         on conflict (tenant_id, id) do update set display_name = $2, name_key = $3, external_id = $4, changed_at = $5",
    )
    .bind(id)
    .bind(&group.display_name)
    .bind(group.display_name.to_lowercase())
    .bind(&group.external_id)
    .bind(tx.now())
    .execute(&mut **tx)
    .await
    .map_err(|error| Refusal::if_taken(error, "displayName or externalId"))?;

    let (left, mut joined) = (before.members_not_in(group), group.members_not_in(before));
    let event = Event::change(action).fact("scim_group_id", id);
    let event = event.fact("members_added", joined.len()).fact("members_removed", left.len());
    let mut people = take_out(tx, id, before, &left).await?;
    // Under another name it may give another role, so it is as if they had all just joined.
    if before.names() != group.names() {
        let all = sqlx::query_scalar::<_, Uuid>(
            "select user_id from scim_memberships where group_id = $1",
        );
        joined.extend(all.bind(id).fetch_all(&mut **tx).await?);
    }
    let put_in = sqlx::query_scalar::<_, PersonId>(
        "with users as (select id, person_id from scim_users where id = any ($2)),
              joined as (insert into scim_memberships (group_id, user_id, added_by) select $1, id, $3 from users
                         on conflict (tenant_id, group_id, user_id) do update set added_by = $3)
         select person_id from users where person_id is not null",
    );
    people.extend(put_in.bind(id).bind(joined).bind(call.admin()).fetch_all(&mut **tx).await?);
    standing::settle(tx, &people).await?;
    Ok(event)
}

/// They also lose the group if it was their last ID token that gave it. Returns who they are.
async fn take_out(tx: &mut Tx, id: Uuid, group: &Group, users: &[Uuid]) -> Outcome<Vec<PersonId>> {
    let take_out = sqlx::query_scalar(
        "with gone as (delete from scim_memberships where group_id = $1 and user_id = any ($2))
         update identities
            set groups = array_remove(array_remove(groups, $3), $4)
          where person_id = any (array(select person_id from scim_users where id = any ($2)))
         returning person_id",
    );
    let take_out = take_out.bind(id).bind(users).bind(&group.display_name).bind(&group.external_id);
    Ok(take_out.fetch_all(&mut **tx).await?)
}
