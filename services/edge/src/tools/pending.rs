use schemars::JsonSchema;
use serde::Serialize;
use wire::approval::PendingApproval;

use crate::call::Admitted;

/// The reply of every tool that waits for a person.
#[derive(Serialize, JsonSchema)]
pub struct Pending {
    /// pending_approval; or declined, if this same request was declined before.
    status: String,
    /// For get_approval.
    approval_id: String,
    /// Give this link to the user. Nothing changes until a person approves there.
    url: String,
    expires_at: String,
    /// Who can act.
    next_step: String,
}

impl Pending {
    /// Also names the approval in the call's audit record.
    pub fn noted(call: &mut Admitted<'_>, pending: PendingApproval) -> Self {
        let PendingApproval { approval_id, status, url, expires_at, next_step } = pending;
        call.note("approval_id", &approval_id);
        Self { status, approval_id, url, expires_at, next_step }
    }
}
