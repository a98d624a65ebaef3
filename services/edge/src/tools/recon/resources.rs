//! The `recon://` resources.

use domain::{Error, Result, Scope, Tier, Trust, recon::LineFilter};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};
use wire::recon::{
    AccountChoice, AccountFigures, LineQuery, Pass, ReconciliationStatement, SummaryRequest,
};

use super::{client, views::Lines};
use crate::{
    call::Admitted,
    registry::{Effect, NoArgs, Spec, Tool},
    tools::{fit, governance::QueryAudit},
};

const fn resource(name: &'static str, title: &'static str, description: &'static str) -> Spec {
    let (tier, trust, effect) = (Tier::T0, Trust::Trusted, Effect::Reads);
    Spec { name, title, description, tier, trust, scope: Scope::ReconRead, effect }
}

pub struct Status;

#[derive(Serialize, JsonSchema)]
pub struct Figures {
    as_of: String,
    pending_escalations: u64,
    running_pass: Option<Pass>,
    accounts: Vec<AccountStatus>,
    accounts_left_out: usize,
}

#[derive(Serialize, JsonSchema)]
struct AccountStatus {
    #[serde(flatten)]
    figures: AccountFigures,
    bank_balance: String,
    ledger_balance: String,
    unexplained: String,
    /// open, ready or locked.
    status: String,
}

impl Tool for Status {
    const SPEC: Spec = resource(
        "recon://status",
        "Where the close stands",
        "Each account's balances, matched lines, proposals, exceptions and lock, as of today.",
    );
    type Args = NoArgs;
    type Reply = Figures;

    async fn run(call: &mut Admitted<'_>, _: NoArgs) -> Result<Figures> {
        let overview = client(call).overview(call.request(AccountChoice::default())).await?;
        let summary = client(call).summarise(call.request(SummaryRequest::default())).await?;
        let (overview, statements) = (overview.into_inner(), summary.into_inner().statements);
        let status = |figures: AccountFigures| {
            let own = statements.iter().find(|it| it.account_id == figures.account_id)?.clone();
            let ReconciliationStatement {
                bank_balance, ledger_balance, unexplained, status, ..
            } = own;
            Some(AccountStatus { figures, bank_balance, ledger_balance, unexplained, status })
        };
        let mut accounts = Vec::from_iter(overview.accounts.into_iter().filter_map(status));
        let all = accounts.len();
        fit(&mut accounts, 80);
        Ok(Figures {
            as_of: overview.as_of,
            pending_escalations: overview.pending_escalations,
            running_pass: overview.running_pass,
            accounts_left_out: all - accounts.len(),
            accounts,
        })
    }
}

pub struct Policy;

impl Tool for Policy {
    const SPEC: Spec = resource(
        "recon://policy",
        "The reconciliation policy",
        "The policy in force: materiality, tolerances, write-off limits, ageing and approvals.",
    );
    type Args = NoArgs;
    type Reply = Map<String, Value>;

    async fn run(call: &mut Admitted<'_>, _: NoArgs) -> Result<Self::Reply> {
        let policy = client(call).policy_in_force(call.request(())).await?.into_inner();
        serde_json::from_str(&policy.json).map_err(Error::internal)
    }
}

pub struct Exceptions;

impl Tool for Exceptions {
    const SPEC: Spec = resource(
        "recon://exceptions",
        "Open exceptions",
        "The oldest open exceptions, with their ages and owners, and totals for all of them.",
    );
    type Args = NoArgs;
    type Reply = Lines;

    async fn run(call: &mut Admitted<'_>, _: NoArgs) -> Result<Lines> {
        let status = Some(LineFilter::Exception.to_string());
        let query = LineQuery { status, limit: 100, ..LineQuery::default() };
        let page = client(call).search_lines(call.request(query)).await?.into_inner();
        Ok(Lines::new(call, page, 85))
    }
}

pub struct RecentEvents;

impl Tool for RecentEvents {
    const SPEC: Spec = Spec {
        scope: Scope::AuditRead,
        ..resource("recon://audit", "Recent events", "The newest records of the audit log.")
    };
    type Args = NoArgs;
    type Reply = <QueryAudit as Tool>::Reply;

    async fn run(call: &mut Admitted<'_>, _: NoArgs) -> Result<Self::Reply> {
        QueryAudit::run(call, Default::default()).await
    }
}
