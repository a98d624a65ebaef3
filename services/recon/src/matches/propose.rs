use approval::{
    policy::{InForce, Verdict},
    void_approvals_of,
};
use domain::{Caller, Channel, Error, Event, Result, recon::MatchStatus};
use matcher::{DifferenceKind, Side};
use platform::Tx;
use wire::recon::{self, ProposeMatchRequest};

use super::{Match, OpenBooks, confirm, store};
use crate::{
    Recon,
    accounts::Account,
    history::Step,
    input,
    lines::{Lines, MOST_IN_A_GROUP},
    people::People,
};

/// Makes the caller's person a maker of a proposal, which may be one that the engine found.
pub async fn propose(
    recon: &Recon,
    caller: &Caller,
    request: ProposeMatchRequest,
) -> Result<recon::Match> {
    let rationale = input::note(&request.rationale)?;
    let bank = input::ids("bank_line_ids", &request.bank_line_ids, MOST_IN_A_GROUP)?;
    let ledger = input::ids("ledger_line_ids", &request.ledger_line_ids, MOST_IN_A_GROUP)?;
    let mut tx = recon.db.begin(caller).await?;
    let (accounts, lines) = Lines::lock_open(&mut tx, &[&bank[..], &ledger[..]].concat()).await?;
    let mut members = Vec::new();
    for (side, id) in
        bank.iter().map(|id| (Side::Bank, id)).chain(ledger.iter().map(|id| (Side::Ledger, id)))
    {
        let line = lines.get(*id)?;
        if line.side != side {
            return Err(Error::invalid(format!(
                "{id} is a {} line, not a {side} line.",
                line.side
            )));
        }
        members.push(line);
    }
    let bare = Match::of(&members)?;
    let account = lines.account(&accounts)?;
    if bare.left_minor() == bare.open_minor {
        return Err(Error::invalid("These lines go opposite ways, so none settles another."));
    }
    if caller.channel == Channel::Agent {
        account.require_open(bare.date, "The latest of these lines")?;
    }

    let in_force = InForce::read(&mut tx).await?;
    let known = known(&mut tx, &bare).await?;
    let mut proposal = match known.clone() {
        Some(known) => known,
        None => explained(&mut tx, account, &in_force, bare).await?,
    };
    if let Some(part_payment) = request.part_payment
        && proposal.difference_kind.is_some()
        && part_payment != proposal.is_part_payment()
    {
        proposal = treated_otherwise(&mut tx, proposal, known.is_some()).await?;
    }
    if !proposal.makers.contains(&caller.person) {
        proposal.makers.push(caller.person);
    }
    let changed = known.as_ref() != Some(&proposal);
    if changed {
        store::save(&mut tx, std::slice::from_ref(&proposal)).await?;
        for &maker in &proposal.makers {
            proposal.work().record(&mut tx, proposal.id.uuid(), maker, &lines.0).await?;
        }
        void_approvals_of(&mut tx, &input::strings(known.map(|known| known.id))).await?;
    }
    for case in confirm::cases(&mut tx, &accounts, std::slice::from_ref(&proposal), &lines).await? {
        let decision = in_force.policy.decide(&case.place, &case.act);
        if decision.verdict == Verdict::Deny {
            let message = format!(
                "The policy refuses to write off the difference. {} \
                 As a part payment, the rest would stay open instead.",
                decision.clause.text
            );
            return Err(Error::forbidden(message).with("clause", decision.clause.name));
        }
    }

    let view = proposal.view(account, &People::read(&mut tx).await?)?;
    if changed {
        Step::by(caller, "proposed", rationale).add(&mut tx, &[proposal.id]).await?;
        let event = Event::change("match.proposed").fact("match_id", proposal.id);
        tx.commit(event.fact("amount", account.money(proposal.size_minor).to_string())).await?;
    }
    Ok(view)
}

async fn known(tx: &mut Tx, bare: &Match) -> Result<Option<Match>> {
    let same = sqlx::query_as(
        "select * from matches where account_id = $1 and status = 'proposed' and date = $2
            and line_ids = $3 and open_minor = $4",
    );
    let same = same.bind(bare.account_id).bind(bare.date).bind(&bare.line_ids);
    Ok(same.bind(&bare.open_minor).fetch_optional(&mut **tx).await?)
}

async fn explained(
    tx: &mut Tx,
    account: &Account,
    in_force: &InForce,
    bare: Match,
) -> Result<Match> {
    let books = OpenBooks::read(tx, account, &in_force.policy).await?;
    let explained = books.weigh(move |books, matcher| {
        let members = books.members(&bare.line_ids);
        let members = members.ok_or_else(|| Error::internal("a locked line is no longer open"))?;
        books.proposal(&matcher.explain(&members)?, &[])
    });
    explained.await
}

/// Turns a write-off into a part payment, or back. A match's id stands for what it does with its
/// difference, so the result is a new match with the same makers.
async fn treated_otherwise(tx: &mut Tx, mut old: Match, stored: bool) -> Result<Match> {
    let kind = match old.is_part_payment() {
        true => DifferenceKind::Unexplained,
        false => DifferenceKind::PartPayment,
    };
    let new = Match {
        id: domain::MatchId::generate(),
        difference_kind: Some(kind),
        confidence: super::Confidence::Manual,
        ..old.clone()
    };
    if stored {
        (old.status, old.decided_at) = (MatchStatus::Superseded, Some(tx.now()));
        store::save(tx, &[old]).await?;
    }
    Ok(new)
}
