//! Confirming proposals, which only an approval does.

use std::collections::HashMap;

use approval::{Approved, Ask, Case, Subject, policy::Act};
use chrono::Datelike;
use domain::{Caller, Channel, Error, Event, MatchId, Result, recon::MatchStatus};
use matcher::Verdict;
use platform::Tx;
use wire::{
    OutsideText,
    approval::{Description, Item, PendingApproval, Section},
    recon::MatchDecision,
};

use super::{IDS_IN_A_RECORD, MOST_AT_ONCE, Match, store};
use crate::{
    Recon,
    accounts::{Account, Accounts},
    actions::{Action, totals},
    adjustments::Adjustment,
    aliases, allocations, exceptions,
    history::Step,
    input,
    lines::Lines,
    manual_work::Work,
};

/// Keeps a request small enough to show on one page.
const MOST_LINES: usize = 5_000;

pub async fn ask(
    recon: &Recon,
    caller: &Caller,
    request: MatchDecision,
) -> Result<PendingApproval> {
    let match_ids = input::some_ids("match_ids", &request.match_ids, MOST_AT_ONCE)?;
    let note = OutsideText::seal(input::note(&request.reason)?);
    let mut tx = recon.db.begin(caller).await?;
    if caller.channel == Channel::Agent {
        let (accounts, matches) = store::lock(&mut tx, &match_ids).await?;
        for it in matches {
            accounts.get(it.account_id)?.require_open(it.date, &format!("Match {}", it.id))?;
        }
    }
    let (action, ask) =
        (Action::Confirm { match_ids }, Ask { note, request_id: request.request_id });
    let pending = recon.approvals.ask_in(&mut tx, caller, &action, ask).await?;
    tx.commit_bookkeeping().await?;
    Ok(pending)
}

pub async fn now(recon: &Recon, caller: &Caller, request: MatchDecision) -> Result<()> {
    // The ids say all that was shown, since a match's lines and amounts never change.
    let match_ids = input::some_ids("match_ids", &request.match_ids, MOST_AT_ONCE)?;
    let (note, action) =
        (input::note(&request.reason)?, Action::Confirm { match_ids: match_ids.clone() });
    recon.approvals.approve_now(caller.human()?, &action).await?;
    if note.is_empty() {
        return Ok(());
    }
    let mut tx = recon.db.begin(caller).await?;
    Step::by(caller, "gave a reason", note).add(&mut tx, &match_ids).await?;
    tx.commit(Event::change("match.annotated").fact("matches", match_ids.len())).await
}

async fn lock(tx: &mut Tx, ids: &[MatchId]) -> Result<(Accounts, Vec<Match>, Lines)> {
    let (accounts, matches) = store::lock(tx, ids).await?;
    let line_ids = store::line_ids(&matches);
    if line_ids.len() > MOST_LINES {
        return Err(Error::invalid("One request may cover at most 5,000 lines. Split it."));
    }
    let lines = Lines::read(tx, &line_ids).await?;
    let mut taken_by = HashMap::new();
    for it in &matches {
        it.require(MatchStatus::Proposed)?;
        for (&line, &open) in it.line_ids.iter().zip(&it.open_minor) {
            if let Some(rival) = taken_by.insert(line, it.id) {
                let message = format!("Matches {rival} and {} share a line. Choose one.", it.id);
                return Err(Error::conflict(message));
            }
            if lines.get(line)?.open_minor != open {
                return Err(Error::conflict(format!("Line {line} has since been matched.")));
            }
        }
    }
    Ok((accounts, matches, lines))
}

