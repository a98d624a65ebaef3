use approval::void_approvals_of;
use domain::{Caller, Event, Result, Scope, recon::MatchStatus};
use matcher::Verdict;
use wire::recon::MatchDecision;

use super::{IDS_IN_A_RECORD, MOST_AT_ONCE, store};
use crate::{Recon, aliases, exceptions, history::Step, input, lines::Lines};

/// A person's rejection teaches the matcher. An agent's only sets the proposal aside: the pair
/// stays a rival to others, and its lines are left for a person.
pub async fn reject(recon: &Recon, caller: &Caller, request: MatchDecision) -> Result<()> {
    if !caller.may(Scope::Approve) {
        caller.require(&[Scope::ReconWrite])?;
    }
    let ids = input::some_ids("match_ids", &request.match_ids, MOST_AT_ONCE)?;
    let reason = input::note(&request.reason)?;
    let person = caller.human().ok().map(|human| human.person);

    let mut tx = recon.db.begin(caller).await?;
    let (accounts, mut matches) = store::lock(&mut tx, &ids).await?;
    // A person may second an agent's rejection. Any other repeat changes nothing.
    matches.retain(|it| {
        it.status != MatchStatus::Rejected || it.decided_by.is_none() && person.is_some()
    });
    if matches.is_empty() {
        return Ok(());
    }
    for it in &mut matches {
        if it.status != MatchStatus::Rejected {
            it.require(MatchStatus::Proposed)?;
        }
        (it.status, it.objected) = (MatchStatus::Rejected, person.is_none());
        (it.decided_at, it.decided_by) = (Some(tx.now()), person);
    }
    let ids: Vec<_> = matches.iter().map(|it| it.id).collect();
    store::save(&mut tx, &matches).await?;
    accounts.touch(&mut tx).await?;
    void_approvals_of(&mut tx, &input::strings(&ids)).await?;
    if let Some(person) = person {
        let lines = Lines::read(&mut tx, &store::line_ids(&matches)).await?;
        aliases::teach(&mut tx, &matches, &lines, Verdict::Rejected, person).await?;
        exceptions::settle(&mut tx, &ids).await?;
    }
    Step::by(caller, "rejected", reason).add(&mut tx, &ids).await?;
    let event = Event::change("match.rejected").fact("matches", ids.len());
    tx.commit(event.fact("match_ids", &ids[..ids.len().min(IDS_IN_A_RECORD)])).await
}
