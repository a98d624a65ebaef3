//! The reconciliation statement, and asking for its review.

use chrono::NaiveDate;
use domain::{Result, Scope, Tier, Trust};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wire::recon::{CloseRequest, ReconciliationStatement, ReconcilingItem, SummaryRequest};

use super::{Account, Amount, Note, RequestId, client, note, text};
use crate::{
    call::{Admitted, REPLY_LIMIT_BYTES},
    registry::{Effect, Spec, Tool},
    tools::{fit, pending::Pending},
};

pub struct GenerateCloseSummary;

#[derive(Deserialize, JsonSchema)]
pub struct SummaryArgs {
    account: Option<Account>,
    /// The period's last day. Today by default.
    as_of: Option<NaiveDate>,
    /// One account's balance in the trial balance, such as "1250.00". It is checked against the
    /// books, or stands in where they state none.
    ledger_balance: Option<Amount>,
    /// The most reconciling items to list. 50 by default.
    #[schemars(range(min = 1, max = 200))]
    limit: Option<u32>,
    /// The previous page's next_cursor.
    #[schemars(pattern(r"^[0-9]{1,9}$"))]
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Summary {
    /// One for each account. Each figure covers all of its items.
    statements: Vec<ReconciliationStatement>,
    /// How many more accounts did not fit. Ask for them by name.
    accounts_left_out: usize,
    items: Vec<ReconcilingItem>,
    next_cursor: Option<String>,
}

impl Tool for GenerateCloseSummary {
    const SPEC: Spec = Spec {
        name: "generate_close_summary",
        title: "Show the reconciliation statement",
        description: "Each account's reconciliation as of any day: bank balance + deposits in \
            transit - outstanding payments = ledger balance + unbooked credits - unbooked \
            charges, with what is unexplained, what blocks the close, who signed, and a page of \
            the reconciling items. Only confirmed matches count. Use it before close_period.",
        tier: Tier::T0,
        trust: Trust::Trusted,
        scope: Scope::ReconRead,
        effect: Effect::Reads,
    };
    type Args = SummaryArgs;
    type Reply = Summary;

    async fn run(call: &mut Admitted<'_>, args: SummaryArgs) -> Result<Summary> {
        let before: usize = wire::parse_optional("cursor", &args.cursor)?.unwrap_or(0);
        let request = SummaryRequest {
            account: args.account.map(|it| it.0),
            as_of: text(args.as_of),
            ledger_balance: args.ledger_balance.map(|it| it.0),
            cursor: args.cursor,
            limit: args.limit.unwrap_or(50),
        };
        let mut summary = client(call).summarise(call.request(request)).await?.into_inner();
        let accounts = summary.statements.len();
        fit(&mut summary.statements, 85);
        let used =
            serde_json::json!(summary.statements).to_string().len() * 100 / REPLY_LIMIT_BYTES;
        if fit(&mut summary.items, 95_usize.saturating_sub(used)) {
            summary.next_cursor = Some((before + summary.items.len()).to_string());
        }
        call.note_rows(summary.statements.len() + summary.items.len());
        Ok(Summary {
            accounts_left_out: accounts - summary.statements.len(),
            statements: summary.statements,
            items: summary.items,
            next_cursor: summary.next_cursor,
        })
    }
}

pub struct ClosePeriod;

#[derive(Deserialize, JsonSchema)]
pub struct CloseArgs {
    /// The period's last day.
    period_end: NaiveDate,
    account: Option<Account>,
    /// As for generate_close_summary.
    ledger_balance: Option<Amount>,
    /// What the reviewer should know.
    rationale: Option<Note>,
    request_id: Option<RequestId>,
}

impl Tool for ClosePeriod {
    const SPEC: Spec = Spec {
        name: "close_period",
        title: "Ask to close a period",
        description: "Signs the reconciliation with your user as its preparer, and asks another \
            person to review it. Their approval locks everything up to period_end; open items \
            carry forward. Refused while generate_close_summary shows a blocker, such as an \
            unexplained amount. Only people can reopen a period, in the console.",
        tier: Tier::T2,
        trust: Trust::Trusted,
        scope: Scope::ReconWrite,
        effect: Effect::Writes,
    };
    type Args = CloseArgs;
    type Reply = Pending;

    async fn run(call: &mut Admitted<'_>, args: CloseArgs) -> Result<Pending> {
        let request = CloseRequest {
            account: args.account.map(|it| it.0),
            period_end: args.period_end.to_string(),
            ledger_balance: args.ledger_balance.map(|it| it.0),
            note: note(args.rationale),
            request_id: args.request_id.map(|it| it.0),
        };
        let pending = client(call).ask_to_close(call.request(request)).await?.into_inner();
        Ok(Pending::noted(call, pending))
    }
}