pub async fn load(tx: &mut Tx, ids: &[MatchId]) -> Result<Subject> {
    let (accounts, matches, lines) = lock(tx, ids).await?;
    let (mut sections, mut sizes, mut versions) = (Vec::new(), Vec::new(), Vec::new());
    for it in &matches {
        let account = accounts.get(it.account_id)?;
        sections.push(section(it, account, &lines)?);
        sizes.push(account.money(it.size_minor));
        // A close in the meantime would move it to another period.
        let day = account.first_open_day(it.date).num_days_from_ce();
        versions.push((it.id.to_string(), day.into()));
    }
    let (what, path) = match &matches[..] {
        [one] => ("1 match".to_owned(), format!("/console/recon/matches/{}", one.id)),
        all => (format!("{} matches", all.len()), "/console/recon".to_owned()),
    };
    let mut effect = "These lines will count as reconciled.".to_owned();
    if matches.iter().any(|it| it.difference_kind.is_some() && !it.is_part_payment()) {
        effect += " Each difference becomes an approved adjusting entry, ready to export.";
    }
    Ok(Subject {
        description: Description {
            title: format!("Confirm {what} on {}", accounts.named()),
            effect,
            amounts: totals("Matched", sizes)?,
            sections,
            path: Some(path),
            ..Default::default()
        },
        makers: matches.iter().flat_map(|it| it.makers.iter().copied()).collect(),
        versions: versions.into_iter().collect(),
        cases: cases(tx, &accounts, &matches, &lines).await?,
    })
}

pub(super) async fn cases(
    tx: &mut Tx,
    accounts: &Accounts,
    matches: &[Match],
    lines: &Lines,
) -> Result<Vec<Case>> {
    let earlier = Work::before(tx, &Vec::from_iter(matches.iter().map(|it| it.id.uuid()))).await?;
    let case = |it: &Match| {
        let account = accounts.get(it.account_id)?;
        let (amount, write_off) = it.work().sums(account, earlier.get(&it.id.uuid()));
        let touched = it.line_ids.iter().filter_map(|id| lines.get(*id).ok());
        let touched = touched.map(|line| line.ledger_account.as_str());
        let place = account.place(touched.chain(Adjustment::account_for_difference(it)));
        Ok(Case { place, act: Act::ConfirmMatch { amount, write_off } })
    };
    matches.iter().map(case).collect()
}

/// A match as an approver sees it.
pub(super) fn section(it: &Match, account: &Account, lines: &Lines) -> Result<Section> {
    let items = it.line_ids.iter().zip(&it.open_minor);
    let items = items.map(|(id, open)| Ok(lines.get(*id)?.item(*open)));
    let mut items = items.collect::<Result<Vec<_>>>()?;
    if it.difference_kind.is_some() {
        items.push(Item {
            label: Adjustment::account_for_difference(it)
                .map_or("Stays open".to_owned(), |name| format!("Difference, to {name}")),
            money: Some(account.money(it.difference_minor).into()),
            ..Default::default()
        });
    }
    let mut evidence = it.sentences()?;

    if it.status == MatchStatus::Proposed && account.is_locked(it.date) {
        let day = account.first_open_day(it.date);
        evidence.push(format!("its period is locked, so it clears on {day}"));
    }
    let heading = format!("{}, {}", it.kind().as_str().replace('_', " "), it.confidence);
    Ok(Section { heading: format!("Match of {}: {heading}", it.date), items, evidence })
}

pub async fn execute(tx: &mut Tx, ids: &[MatchId], approved: &Approved) -> Result<Event> {
    let (accounts, mut matches, lines) = lock(tx, ids).await?;
    let (mut taken, mut entries) = (Vec::new(), Vec::new());
    for it in &mut matches {
        let day = accounts.get(it.account_id)?.first_open_day(it.date);
        taken.extend(it.confirm(day, tx.now()));
        it.decided_by = Some(approved.by);
        it.clause = approved
            .is_own_work(&it.makers)
            .then(|| "Approved by its maker, under the small-team exception.".to_owned());
        if let Some(mut entry) = Adjustment::for_difference(it, day, approved) {
            entry.insert(tx).await?;
            taken.extend(entry.allocations());
            entries.push(entry.id);
        }
    }
    store::save(tx, &matches).await?;
    allocations::add(tx, &taken).await?;
    store::lines_changed(tx, &accounts, &store::line_ids(&matches)).await?;
    aliases::teach(tx, &matches, &lines, Verdict::Confirmed, approved.by).await?;
    exceptions::settle(tx, ids).await?;
    Step::approved(approved, "confirmed", "").add(tx, ids).await?;
    Ok(Event::change("match.confirmed")
        .fact("matches", ids.len())
        .fact("match_ids", &ids[..ids.len().min(IDS_IN_A_RECORD)])
        .fact("entries", entries.len()))
}
