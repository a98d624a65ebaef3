use domain::{Caller, Event, Result, recon::ExceptionCategory};
use wire::recon::{FlagRequest, Flagged};

use super::escalations::{self, Target};
use crate::{
    Recon,
    history::Step,
    input::{self, strings},
    lines::Lines,
    people::{self, People},
};

const MOST_LINES: usize = 100;

/// Gives open lines an owner and a cause, or takes those away. The matcher sees none of it, but
/// the engine leaves an escalated line to a person.
pub async fn flag(recon: &Recon, caller: &Caller, request: FlagRequest) -> Result<Flagged> {
    let ids = input::some_ids("line_ids", &request.line_ids, MOST_LINES)?;
    let reason = input::note(&request.reason)?;
    let category: Option<ExceptionCategory> = wire::parse_optional("category", &request.category)?;
    let mut tx = recon.db.begin(caller).await?;
    let (_, lines) = Lines::lock_open(&mut tx, &ids).await?;
    let mut reply = Flagged { line_ids: strings(&ids), ..Flagged::default() };

    if request.clear {
        let clear = sqlx::query("delete from flags where line_id = any($1)").bind(&ids);
        if clear.execute(&mut *tx).await?.rows_affected() > 0 {
            Step::by(caller, "flag cleared", reason).add(&mut tx, &ids).await?;
            tx.commit(Event::change("exception.cleared").fact("line_ids", &ids)).await?;
        }
        return Ok(Flagged { status: "cleared".to_owned(), ..reply });
    }

    let named = people::member(&mut tx, request.owner.as_deref()).await?;
    let flagged = sqlx::query(
        "insert into flags (line_id, owner_id, category)
         select unnest($1::uuid[]), coalesce($2, $4), coalesce($3, 'other')
         on conflict (tenant_id, line_id) do update
            set owner_id = coalesce($2, flags.owner_id), category = coalesce($3, flags.category)
          where $2 <> flags.owner_id or $3 <> flags.category",
    );
    let flagged = flagged.bind(&ids).bind(named).bind(category).bind(caller.person);
    let mut changed = flagged.execute(&mut *tx).await?.rows_affected() > 0;
    changed |= Step::by(caller, "flagged", reason).add(&mut tx, &ids).await?;
    if request.escalate {
        for line in &lines.0 {
            let target = Target::Line(line.id);
            let id = escalations::raise(&mut tx, caller, line.account_id, target, named, reason);
            reply.escalation_ids.push(id.await?.to_string());
        }
    }
    let owner = sqlx::query_scalar("select owner_id from flags where line_id = $1").bind(ids[0]);
    let owner = owner.fetch_one(&mut *tx).await?;
    reply.owner = Some(People::read(&mut tx).await?.email(owner));
    if changed {
        let event = Event::change("exception.flagged").fact("line_ids", &ids);
        tx.record(event.fact("owner", owner).fact("category", category)).await?;
    }
    tx.commit_bookkeeping().await?;
    Ok(Flagged { status: "flagged".to_owned(), ..reply })
}
