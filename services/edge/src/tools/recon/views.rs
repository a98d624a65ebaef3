//! What several tools return, with outside text released or left out.

use schemars::JsonSchema;
use serde::Serialize;
use wire::recon::{self, Candidate, Exception, LinePage, LineTotal, Match};

use crate::{
    call::{Admitted, ReleasedText},
    tools::fit,
};

const MOST_IDS_OF_A_SIDE: usize = 50;
const MOST_IDS_OF_A_RIVAL: usize = 10;

#[derive(Serialize, JsonSchema)]
pub struct Line {
    pub line_id: String,
    account_id: String,
    /// bank or ledger.
    side: String,
    date: String,
    /// Money in is positive on both sides.
    amount: String,
    currency: String,
    /// What is left to match, where that is not the whole amount.
    open_amount: Option<String>,
    /// unmatched, proposed, matched, or awaiting_ledger when an approved entry explains it.
    status: Option<String>,
    exception: Option<Exception>,
    counterparty: Option<ReleasedText>,
    reference: Option<ReleasedText>,
    description: Option<ReleasedText>,
    /// The file's own id for the line.
    external_id: Option<ReleasedText>,
}

impl Line {
    pub fn new(call: &Admitted<'_>, line: recon::Line) -> Self {
        Self {
            line_id: line.id,
            account_id: line.account_id,
            side: line.side,
            date: line.date,
            open_amount: Some(line.open_amount).filter(|open| *open != line.amount),
            amount: line.amount,
            currency: line.currency,
            status: line.status,
            exception: line.exception,
            counterparty: call.release(line.counterparty),
            reference: call.release(line.reference),
            description: call.release(line.description),
            external_id: call.release(line.external_id),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Lines {
    /// Oldest first.
    pub rows: Vec<Line>,
    /// For the whole result, and not only this page.
    pub totals: Vec<LineTotal>,
    /// For search_lines, with the same filters.
    pub next_cursor: Option<String>,
}

impl Lines {
    /// As much of a page as fits in `share` percent of a reply.
    pub fn new(call: &Admitted<'_>, page: LinePage, share: usize) -> Self {
        let mut rows = Vec::from_iter(page.lines.into_iter().map(|line| Line::new(call, line)));
        let next_cursor = match fit(&mut rows, share) {
            true => rows.last().map(|row| row.line_id.clone()),
            false => page.next_cursor,
        };
        Self { rows, totals: page.totals, next_cursor }
    }
}

/// Cuts the lists of a very large group, which would otherwise fill a reply alone.
pub fn abridged(mut it: Match) -> Match {
    let sides = [&mut it.bank_line_ids, &mut it.ledger_line_ids];
    cut(sides, MOST_IDS_OF_A_SIDE, &mut it.evidence);
    it.alternatives.iter_mut().for_each(abridge_rival);
    it
}

pub fn abridge_rival(it: &mut Candidate) {
    cut([&mut it.bank_line_ids, &mut it.ledger_line_ids], MOST_IDS_OF_A_RIVAL, &mut it.evidence);
}

fn cut(sides: [&mut Vec<String>; 2], most: usize, evidence: &mut Vec<String>) {
    for (side, ids) in ["bank", "ledger"].into_iter().zip(sides).filter(|it| it.1.len() > most) {
        evidence.push(format!("only {most} of its {} {side} lines are listed", ids.len()));
        ids.truncate(most);
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Escalation {
    pub escalation_id: String,
    /// pending or resolved.
    status: &'static str,
    account_id: String,
    match_id: Option<String>,
    line_id: Option<String>,
    amount: String,
    currency: String,
    raised_by: String,
    raised_at: String,
    age_business_days: u32,
    assignee: Option<String>,
    reason: Option<ReleasedText>,
}

impl Escalation {
    pub fn new(call: &Admitted<'_>, it: recon::Escalation) -> Self {
        Self {
            escalation_id: it.id,
            status: if it.resolved_at.is_some() { "resolved" } else { "pending" },
            account_id: it.account_id,
            match_id: it.match_id,
            line_id: it.line_id,
            amount: it.amount,
            currency: it.currency,
            raised_by: it.raised_by,
            raised_at: it.raised_at,
            age_business_days: it.age_business_days,
            assignee: it.assignee,
            reason: call.release(it.reason),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Adjustment {
    pub adjustment_id: String,
    /// The ledger must carry this, for the entry to be matched when it comes back.
    reference: String,
    kind: String,
    /// proposed, approved, exported, posted, cancelled or reversed.
    status: String,
    date: String,
    /// What it adds to cash in the ledger.
    amount: String,
    currency: String,
    /// The cash leg comes first.
    legs: Vec<Leg>,
    memo: Option<ReleasedText>,
}

#[derive(Serialize, JsonSchema)]
struct Leg {
    ledger_account: Option<ReleasedText>,
    debit: Option<String>,
    credit: Option<String>,
}

impl Adjustment {
    pub fn new(call: &Admitted<'_>, it: recon::Adjustment) -> Self {
        let leg = |recon::Leg { ledger_account, debit, credit }| Leg {
            ledger_account: call.release(ledger_account),
            debit,
            credit,
        };
        Self {
            adjustment_id: it.id,
            reference: it.reference,
            kind: it.kind,
            status: it.status,
            date: it.date,
            amount: it.amount,
            currency: it.currency,
            legs: it.legs.into_iter().map(leg).collect(),
            memo: call.release(it.memo),
        }
    }
}
