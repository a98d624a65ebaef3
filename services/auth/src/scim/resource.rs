//! Reading users and groups: one, or a filtered page.

use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use domain::{Error, Event, EventKind, Timestamp};
use futures::TryStreamExt;
use platform::Tx;
use serde::Deserialize;
use serde_json::{Value, json};
use sqlx::{Postgres, QueryBuilder};
use uuid::Uuid;

use super::{
    filter::{Filter, Path},
    gate::Call,
    json::folded,
    refusal::{Outcome, Refusal},
};

pub(super) const MOST_RESULTS: i64 = 200;

pub(super) struct Kind {
    pub name: &'static str,
    pub schema: &'static str,
    pub table: &'static str,
    pub most: i64,
    /// The attribute that `name_key` holds, in lower case.
    pub key: &'static str,
    /// SQL for a row's own attributes.
    pub attributes: &'static str,
    /// The attribute that lists a row's memberships, and SQL for it.
    pub memberships: (&'static str, &'static str),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Wanted {
    filter: Option<String>,
    start_index: Option<i64>,
    count: Option<i64>,
    attributes: String,
    excluded_attributes: String,
}

#[derive(sqlx::FromRow)]
struct Row {
    id: Uuid,
    attributes: Value,
    created_at: Timestamp,
    changed_at: Timestamp,
}

impl Kind {
    pub fn id(&self, text: &str) -> Outcome<Uuid> {
        text.parse().map_err(|_| self.missing())
    }

    pub fn missing(&self) -> Refusal {
        Error::not_found(format!("That {}", self.name.to_lowercase())).into()
    }

    pub async fn check_room(&self, tx: &mut Tx) -> Outcome<()> {
        match self.count(tx).await? < self.most {
            true => Ok(()),
            false => Err(Refusal::invalid(
                "tooMany",
                format!("An organisation may have {} {}s.", self.most, self.name),
            )),
        }
    }

    pub async fn show(&self, call: &Call, id: &str, wanted: &Wanted) -> Outcome {
        let mut tx = call.begin_reading().await?;
        let resource = self.find(call, &mut tx, self.id(id)?, wanted).await?;
        call.commit(tx, self.read(1)).await?;
        Ok(Json(resource).into_response())
    }

    /// Commits a change, and answers with what it left.
    pub async fn answer(
        &self,
        call: &Call,
        mut tx: Tx,
        id: Uuid,
        status: StatusCode,
        event: Event,
    ) -> Outcome {
        let resource = self.find(call, &mut tx, id, &Wanted::default()).await?;
        call.commit(tx, event).await?;
        Ok((status, [(header::LOCATION, self.location(call, id))], Json(resource)).into_response())
    }

    pub async fn list(&self, call: &Call, wanted: &Wanted) -> Outcome {
        let filter = wanted.filter.as_deref().map(Filter::parse).transpose()?;
        let skipped = wanted.start_index.unwrap_or(1).max(1) - 1;
        let count = wanted.count.unwrap_or(MOST_RESULTS).clamp(0, MOST_RESULTS);
        let mut tx = call.begin_reading().await?;
        let mut select = self.select(wanted.shows(self.memberships.0));
        let total = match filter {
            Some(filter) => {
                let ids = self.matching(call, &mut tx, &filter).await?;
                let total = ids.len() as i64;
                let page: Vec<Uuid> =
                    ids.into_iter().skip(skipped as usize).take(count as usize).collect();
                select.push(" and id = any (").push_bind(page).push(") order by id");
                total
            }
            None => {
                select.push(format_args!(
                    " and id in (select id from {} order by id offset ",
                    self.table
                ));
                select.push_bind(skipped).push(" limit ").push_bind(count).push(") order by id");
                self.count(&mut tx).await?
            }
        };
        let rows: Vec<Row> = select.build_query_as().fetch_all(&mut *tx).await?;
        call.commit(tx, self.read(rows.len())).await?;
        let page = rows.into_iter().map(|row| wanted.trim(self.render(call, row)));
        Ok(page_of(page.collect(), skipped + 1, total))
    }

