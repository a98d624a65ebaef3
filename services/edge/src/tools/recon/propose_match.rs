use domain::{LineId, Result, Scope, Tier, Trust};
use schemars::JsonSchema;
use serde::Deserialize;
use wire::recon::{Match, ProposeMatchRequest};

use super::{Note, RequestId, client, note, views::abridged};
use crate::{
    call::Admitted,
    registry::{Effect, Spec, Tool},
};

pub struct ProposeMatch;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// May be empty when ledger lines cancel each other out.
    #[schemars(length(max = 500))]
    bank_line_ids: Vec<LineId>,
    /// May be empty when bank lines cancel each other out.
    #[schemars(length(max = 500))]
    ledger_line_ids: Vec<LineId>,
    /// Why they belong together.
    rationale: Option<Note>,
    /// Where the totals differ: true leaves the rest open, and false books it with an adjusting
    /// entry. By default the matcher's reading of the difference decides.
    part_payment: Option<bool>,
    #[expect(dead_code, reason = "the same lines have only one proposal, however often asked")]
    request_id: Option<RequestId>,
}

impl Tool for ProposeMatch {
    const SPEC: Spec = Spec {
        name: "propose_match",
        title: "Propose a match",
        description: "Proposes that some open lines of one account belong together, and returns \
            the match with its evidence and any difference. It confirms nothing: pass the \
            match_id to confirm_match. It makes your user a maker of the match, who then cannot \
            approve it, so do not use it on the engine's proposals unless you mean to. At most \
            500 lines a side.",
        tier: Tier::T0,
        trust: Trust::Trusted,
        scope: Scope::ReconWrite,
        effect: Effect::Writes,
    };
    type Args = Args;
    type Reply = Match;

    async fn run(call: &mut Admitted<'_>, args: Args) -> Result<Match> {
        let ids = |lines: Vec<LineId>| lines.iter().map(LineId::to_string).collect();
        let request = ProposeMatchRequest {
            bank_line_ids: ids(args.bank_line_ids),
            ledger_line_ids: ids(args.ledger_line_ids),
            rationale: note(args.rationale),
            part_payment: args.part_payment,
        };
        let proposal = client(call).propose_match(call.request(request)).await?.into_inner();
        call.note("match_id", &proposal.match_id);
        Ok(abridged(proposal))
    }
}
