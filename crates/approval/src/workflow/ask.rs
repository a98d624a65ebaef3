use chrono::TimeDelta;
use domain::{ApprovalId, Caller, Channel, Error, Event, Result};
use platform::Tx;
use prost::Message;
use sqlx::types::Json;
use wire::{
    OutsideText,
    approval::{Description, PendingApproval},
};

use super::{
    Action, Approvals,
    action::{Examined, examine},
    state::Status,
    store::{self, Row},
    team::Team,
};

/// What comes with a request, and is no part of the action.
#[derive(Default)]
pub struct Ask {
    /// The asker's reasons.
    pub note: Option<OutsideText>,
    /// A new one lets an agent ask again for what was declined.
    pub request_id: Option<String>,
}

impl<A: Action> Approvals<A> {
    /// Asks for approval. Asking again for the same unchanged thing returns the same approval.
    pub async fn ask(&self, caller: &Caller, action: &A, ask: Ask) -> Result<PendingApproval> {
        let mut tx = self.db.begin(caller).await?;
        let pending = self.ask_in(&mut tx, caller, action, ask).await?;
        // `ask_in` has recorded whatever it changed.
        tx.commit_bookkeeping().await?;
        Ok(pending)
    }

    /// Like [`Approvals::ask`], in the transaction that creates the thing to be approved.
    pub async fn ask_in(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        action: &A,
        ask: Ask,
    ) -> Result<PendingApproval> {
        let examined = examine(action, tx).await?;
        let team = Team::read(tx).await?;
        let row = open(tx, caller, action, &examined, ask, &team).await?;
        let next_step = match row.state.status {
            Status::Declined => {
                "This was declined and has not changed since. To ask again, give a new request_id."
                    .to_owned()
            }
            _ => row.state.next_step(&team),
        };
        Ok(PendingApproval {
            approval_id: row.id.to_string(),
            status: row.state.status.to_string(),
            url: self.url(row.id),
            expires_at: wire::time(row.state.expires_at),
            next_step,
        })
    }
}

/// The approval that answers this request: an earlier one, or else a new one.
pub(super) async fn open(
    tx: &mut Tx,
    caller: &Caller,
    action: &impl Action,
    Examined { subject, in_force, terms, digest }: &Examined,
    ask: Ask,
    team: &Team,
) -> Result<Row> {
    let now = tx.now();
    let asker = team
        .member(caller.person)
        .ok_or_else(|| Error::forbidden("You are no longer a member."))?;
    tx.lock(digest).await?;
    // An agent that retries must not put a declined request back in front of people.
    let earlier = sqlx::query_as(
        "select * from approvals_at($1)
          where digest = $2 and (status = 'pending_approval'
                or status = 'declined' and $3 and asked_by = $4 and request_id is not distinct from $5)
          order by id desc limit 1",
    )
    .bind(now)
    .bind(digest)
    .bind(caller.channel == Channel::Agent)
    .bind(caller.person)
    .bind(&ask.request_id);
    if let Some(row) = earlier.fetch_optional(&mut **tx).await? {
        return Ok(row);
    }

    // Any other request for this action has an older digest, so it could never be approved.
    let stored_action = serde_json::json!(action);
    store::void(tx, &[], Some(&stored_action)).await?;

    let id = ApprovalId::generate();
    let Description { title, amounts, .. } = &subject.description;
    let headline =
        Description { title: title.clone(), amounts: amounts.clone(), ..Default::default() };
    sqlx::query(
        "insert into approvals (id, name, action, digest, objects, makers, policy_version, terms,
                                headline, description, note, asked_by, asker_name, channel, app_name,
                                request_id, asked_at, expires_at)
         values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)",
    )
    .bind(id)
    .bind(action.name())
    .bind(stored_action)
    .bind(digest)
    .bind(Vec::from_iter(subject.versions.keys().map(String::as_str)))
    .bind(Vec::from_iter(subject.makers.iter().copied()))
    .bind(in_force.version)
    .bind(Json(terms))
    .bind(headline.encode_to_vec())
    .bind(subject.description.encode_to_vec())
    .bind(ask.note.map(|note| note.encode_to_vec()))
    .bind(caller.person)
    .bind(&asker.name)
    .bind(caller.channel)
    .bind(&caller.app_name)
    .bind(ask.request_id)
    .bind(now)
    .bind(now + TimeDelta::hours(in_force.policy.approvals.expire_after_hours.into()))
    .execute(&mut **tx)
    .await?;
    for cases in subject.cases.chunk_by(|one, next| one.place == next.place) {
        let acts: Vec<_> = cases.iter().map(|case| case.act).collect();
        in_force.keep(tx, &cases[0].place, &acts).await?;
    }
    let row = store::find(tx, id, now).await?;
    let event = row.event("approval.requested").fact("objects", &subject.versions);
    tx.record(event.fact("amounts", amounts).fact("makers", &subject.makers)).await?;
    Ok(row)
}

impl Row {
    pub(super) fn event(&self, action: &'static str) -> Event {
        Event::change(action)
            .fact("approval_id", self.id)
            .fact("action", &self.name)
            .fact("digest", &self.state.digest)
            .fact("policy_version", self.policy_version)
    }
}
