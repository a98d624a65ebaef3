use chrono::NaiveDate;
use domain::{LineId, Result, Scope, Tier, Trust, recon::LineFilter};
use schemars::JsonSchema;
use serde::Deserialize;
use wire::recon::LineQuery;

use super::{Account, Amount, Email, client, text, views::Lines};
use crate::{
    call::Admitted,
    registry::{Effect, Spec, Tool},
};

pub struct SearchLines;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    account: Option<Account>,
    #[schemars(extend("enum" = ["bank", "ledger"]))]
    side: Option<String>,
    /// Any by default. An unmatched line is open and in no proposal. An exception is unmatched or
    /// flagged, and the policy says when one is overdue or escalated by age.
    status: Option<LineFilter>,
    from: Option<NaiveDate>,
    to: Option<NaiveDate>,
    /// An exact amount such as "1250.00", in or out.
    amount: Option<Amount>,
    /// Bounds on the amount without its sign.
    min_amount: Option<Amount>,
    max_amount: Option<Amount>,
    /// Part of a name, reference or narrative, in any case. Needs finance:text:read.
    #[schemars(length(max = 200))]
    query: Option<String>,
    /// The email address of the person who owns a flagged line.
    owner: Option<Email>,
    /// 50 by default.
    #[schemars(range(min = 1, max = 200))]
    limit: Option<u32>,
    /// The previous page's next_cursor.
    cursor: Option<LineId>,
    /// Adds names and narratives. They are outside text, so this exposes you.
    #[expect(dead_code, reason = "the call path reads it")]
    with_text: Option<bool>,
}

impl Tool for SearchLines {
    const SPEC: Spec = Spec {
        name: "search_lines",
        title: "Search bank and ledger lines",
        description: "Finds bank and ledger lines by account, side, status, date, amount or text, \
            oldest first. Use it to list exceptions, or to find a line's partner for \
            propose_match. Totals cover the whole result. Returns up to 200 lines a page; follow \
            next_cursor for more.",
        tier: Tier::T0,
        trust: Trust::OnRequest,
        scope: Scope::ReconRead,
        effect: Effect::Reads,
    };
    type Args = Args;
    type Reply = Lines;

    async fn run(call: &mut Admitted<'_>, args: Args) -> Result<Lines> {
        let bound =
            |own: Option<Amount>| own.as_ref().or(args.amount.as_ref()).map(|it| it.0.clone());
        let query = LineQuery {
            account: args.account.map(|it| it.0),
            side: args.side,
            status: text(args.status),
            from: text(args.from),
            to: text(args.to),
            min_amount: bound(args.min_amount),
            max_amount: bound(args.max_amount),
            text: args.query.unwrap_or_default(),
            owner: args.owner.map(|it| it.0),
            cursor: text(args.cursor),
            limit: args.limit.unwrap_or(50),
        };
        let page = client(call).search_lines(call.request(query)).await?.into_inner();
        let lines = Lines::new(call, page, 85);
        call.note_rows(lines.rows.len());
        Ok(lines)
    }
}
