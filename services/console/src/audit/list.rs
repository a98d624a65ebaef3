use axum_extra::extract::Query;
use domain::{Channel, Error, EventKind, Record};
use serde::{Deserialize, Serialize};
use ui::{Column, Field, Markup, Page, html, icons};
use wire::audit::QueryRequest;

use super::{kind_title, outcome, query};
use crate::{Reply, Visit, directory::Directory};

const PATH: &str = "/console/audit";

#[derive(Clone, Deserialize, Serialize)]
pub struct Filters {
    kind: Option<String>,
    outcome: Option<String>,
    person: Option<String>,
    action: Option<String>,
    from: Option<String>,
    to: Option<String>,
    before: Option<i64>,
}

pub async fn page(visit: Visit, Query(filters): Query<Filters>) -> Reply {
    let Filters { kind, outcome: wanted, person, action, from, to, before } = filters.clone();
    // A receipt pasted into the search box finds its call.
    let (call, action) = match action.map(|text| text.trim().to_owned()) {
        Some(receipt) if receipt.starts_with("evt_") => (Some(receipt), None),
        action => (None, action),
    };
    let person = Directory::chosen(&visit, person).await?;
    let request =
        QueryRequest { call, kind, action, outcome: wanted, person, from, to, before, limit: 50 };
    let ((entries, next), directory) =
        tokio::try_join!(query(&visit, request), Directory::load(&visit, Vec::new()))?;

    let link = |before| {
        let query = serde_urlencoded::to_string(Filters { before, ..filters.clone() });
        query.map(|query| format!("{PATH}?{query}")).map_err(Error::internal)
    };
    let (newest, older) = (link(None)?, link(next)?);
    let columns = [
        Column::Number("No."),
        Column::Text("When"),
        Column::Text("What"),
        Column::Text("Who"),
        Column::Text("Outcome"),
        Column::Number("Rows"),
    ];
    let body = html! {
        (filter_bar(&filters, &directory))
        @if entries.is_empty() {
            (ui::empty_state(icons::LuScrollText, "No records match", "Try fewer filters or more days."))
        } @else {
            (ui::table("Audit records", columns, entries.iter().map(|(record, entry)| row(record, entry.index))))
        }
        (ui::pager(before.map(|_| ("Newest", &*newest)), next.map(|_| ("Older", &*older))))
    };
    let description =
        "Every call, refusal and change, recorded before its data left. Nobody can edit it.";
    Ok(visit.page(Page::new("Audit log", body).description(description)))
}

fn filter_bar(filters: &Filters, directory: &Directory) -> Markup {
    let any = || std::iter::once(("", "Any"));
    let kinds = any().chain(EventKind::ALL.iter().map(|kind| (kind.as_str(), kind_title(*kind))));
    let outcomes = any().chain([("ok", "OK"), ("refused", "Refused")]);
    let fields = [
        (
            Field::input("search", "action", "Action or receipt").placeholder("get_quotes"),
            &filters.action,
        ),
        (Field::select("kind", "Kind", kinds), &filters.kind),
        (Field::select("outcome", "Outcome", outcomes), &filters.outcome),
        (directory.field("person", "Person", "Any"), &filters.person),
        (Field::input("date", "from", "From (UTC)"), &filters.from),
        (Field::input("date", "to", "To (UTC)"), &filters.to),
    ];
    ui::filter_bar(
        PATH,
        html! { @for (field, value) in fields { (field.value(value.as_deref().unwrap_or_default())) } },
    )
}

fn row(record: &Record, index: i64) -> [Markup; 6] {
    let who = html! {
        @match &record.actor {
            None => span.muted { "Counterfoil" },
            Some(actor) => {
                (actor.email)
                span.sub {
                    @match (actor.channel, actor.service_account) {
                        (_, Some(_)) => "through a service account",
                        (Channel::Agent, _) => "through an agent",
                        (Channel::Console, _) => "in the console",
                        (Channel::Api, _) => "through the admin API",
                    }
                }
            }
        }
    };
    let what = html! {
        a href={ (PATH) "/" (record.call) } { (record.action) }
        span.sub { (kind_title(record.kind)) @if let Some(tier) = record.tier { ", " (tier) } }
    };
    let rows = html! { @if let Some(rows) = record.rows { (ui::number(rows)) } };
    ui::cells![index, ui::time(record.at), what, who, outcome(record), rows]
}
