//! Who did what to a match, a line, an entry or an account, and why. Nothing is ever removed.

use approval::Approved;
use domain::{Caller, Channel, Id, IdKind, PersonId, Result, Timestamp};
use platform::Tx;
use sqlx::{PgConnection, types::Uuid};
use wire::{OutsideText, recon::HistoryEntry};

use crate::people::People;

const MOST_SHOWN: i64 = 50;

pub struct Step<'a> {
    person: PersonId,
    by_agent: bool,
    action: &'a str,
    note: &'a str,
}

impl<'a> Step<'a> {
    pub fn by(caller: &Caller, action: &'a str, note: &'a str) -> Self {
        Self { person: caller.person, by_agent: caller.channel == Channel::Agent, action, note }
    }

    pub fn approved(approved: &Approved, action: &'a str, note: &'a str) -> Self {
        Self { person: approved.by, by_agent: false, action, note }
    }

    /// Adds it to each subject's history, unless it only repeats the last step there.
    /// Returns whether it was new to any.
    pub async fn add<K: IdKind>(self, tx: &mut Tx, subjects: &[Id<K>]) -> Result<bool> {
        let added = sqlx::query(
            "insert into history (subject_id, at, person_id, by_agent, action, note)
             select subject, $2, $3, $4, $5, $6 from unnest($1::uuid[]) subject
              where (select (person_id, action, note) = ($3, $5, $6) from history
                      where subject_id = subject order by position desc limit 1) is not true",
        )
        .bind(subjects)
        .bind(tx.now())
        .bind(self.person)
        .bind(self.by_agent)
        .bind(self.action)
        .bind(self.note);
        Ok(added.execute(&mut **tx).await?.rows_affected() > 0)
    }
}

/// The latest steps, oldest first.
pub async fn of(
    connection: &mut PgConnection,
    subjects: &[Uuid],
    people: &People,
) -> Result<Vec<HistoryEntry>> {
    let steps: Vec<(Timestamp, PersonId, bool, String, String)> = sqlx::query_as(
        "select at, person_id, by_agent, action, note from history
          where subject_id = any($1) order by position desc limit $2",
    )
    .bind(subjects)
    .bind(MOST_SHOWN)
    .fetch_all(connection)
    .await?;
    let steps = steps.into_iter().rev().map(|(at, person, by_agent, action, note)| HistoryEntry {
        at: wire::time(at),
        person: people.email(person),
        by_agent,
        action,
        note: OutsideText::seal(note),
    });
    Ok(steps.collect())
}
