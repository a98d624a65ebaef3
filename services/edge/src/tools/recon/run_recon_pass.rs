use chrono::NaiveDate;
use domain::{
    Error, MatchId, Result, Scope, Tier, Trust,
    recon::{LineFilter, MatchStatus},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wire::recon::{
    self, LineQuery, LineTotal, Match, MatchQuery, MatchTotal, Pass, RunPassRequest,
};

use super::{
    Account, RequestId, client, text,
    views::{Line, Lines, abridged},
};
use crate::{
    call::Admitted,
    registry::{Effect, Spec, Tool},
    tools::fit,
};

/// Well within the minute after which clients give up.
const WAIT_SECONDS: u32 = 25;
const MOST_LINES_OF_A_PROPOSAL: usize = 4;

pub struct RunReconPass;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    account: Option<Account>,
    /// Reports only matches and lines of this day or later. The pass weighs all open lines.
    from: Option<NaiveDate>,
    to: Option<NaiveDate>,
    /// The most proposals, and the most unmatched lines, to list. 25 by default.
    #[schemars(range(min = 1, max = 200))]
    limit: Option<u32>,
    /// The previous page's next_cursor.
    cursor: Option<MatchId>,
    /// Adds names and narratives. They are outside text, so this exposes you.
    with_text: Option<bool>,
    request_id: Option<RequestId>,
}

#[derive(Serialize, JsonSchema)]
pub struct Reply {
    /// done; or running, in which case call again with the same arguments.
    status: &'static str,
    pass: Pass,
    /// For the whole result, and not only this page.
    totals: Option<Totals>,
    /// Oldest first.
    proposals: Vec<Match>,
    /// With with_text, the first lines of each of these proposals.
    proposal_lines: Vec<Line>,
    next_cursor: Option<String>,
    /// Open lines that are in no proposal, oldest first. Only the first page lists them.
    unmatched: Vec<Line>,
    /// For search_lines, with status unmatched.
    unmatched_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Totals {
    proposals: u64,
    unmatched_lines: u64,
    by_confidence: Vec<MatchTotal>,
    unmatched_by_side: Vec<LineTotal>,
}

impl Tool for RunReconPass {
    const SPEC: Spec = Spec {
        name: "run_recon_pass",
        title: "Run a reconciliation pass",
        description: "Matches open bank lines with open ledger lines, and stores the results as \
            proposals. Start here. It confirms nothing: pass the match_ids to confirm_match. \
            Returns totals, a page of proposals with their evidence and runners-up, and the first \
            lines left unmatched. A certain proposal has no close rival; check a likely one. \
            Calling it again while nothing has changed returns the same pass.",
        tier: Tier::T0,
        trust: Trust::OnRequest,
        scope: Scope::ReconWrite,
        effect: Effect::Writes,
    };
    type Args = Args;
    type Reply = Reply;

    async fn run(call: &mut Admitted<'_>, args: Args) -> Result<Reply> {
        let (account, limit) = (args.account.map(|it| it.0), args.limit.unwrap_or(25));
        let request = RunPassRequest {
            account: account.clone(),
            confirm: false,
            request_id: args.request_id.map(|it| it.0),
            wait_seconds: WAIT_SECONDS,
        };
        let pass = client(call).run_pass(call.request(request)).await?.into_inner();
        call.note("pass_id", &pass.pass_id);
        let mut reply = Reply {
            status: "running",
            pass,
            totals: None,
            proposals: Vec::new(),
            proposal_lines: Vec::new(),
            next_cursor: None,
            unmatched: Vec::new(),
            unmatched_cursor: None,
        };
        match reply.pass.stage.as_str() {
            "done" => reply.status = "done",
            "failed" => return Err(Error::internal(format!("{} failed", reply.pass.pass_id))),
            _ => return Ok(reply),
        }

        let proposals = call.request(MatchQuery {
            account: account.clone(),
            status: MatchStatus::Proposed.to_string(),
            confidence: None,
            from: text(args.from),
            to: text(args.to),
            cursor: text(args.cursor),
            limit,
            with_lines: args.with_text == Some(true),
        });
        let unmatched = call.request(LineQuery {
            account,
            status: Some(LineFilter::Unmatched.to_string()),
            from: text(args.from),
            to: text(args.to),
            limit: if args.cursor.is_none() { limit } else { 0 },
            ..LineQuery::default()
        });
        let (mut one, mut other) = (client(call), client(call));
        let (page, unmatched) =
            tokio::try_join!(one.list_matches(proposals), other.search_lines(unmatched))?;
        let (page, unmatched) = (page.into_inner(), Lines::new(call, unmatched.into_inner(), 30));

        let with_lines = |it: Match| {
            let ids = || it.bank_line_ids.iter().take(2).chain(&it.ledger_line_ids);
            let own =
                page.lines.iter().filter(|line: &&recon::Line| ids().any(|id| *id == line.id));
            let own = own.take(MOST_LINES_OF_A_PROPOSAL).map(|line| Line::new(call, line.clone()));
            let own: Vec<_> = own.collect();
            (abridged(it), own)
        };
        let mut rows = Vec::from_iter(page.matches.into_iter().map(with_lines));
        reply.next_cursor = match fit(&mut rows, 55) {
            true => rows.last().map(|row| row.0.match_id.clone()),
            false => page.next_cursor,
        };
        reply.totals = Some(Totals {
            proposals: page.totals.iter().map(|total| total.matches).sum(),
            unmatched_lines: unmatched.totals.iter().map(|total| total.lines).sum(),
            by_confidence: page.totals,
            unmatched_by_side: unmatched.totals,
        });
        for (proposal, lines) in rows {
            reply.proposals.push(proposal);
            reply.proposal_lines.extend(lines);
        }
        (reply.unmatched, reply.unmatched_cursor) = (unmatched.rows, unmatched.next_cursor);
        call.note_rows(reply.proposals.len() + reply.unmatched.len());
        Ok(reply)
    }
}