    /// An index narrows the rows where it can, and the filter itself then judges each.
    async fn matching(&self, call: &Call, tx: &mut Tx, filter: &Filter) -> Outcome<Vec<Uuid>> {
        let mut select = self.select(filter.mentions(self.memberships.0));
        if let Some(name) = filter.required(self.key) {
            select.push(" and name_key = ").push_bind(name.to_lowercase());
        }
        if let Some(id) = filter.required("externalid") {
            select.push(" and external_id = ").push_bind(id);
        }
        if let Some(id) = filter.required("id") {
            select.push(" and id = ").push_bind(id.parse::<Uuid>().ok());
        }
        // Entra can be set to look each user up by address. JSON spells plain text as it is.
        let plain = |text: &&str| {
            text.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\".contains(&byte))
        };
        if let Some(email) = filter.required("emails").filter(plain) {
            select.push(format_args!(" and strpos(lower({} ->> 'emails'), ", self.attributes));
            select.push_bind(email.to_lowercase()).push(") > 0");
        }
        let mut rows = select.push(" order by id").build_query_as::<Row>().fetch(&mut **tx);
        let mut ids = Vec::new();
        while let Some(row) = rows.try_next().await? {
            let id = row.id;
            ids.extend(filter.matches(&folded(self.render(call, row))).then_some(id));
            tokio::task::coop::consume_budget().await;
        }
        Ok(ids)
    }

    async fn find(&self, call: &Call, tx: &mut Tx, id: Uuid, wanted: &Wanted) -> Outcome<Value> {
        let mut select = self.select(wanted.shows(self.memberships.0));
        let row = select
            .push(" and id = ")
            .push_bind(id)
            .build_query_as()
            .fetch_optional(&mut **tx)
            .await?;
        Ok(wanted.trim(self.render(call, row.ok_or_else(|| self.missing())?)))
    }

    async fn count(&self, tx: &mut Tx) -> Outcome<i64> {
        let mut count = QueryBuilder::new(format!("select count(*) from {}", self.table));
        Ok(count.build_query_scalar().fetch_one(&mut **tx).await?)
    }

    fn select(&self, with_memberships: bool) -> QueryBuilder<Postgres> {
        let mut select = QueryBuilder::new("select id, created_at, changed_at, ");
        select.push(self.attributes);
        if with_memberships {
            let (name, list) = self.memberships;
            select.push(format_args!(" || jsonb_build_object('{name}', coalesce(({list}), '[]'))"));
        }
        select.push(format_args!(" as attributes from {} resource where true", self.table));
        select
    }

    fn render(&self, call: &Call, row: Row) -> Value {
        let mut resource = row.attributes;
        resource["schemas"] = json!([self.schema]);
        resource["id"] = json!(row.id);
        resource["meta"] = json!({
            "resourceType": self.name,
            "created": wire::time(row.created_at),
            "lastModified": wire::time(row.changed_at),
            "location": self.location(call, row.id),
        });
        resource
    }

    fn location(&self, call: &Call, id: Uuid) -> String {
        call.url(&format!("/{}s/{id}", self.name))
    }

    fn read(&self, rows: usize) -> Event {
        Event::new(EventKind::Call, "scim.read").fact("resource", self.name).fact("rows", rows)
    }
}

impl Wanted {
    /// Naming part of an attribute shows the whole of it.
    fn shows(&self, attribute: &str) -> bool {
        let names = |list: &str, in_part: bool| {
            let mut paths = list.split(',').take(50).filter_map(|name| Path::parse(name).ok());
            paths.any(|path| {
                path.attribute.eq_ignore_ascii_case(attribute) && (in_part || path.part.is_none())
            })
        };
        ["id", "schemas"].contains(&attribute)
            || (self.attributes.is_empty() || names(&self.attributes, true))
                && !names(&self.excluded_attributes, false)
    }

    fn trim(&self, mut resource: Value) -> Value {
        if let Some(fields) = resource.as_object_mut() {
            fields.retain(|name, _| self.shows(name));
        }
        resource
    }
}

pub(super) fn page_of(resources: Vec<Value>, start_index: i64, total: i64) -> Response {
    let page = json!({
        "schemas": ["urn:ietf:params:scim:api:messages:2.0:ListResponse"],
        "totalResults": total,
        "startIndex": start_index,
        "itemsPerPage": resources.len(),
        "Resources": resources,
    });
    Json(page).into_response()
}
