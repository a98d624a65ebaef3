//! Calling a person to a match, seeing what waits, and ending the call.

use domain::{MatchId, Result, Scope, Tier, Trust, recon::LineFilter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wire::recon::{EscalateRequest, EscalationQuery, LineQuery, Reasoned};

use super::{
    Account, Email, Note, RequestId, client, note,
    views::{Escalation, Lines},
};
use crate::{
    call::Admitted,
    registry::{Effect, Spec, Tool},
    tools::fit,
};

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
struct EscalationId(#[schemars(pattern(r"^esc_[0-9a-f]{32}$"))] String);

pub struct EscalateMatch;

#[derive(Deserialize, JsonSchema)]
pub struct EscalateArgs {
    match_id: MatchId,
    /// What a person should look at.
    reason: Option<Note>,
    /// The email address of the member who should look.
    assignee: Option<Email>,
    #[expect(dead_code, reason = "a match has only one pending escalation, however often asked")]
    request_id: Option<RequestId>,
}

impl Tool for EscalateMatch {
    const SPEC: Spec = Spec {
        name: "escalate_match",
        title: "Escalate a match",
        description: "Calls a person to a match that looks doubtful. From then on only a person \
            can match its lines. For a line with no match, use flag_exception. It works while you \
            are exposed.",
        tier: Tier::T1,
        trust: Trust::Trusted,
        scope: Scope::ReconWrite,
        effect: Effect::Writes,
    };
    type Args = EscalateArgs;
    type Reply = Escalation;

    async fn run(call: &mut Admitted<'_>, args: EscalateArgs) -> Result<Escalation> {
        let request = EscalateRequest {
            match_id: args.match_id.to_string(),
            reason: note(args.reason),
            assignee: args.assignee.map(|it| it.0),
        };
        let escalation = client(call).escalate_match(call.request(request)).await?.into_inner();
        Ok(Escalation::new(call, escalation))
    }
}

pub struct ResolveEscalation;

#[derive(Deserialize, JsonSchema)]
pub struct ResolveArgs {
    escalation_id: EscalationId,
    /// What was found.
    resolution: Option<Note>,
    #[expect(dead_code, reason = "an escalation is resolved only once, however often asked")]
    request_id: Option<RequestId>,
}

impl Tool for ResolveEscalation {
    const SPEC: Spec = Spec {
        name: "resolve_escalation",
        title: "Resolve an escalation",
        description: "Takes an escalation off the pending list, with a note. It decides nothing: \
            the match still needs confirm_match or reject_match, and a line stays open. To \
            reverse it, escalate again.",
        tier: Tier::T1,
        trust: Trust::Trusted,
        scope: Scope::ReconWrite,
        effect: Effect::Writes,
    };
    type Args = ResolveArgs;
    type Reply = Escalation;

    async fn run(call: &mut Admitted<'_>, args: ResolveArgs) -> Result<Escalation> {
        let request = Reasoned { id: args.escalation_id.0, reason: note(args.resolution) };
        let escalation = client(call).resolve_escalation(call.request(request)).await?.into_inner();
        Ok(Escalation::new(call, escalation))
    }
}

pub struct ListPendingEscalations;

#[derive(Deserialize, JsonSchema)]
pub struct ListArgs {
    account: Option<Account>,
    /// 50 by default.
    #[schemars(range(min = 1, max = 200))]
    limit: Option<u32>,
    /// The previous page's next_cursor.
    cursor: Option<EscalationId>,
    /// Adds the reasons given, and lines' narratives. They are outside text, so this exposes you.
    #[expect(dead_code, reason = "the call path reads it")]
    with_text: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub struct Pending {
    /// Those that someone raised, oldest first.
    rows: Vec<Escalation>,
    total: u64,
    next_cursor: Option<String>,
    /// Exceptions so old that the policy escalates them.
    escalated_by_age: Lines,
}

impl Tool for ListPendingEscalations {
    const SPEC: Spec = Spec {
        name: "list_pending_escalations",
        title: "List pending escalations",
        description: "The matches and lines that someone has escalated and that still wait, and \
            the exceptions that the policy has escalated for their age. Use it to tell a \
            controller what needs them. Returns up to 200 of each a page.",
        tier: Tier::T0,
        trust: Trust::OnRequest,
        scope: Scope::ReconRead,
        effect: Effect::Reads,
    };
    type Args = ListArgs;
    type Reply = Pending;

    async fn run(call: &mut Admitted<'_>, args: ListArgs) -> Result<Pending> {
        let (account, limit) = (args.account.map(|it| it.0), args.limit.unwrap_or(50));
        let status = Some(LineFilter::EscalatedByAge.to_string());
        let aged = LineQuery { account: account.clone(), status, limit, ..LineQuery::default() };
        let aged = client(call).search_lines(call.request(aged)).await?.into_inner();
        let query = EscalationQuery { account, cursor: args.cursor.map(|it| it.0), limit };
        let page = client(call).list_escalations(call.request(query)).await?.into_inner();
        let mut rows =
            Vec::from_iter(page.escalations.into_iter().map(|it| Escalation::new(call, it)));
        let next_cursor = match fit(&mut rows, 55) {
            true => rows.last().map(|row| row.escalation_id.clone()),
            false => page.next_cursor,
        };
        let escalated_by_age = Lines::new(call, aged, 30);
        call.note_rows(rows.len() + escalated_by_age.rows.len());
        Ok(Pending { rows, total: page.total, next_cursor, escalated_by_age })
    }
}
