use chrono::NaiveDate;
use domain::{Error, LineId, Result, Scope, Tier, Trust, recon::AdjustmentKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wire::recon::{self, ProposeAdjustmentRequest};

use super::{Amount, Note, RequestId, client, note, one_or_more, text, views::Adjustment};
use crate::{
    call::Admitted,
    registry::{Effect, Spec, Tool},
    tools::pending::Pending,
};

pub struct ProposeAdjustment;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// The open line that the entry explains, such as a bank fee.
    line_id: Option<LineId>,
    /// Or several, of one account, for one entry.
    #[schemars(length(max = 500))]
    line_ids: Option<Vec<LineId>>,
    /// other by default.
    kind: Option<AdjustmentKind>,
    /// The ledger account opposite cash, such as "6100 Bank fees". The kind's own by default.
    #[schemars(length(min = 1, max = 100))]
    ledger_account: Option<String>,
    /// Or several such accounts. Their amounts must add up to the lines' total, without its sign.
    #[schemars(length(max = 20))]
    splits: Option<Vec<Split>>,
    /// The entry's description, which the approver and the ledger see.
    memo: Option<Note>,
    /// The latest line's date by default, or the first day after a locked period.
    date: Option<NaiveDate>,
    request_id: Option<RequestId>,
}

#[derive(Deserialize, JsonSchema)]
struct Split {
    #[schemars(length(min = 1, max = 100))]
    ledger_account: String,
    /// Such as "12.50". A negative amount goes on the same side as the cash.
    amount: Amount,
}

#[derive(Serialize, JsonSchema)]
pub struct Reply {
    #[serde(flatten)]
    approval: Pending,
    adjustment: Adjustment,
}

impl Tool for ProposeAdjustment {
    const SPEC: Spec = Spec {
        name: "propose_adjustment",
        title: "Propose an adjusting entry",
        description: "Proposes a balanced journal entry for what is open on some lines: a bank \
            fee, interest or a return that the ledger lacks, or a ledger amount to write off. The \
            cash leg comes from the lines. Another person must approve it at the returned url. It \
            is then exported in the console, and its lines clear when it comes back in a ledger \
            import. The policy limits write-offs.",
        tier: Tier::T0,
        trust: Trust::Trusted,
        scope: Scope::ReconWrite,
        effect: Effect::Writes,
    };
    type Args = Args;
    type Reply = Reply;

    async fn run(call: &mut Admitted<'_>, args: Args) -> Result<Reply> {
        let split = |ledger_account, amount| recon::Split { ledger_account, amount };
        let splits = match (args.ledger_account, args.splits) {
            (Some(_), Some(_)) => return Err(Error::invalid("Give `ledger_account` or `splits`.")),
            (Some(only), None) => vec![split(only, None)],
            (None, splits) => {
                let splits = splits.into_iter().flatten();
                splits.map(|it| split(it.ledger_account, Some(it.amount.0))).collect()
            }
        };
        let request = ProposeAdjustmentRequest {
            line_ids: one_or_more("line_id", args.line_id, args.line_ids)?,
            kind: text(args.kind),
            splits,
            memo: note(args.memo),
            date: text(args.date),
            request_id: args.request_id.map(|it| it.0),
        };
        let proposed = client(call).propose_adjustment(call.request(request)).await?.into_inner();
        let adjustment = Adjustment::new(call, proposed.adjustment.unwrap_or_default());
        call.note("adjustment_id", &adjustment.adjustment_id);
        Ok(Reply {
            approval: Pending::noted(call, proposed.approval.unwrap_or_default()),
            adjustment,
        })
    }
}
