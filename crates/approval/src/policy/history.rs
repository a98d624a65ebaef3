//! Keeps what the gate was asked, and tries a new policy on it.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use domain::{Currency, Money, Result, Timestamp};
use platform::Tx;
use sqlx::{PgConnection, types::Json};
use wire::approval::{Rehearsal, Shift};

use super::{Act, InForce, Place, Policy, Verdict, gate::names, settings::approving_roles};

const ACTS_IN_A_ROW: usize = 1_000;
const REHEARSED_DAYS: i64 = 90;
const REHEARSED_ACTS: u64 = 100_000;
const ROWS_AT_ONCE: i64 = 25;

#[derive(sqlx::FromRow)]
struct Kept {
    position: i64,
    at: Timestamp,
    place: Json<Place>,
    acts: Json<Vec<Act>>,
}

impl InForce {
    /// Keeps acts that the gate has decided. The workflow keeps those that ask for approval.
    pub async fn keep(&self, tx: &mut Tx, place: &Place, acts: &[Act]) -> Result<()> {
        for acts in acts.chunks(ACTS_IN_A_ROW) {
            sqlx::query(
                "insert into gate_decisions (at, policy_version, place, acts)
                 values ($1, $2, $3, $4::json)",
            )
            .bind(tx.now())
            .bind(self.version)
            .bind(Json(place))
            .bind(serde_json::to_string(acts).map_err(domain::Error::internal)?)
            .execute(&mut **tx)
            .await?;
        }
        Ok(())
    }
}

/// Where `draft` and the policy in force part ways over recent decisions.
pub(crate) async fn rehearse(
    connection: &mut PgConnection,
    draft: &Policy,
    now: Timestamp,
) -> Result<Rehearsal> {
    let present = InForce::read(connection).await?.policy;
    let mut rehearsal = Rehearsal::default();
    let mut shifts = BTreeMap::<_, (Shift, BTreeMap<Currency, i64>)>::new();
    let mut unseen: Vec<_> = draft.entities.keys().chain(&draft.sensitive_accounts).collect();
    let mut before_position = i64::MAX;
    // A few rows at a time, which bounds memory and lets other requests run in between.
    while rehearsal.decisions < REHEARSED_ACTS {
        let rows: Vec<Kept> = sqlx::query_as(
            "select position, at, place, acts from gate_decisions
              where position < $1 and at > $2 order by position desc limit $3",
        )
        .bind(before_position)
        .bind(now - TimeDelta::days(REHEARSED_DAYS))
        .bind(ROWS_AT_ONCE)
        .fetch_all(&mut *connection)
        .await?;
        let Some(Kept { position, at, .. }) = rows.last() else { break };
        (before_position, rehearsal.since) = (*position, Some(wire::time(*at)));
        for Kept { place, .. } in &rows {
            unseen.retain(|name| !names(&place.entity, name) && !names(&place.accounts, name));
        }
        for (place, act) in rows.iter().flat_map(|row| row.acts.iter().map(|act| (&row.place, act)))
        {
            rehearsal.decisions += 1;
            let (before, after) = (present.decide(place, act), draft.decide(place, act));
            if before.verdict == after.verdict {
                continue;
            }
            let key = (act.plural(), words(&before.verdict), words(&after.verdict));
            let (shift, largest) = shifts.entry(key).or_default();
            shift.count += 1;
            shift.clause.get_or_insert(after.clause.into());
            if let Some(amount) = act.amount().map(|sum| sum.amount()) {
                let minor = largest.entry(amount.currency).or_default();
                *minor = amount.minor.max(*minor);
            }
        }
    }
    for ((act, before, after), (shift, largest)) in shifts {
        let largest = largest.into_iter().map(|(code, minor)| Money::new(minor, code).into());
        let (act, largest) = (act.to_owned(), largest.collect());
        rehearsal.shifts.push(Shift { act, before, after, largest, ..shift });
    }
    Ok(Rehearsal { unseen_names: unseen.into_iter().cloned().collect(), ..rehearsal })
}

fn words(verdict: &Verdict) -> String {
    match verdict {
        Verdict::Allow => "Confirmed by the engine".to_owned(),
        Verdict::Deny => "Refused".to_owned(),
        Verdict::NeedsApproval(needed) => {
            let mut words = if needed.material { "Material: waits" } else { "Waits" }.to_owned();
            words += " for approval";
            if needed.roles != approving_roles() {
                let roles: Vec<_> = needed.roles.iter().map(|role| role.as_str()).collect();
                words += &format!(" ({})", roles.join(", "));
            }
            if needed.exception.is_some() {
                words += ", which its maker may give";
            }
            words
        }
    }
}
