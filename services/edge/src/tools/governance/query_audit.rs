use chrono::NaiveDate;
use domain::{
    Channel, Error, EventId, EventKind, PersonId, Record, Result, Role, Scope, Tier, Trust,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wire::audit::{self, audit_client::AuditClient};

use crate::{
    call::{Admitted, ReleasedText},
    registry::{Effect, Spec, Tool},
    tools::fit,
};

/// Larger facts are left to the console, so that any one record fits in a reply.
const FACTS_LIMIT_BYTES: usize = 8192;

pub struct QueryAudit;

#[derive(Default, Deserialize, JsonSchema)]
pub struct Args {
    /// A reply's receipt: finds that call and the changes that it made.
    receipt: Option<EventId>,
    kind: Option<EventKind>,
    /// A tool's name, or an event such as match.confirmed.
    #[schemars(length(max = 80))]
    action: Option<String>,
    /// ok, a refusal's code, or refused for every refusal.
    #[schemars(length(max = 40))]
    outcome: Option<String>,
    person_id: Option<PersonId>,
    /// The first day, in UTC.
    from: Option<NaiveDate>,
    /// The last day, in UTC.
    to: Option<NaiveDate>,
    /// 50 by default.
    #[schemars(range(min = 1, max = 200))]
    limit: Option<u32>,
    /// The previous page's next_cursor.
    #[schemars(pattern(r"^[0-9]{1,18}$"))]
    cursor: Option<String>,
    /// Adds each call's arguments, app and purpose. They are outside text, so this exposes you.
    #[expect(dead_code, reason = "the call path reads it")]
    with_text: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub struct Reply {
    rows: Vec<Row>,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Row {
    /// The record's place in the log, which has no gaps.
    index: i64,
    /// The call that it belongs to.
    receipt: EventId,
    at: String,
    kind: EventKind,
    action: String,
    outcome: String,
    tier: Option<Tier>,
    person_id: Option<PersonId>,
    email: Option<String>,
    role: Option<Role>,
    channel: Option<Channel>,
    row_count: Option<u64>,
    /// Ids, amounts and counts, as JSON.
    facts: Option<String>,
    /// Where a person can read facts that are too long to give here.
    facts_url: Option<String>,
    arguments: Option<ReleasedText>,
    app: Option<ReleasedText>,
    purpose: Option<ReleasedText>,
}

impl Tool for QueryAudit {
    const SPEC: Spec = Spec {
        name: "query_audit",
        title: "Search the audit log",
        description: "Your organisation's audit log, newest first: every call, refusal, change, \
            sign-in and alert. Use it to see who did what and when, or to look up a receipt. \
            Returns up to 200 records a page; follow next_cursor for more.",
        tier: Tier::T0,
        trust: Trust::OnRequest,
        scope: Scope::AuditRead,
        effect: Effect::Reads,
    };
    type Args = Args;
    type Reply = Reply;

    async fn run(call: &mut Admitted<'_>, args: Args) -> Result<Reply> {
        let query = audit::QueryRequest {
            call: args.receipt.map(|id| id.to_string()),
            kind: args.kind.map(|kind| kind.to_string()),
            action: args.action,
            outcome: args.outcome,
            person: args.person_id.map(|id| id.to_string()),
            from: args.from.map(|day| day.to_string()),
            to: args.to.map(|day| day.to_string()),
            before: wire::parse_optional("cursor", &args.cursor)?,
            limit: args.limit.unwrap_or(50),
        };
        let page = AuditClient::new(call.audit()).query(call.request(query)).await?.into_inner();
        let rows = page.entries.into_iter().map(|entry| Row::new(call, entry));
        let mut rows = rows.collect::<Result<Vec<_>>>()?;
        let next = if fit(&mut rows, 98) { rows.last().map(|row| row.index) } else { page.next };
        call.note_rows(rows.len());
        Ok(Reply { rows, next_cursor: next.map(|index| index.to_string()) })
    }
}

impl Row {
    fn new(call: &Admitted<'_>, entry: audit::Entry) -> Result<Self> {
        let record: Record = serde_json::from_str(&entry.record).map_err(Error::internal)?;
        let actor = record.actor.as_ref();
        let mut facts =
            (!record.facts.is_empty()).then(|| serde_json::json!(record.facts).to_string());
        let too_long = facts.take_if(|facts| facts.len() > FACTS_LIMIT_BYTES);
        Ok(Self {
            index: entry.index,
            receipt: record.call,
            at: wire::time(record.at),
            kind: record.kind,
            action: record.action,
            outcome: record.outcome,
            tier: record.tier,
            person_id: actor.map(|actor| actor.person),
            email: actor.map(|actor| actor.email.clone()),
            role: actor.map(|actor| actor.role),
            channel: actor.map(|actor| actor.channel),
            row_count: record.rows,
            facts,
            facts_url: too_long
                .map(|_| format!("{}/console/audit/{}", call.public_url(), record.call)),
            arguments: call.release(entry.arguments),
            app: call.release(entry.app_name),
            purpose: call.release(entry.purpose),
        })
    }
}
