//! Asking to confirm a match, rejecting one, and asking to undo one.

use domain::{MatchId, Result, Scope, Tier, Trust};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wire::recon::MatchDecision;

use super::{Note, RequestId, client, note, one_or_more};
use crate::{
    call::Admitted,
    registry::{Effect, Spec, Tool},
    tools::pending::Pending,
};

pub struct ConfirmMatch;

#[derive(Deserialize, JsonSchema)]
pub struct ConfirmArgs {
    match_id: Option<MatchId>,
    /// Several proposals, which are then approved together.
    #[schemars(length(max = 1000))]
    match_ids: Option<Vec<MatchId>>,
    /// What the approver should know.
    rationale: Option<Note>,
    request_id: Option<RequestId>,
}

impl Tool for ConfirmMatch {
    const SPEC: Spec = Spec {
        name: "confirm_match",
        title: "Ask to confirm matches",
        description: "Asks a person to confirm one proposed match, or up to 1,000 together. \
            Nothing is confirmed until someone who is not a maker approves in the console: give \
            the returned url to your user, and follow it with get_approval. A fee or other \
            difference is then booked with an adjusting entry; a part payment's rest stays open.",
        tier: Tier::T2,
        trust: Trust::Trusted,
        scope: Scope::ReconWrite,
        effect: Effect::Writes,
    };
    type Args = ConfirmArgs;
    type Reply = Pending;

    async fn run(call: &mut Admitted<'_>, args: ConfirmArgs) -> Result<Pending> {
        let request = MatchDecision {
            match_ids: one_or_more("match_id", args.match_id, args.match_ids)?,
            reason: note(args.rationale),
            request_id: args.request_id.map(|it| it.0),
        };
        let pending = client(call).ask_to_confirm(call.request(request)).await?.into_inner();
        Ok(Pending::noted(call, pending))
    }
}

pub struct RejectMatch;

#[derive(Deserialize, JsonSchema)]
pub struct RejectArgs {
    match_id: Option<MatchId>,
    #[schemars(length(max = 200))]
    match_ids: Option<Vec<MatchId>>,
    /// Why the lines do not belong together.
    reason: Option<Note>,
    request_id: Option<RequestId>,
}

#[derive(Serialize, JsonSchema)]
pub struct Rejected {
    status: &'static str,
    match_ids: Vec<String>,
}

impl Tool for RejectMatch {
    const SPEC: Spec = Spec {
        name: "reject_match",
        title: "Reject proposed matches",
        description: "Sets aside up to 200 proposals that are wrong. Their lines become \
            exceptions, which only a person can then match. It does not promote a runner-up or \
            teach the matcher: only a person's rejection in the console does. To reverse it, \
            propose the same lines again. For a confirmed match, use unmatch.",
        tier: Tier::T1,
        trust: Trust::Trusted,
        scope: Scope::ReconWrite,
        effect: Effect::Writes,
    };
    type Args = RejectArgs;
    type Reply = Rejected;

    async fn run(call: &mut Admitted<'_>, args: RejectArgs) -> Result<Rejected> {
        let match_ids = one_or_more("match_id", args.match_id, args.match_ids)?;
        let request = MatchDecision {
            match_ids: match_ids.clone(),
            reason: note(args.reason),
            request_id: args.request_id.map(|it| it.0),
        };
        client(call).reject_matches(call.request(request)).await?;
        Ok(Rejected { status: "rejected", match_ids })
    }
}

pub struct Unmatch;

#[derive(Deserialize, JsonSchema)]
pub struct UnmatchArgs {
    match_id: MatchId,
    /// Why the match was a mistake. It stays in the match's history.
    reason: Note,
    request_id: Option<RequestId>,
}

impl Tool for Unmatch {
    const SPEC: Spec = Spec {
        name: "unmatch",
        title: "Ask to undo a match",
        description: "Asks another person to undo a confirmed match. Once they approve, its lines \
            are open again, its history is kept, and adjusting entries on its lines are cancelled \
            or, if already exported, reversed. Refused in a locked period. investigate_exception \
            gives a matched line's match_id.",
        tier: Tier::T2,
        trust: Trust::Trusted,
        scope: Scope::ReconWrite,
        effect: Effect::Writes,
    };
    type Args = UnmatchArgs;
    type Reply = Pending;

    async fn run(call: &mut Admitted<'_>, args: UnmatchArgs) -> Result<Pending> {
        let request = MatchDecision {
            match_ids: vec![args.match_id.to_string()],
            reason: args.reason.0,
            request_id: args.request_id.map(|it| it.0),
        };
        let pending = client(call).ask_to_unmatch(call.request(request)).await?.into_inner();
        Ok(Pending::noted(call, pending))
    }
}
