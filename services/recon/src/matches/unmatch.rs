//! Undoing a confirmed match, together with the entries that depend on it.

use approval::{
    Approved, Ask, Case, Subject,
    policy::{Act, Sum},
};
use domain::{Caller, Error, Event, MatchId, PersonId, Result, recon::MatchStatus};
use platform::Tx;
use wire::{
    OutsideText,
    approval::{Description, PendingApproval},
    recon::MatchDecision,
};

use super::{Match, confirm::section, store};
use crate::{
    Recon,
    accounts::Accounts,
    actions::{Action, totals},
    adjustments::Adjustment,
    aliases, allocations, exceptions,
    history::Step,
    input,
    lines::Lines,
};

pub async fn ask(
    recon: &Recon,
    caller: &Caller,
    request: MatchDecision,
) -> Result<PendingApproval> {
    let [match_id] = input::ids("match_id", &request.match_ids, 1)?[..] else {
        return Err(Error::invalid("Name the match to undo."));
    };
    let reason = input::reason(&request.reason)?.to_owned();
    let ask = Ask { note: OutsideText::seal(&reason), request_id: request.request_id };
    recon
        .approvals
        .ask(caller, &Action::Unmatch { match_id, reason, maker: caller.person }, ask)
        .await
}

async fn lock(tx: &mut Tx, id: MatchId) -> Result<(Accounts, Match, Vec<Adjustment>)> {
    let (accounts, it) = store::lock_one(tx, id).await?;
    it.require(MatchStatus::Confirmed)?;
    let account = accounts.only()?;
    account.require_open(it.cleared_on.unwrap_or(it.date), "This match")?;
    let mut entries = Adjustment::on_lines(tx, it.account_id, &it.line_ids).await?;
    // A line that was paid in parts may also carry the difference of another match.
    entries.retain(|entry| entry.can_be_reversed() && entry.match_id.is_none_or(|of| of == id));
    for entry in &entries {
        account.require_open(entry.date, &format!("Its entry {}", entry.reference()))?;
    }
    Ok((accounts, it, entries))
}

/// Whoever wrote the reason made this change, so they cannot approve it either.
pub async fn load(tx: &mut Tx, id: MatchId, maker: PersonId) -> Result<Subject> {
    let (accounts, it, entries) = lock(tx, id).await?;
    let (account, lines) = (accounts.only()?, Lines::read(tx, &it.line_ids).await?);
    let size = account.money(it.size_minor);
    let mut sections = vec![section(&it, account, &lines)?];
    sections.extend(entries.iter().map(|entry| entry.reversal_section(account)));
    let mut effect = "Its lines will be open again, and the engine will not pair them.".to_owned();
    if !entries.is_empty() {
        effect += " Its adjusting entries will be undone too.";
    }
    let touched = lines.0.iter().map(|line| line.ledger_account.as_str());
    let touched = touched.chain(entries.iter().flat_map(Adjustment::ledger_accounts));
    Ok(Subject {
        description: Description {
            title: format!("Undo a match on {}", account.name),
            effect,
            amounts: totals("Unmatched", [size])?,
            sections,
            path: Some(format!("/console/recon/matches/{id}")),
            ..Default::default()
        },
        makers: it.makers.iter().copied().chain([maker]).collect(),
        versions: entries.iter().map(Adjustment::version).chain([(id.to_string(), 0)]).collect(),
        cases: vec![Case {
            place: account.place(touched),
            act: Act::Unmatch { amount: Sum::of(size) },
        }],
    })
}

pub async fn execute(tx: &mut Tx, id: MatchId, reason: &str, approved: &Approved) -> Result<Event> {
    let (accounts, mut it, entries) = lock(tx, id).await?;
    let (mut reopened, mut undone) = (it.line_ids.clone(), Vec::new());
    for entry in entries {
        reopened.extend(&entry.line_ids);
        undone.push(entry.id);
        entry.undo(tx, reason, approved).await?;
    }
    allocations::release(tx, id.uuid(), &it.line_ids).await?;
    (it.status, it.cleared_on, it.clause) = (MatchStatus::Unmatched, None, None);
    (it.decided_at, it.decided_by) = (Some(tx.now()), Some(approved.by));
    store::save(tx, &[it]).await?;
    store::lines_changed(tx, &accounts, &reopened).await?;
    aliases::forget(tx, id).await?;
    exceptions::settle(tx, &[id]).await?;
    Step::approved(approved, "unmatched", reason).add(tx, &[id]).await?;
    Ok(Event::change("match.unmatched").fact("match_id", id).fact("entries_undone", undone))
}
