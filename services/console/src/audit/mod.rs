//! The audit log: a filtered list, and one call's whole story.

mod list;
mod story;

use domain::{Error, EventKind, Record, Result, Scope};
use ui::{Markup, Tone};
use wire::audit::{Entry, QueryRequest, audit_client::AuditClient};

use crate::{Routes, Visit};

pub fn routes(routes: &mut Routes) {
    routes.page("/console/audit", "audit.list", &[Scope::AuditRead], list::page);
    routes.page("/console/audit/{receipt}", "audit.show", &[Scope::AuditRead], story::page);
}

/// The entries with their records parsed, and where the next page starts.
async fn query(visit: &Visit, query: QueryRequest) -> Result<(Vec<(Record, Entry)>, Option<i64>)> {
    let mut client = AuditClient::new(visit.links().audit.clone());
    let page = client.query(visit.request(query)).await?.into_inner();
    let parse =
        |entry: Entry| Ok((serde_json::from_str(&entry.record).map_err(Error::internal)?, entry));
    Ok((page.entries.into_iter().map(parse).collect::<Result<_>>()?, page.next))
}

fn outcome(record: &Record) -> Markup {
    match (record.kind, record.outcome.as_str()) {
        (EventKind::Alert, _) => ui::badge(Tone::Danger, "Alert"),
        (_, Record::OK) => ui::badge(Tone::Success, "OK"),
        (_, code) => ui::badge(Tone::Warning, code.replace('_', " ")),
    }
}

const fn kind_title(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Call => "Call",
        EventKind::Change => "Change",
        EventKind::Auth => "Sign-in",
        EventKind::Alert => "Alert",
        EventKind::Count => "Counted refusals",
    }
}
