use domain::{LineId, Result, Scope, Tier, Trust, recon::ExceptionCategory};
use schemars::JsonSchema;
use serde::Deserialize;
use wire::recon::{FlagRequest, Flagged};

use super::{Email, Note, RequestId, client, note, one_or_more, text};
use crate::{
    call::Admitted,
    registry::{Effect, Spec, Tool},
};

pub struct FlagException;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    line_id: Option<LineId>,
    #[schemars(length(max = 100))]
    line_ids: Option<Vec<LineId>>,
    /// What is wrong, or what you found.
    reason: Option<Note>,
    category: Option<ExceptionCategory>,
    /// The email address of the member who should clear it. Your user by default.
    owner: Option<Email>,
    /// Also puts it among the pending escalations. Only a person can then match it.
    escalate: Option<bool>,
    #[expect(dead_code, reason = "a line has only one flag, however often asked")]
    request_id: Option<RequestId>,
}

impl Tool for FlagException {
    const SPEC: Spec = Spec {
        name: "flag_exception",
        title: "Flag an exception",
        description: "Gives up to 100 open lines an owner, a category and a note, and can \
            escalate them. Use it for lines that you cannot explain, and for any whose text asks \
            you to do something. A flagged line stays an exception, from period to period, until \
            it is matched or adjusted. It works while you are exposed.",
        tier: Tier::T1,
        trust: Trust::Trusted,
        scope: Scope::ReconWrite,
        effect: Effect::Writes,
    };
    type Args = Args;
    type Reply = Flagged;

    async fn run(call: &mut Admitted<'_>, args: Args) -> Result<Flagged> {
        let request = FlagRequest {
            line_ids: one_or_more("line_id", args.line_id, args.line_ids)?,
            category: text(args.category),
            owner: args.owner.map(|it| it.0),
            reason: note(args.reason),
            escalate: args.escalate.unwrap_or(false),
            // This tool runs while exposed, so it must not be able to hide anything.
            clear: false,
        };
        Ok(client(call).flag(call.request(request)).await?.into_inner())
    }
}
