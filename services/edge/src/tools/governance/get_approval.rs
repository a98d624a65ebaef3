use domain::{ApprovalId, Result, Scope, Tier, Trust, mask};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wire::approval::{ApprovalSummary, GetApprovalRequest};

use crate::{
    call::Admitted,
    registry::{Effect, Spec, Tool},
};

pub struct GetApproval;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// From a pending_approval reply.
    approval_id: ApprovalId,
}

#[derive(Serialize, JsonSchema)]
pub struct Reply {
    approval_id: String,
    /// pending_approval, approved (and carried out), declined, withdrawn, expired or void.
    status: String,
    action: String,
    title: String,
    url: String,
    amounts: Vec<Amount>,
    asked_by: Option<String>,
    asked_at: String,
    expires_at: String,
    policy_version: i64,
    /// Why it needs approval.
    policy_clause: Option<String>,
    /// Who can act, while it waits.
    next_step: Option<String>,
    decided_by: Option<String>,
    decided_at: Option<String>,
    /// Why it was declined or became void.
    reason: Option<String>,
    /// small_team or sole_admin, if a maker approved it.
    exception: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Amount {
    label: String,
    amount: String,
    currency: String,
}

impl Tool for GetApproval {
    const SPEC: Spec = Spec {
        name: "get_approval",
        title: "Check an approval request",
        description: "Where one approval request stands: who can approve it, or who decided, when \
            and why. Use it after a tool returned pending_approval, once the user says that someone \
            has acted; people may take days, so do not poll. No tool can approve: only a person \
            can, at the url. After expired or void, ask again with the original tool.",
        tier: Tier::T0,
        trust: Trust::Trusted,
        scope: Scope::ApprovalsRead,
        effect: Effect::Reads,
    };
    type Args = Args;
    type Reply = Reply;

    async fn run(call: &mut Admitted<'_>, Args { approval_id }: Args) -> Result<Reply> {
        let request = || call.request(GetApprovalRequest { id: approval_id.to_string() });
        let owners = [call.recon(), call.entitlement()];
        let found = wire::at_approval_owner(owners, approval_id, |mut owner| async move {
            owner.get(request()).await
        });
        Ok(found.await?.summary.unwrap_or_default().into())
    }
}

impl From<ApprovalSummary> for Reply {
    fn from(approval: ApprovalSummary) -> Self {
        let amounts = approval.amounts.into_iter().filter_map(|amount| {
            let money = amount.money?;
            Some(Amount { label: amount.label, amount: money.amount, currency: money.currency })
        });
        Self {
            approval_id: approval.id,
            status: approval.status,
            action: approval.action,
            title: approval.title,
            url: approval.url,
            amounts: amounts.collect(),
            asked_by: approval.asked_by.map(|person| person.name),
            asked_at: approval.asked_at,
            expires_at: approval.expires_at,
            policy_version: approval.policy_version,
            policy_clause: approval.clause.map(|clause| clause.text),
            next_step: approval.next_step,
            decided_by: approval.decided_by.map(|person| person.name),
            decided_at: approval.decided_at,
            reason: approval.reason.map(|reason| mask::text(&reason).into_owned()),
            exception: approval.exception,
        }
    }
}
