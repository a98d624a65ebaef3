//! The rule for approval rights. Granting or recovering them needs a second admin where there is
//! one, and they then release no payment for a while. Removing that admin lifts the rule only
//! after the same wait.

use chrono::TimeDelta;
use domain::{Code, Error, PersonId, Result, Role, Scope, Timestamp};
use platform::Tx;
use sqlx::PgConnection;

const PAYMENT_HOLD: TimeDelta = TimeDelta::hours(24);

pub(crate) const fn approves(role: Role) -> bool {
    role.scopes().contains(Scope::Approve)
}

/// Whether a change of role grants approval rights. An admin's include approving these grants.
pub(crate) fn widens(from: Role, to: Role) -> bool {
    approves(to) && !approves(from) || to == Role::Admin && from != Role::Admin
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SecondAdmin {
    Present,
    /// There was one until lately, so the rule holds until this time.
    Departed {
        until: Timestamp,
    },
    Absent,
}

impl SecondAdmin {
    pub async fn find(db: &mut PgConnection, first: PersonId, now: Timestamp) -> Result<Self> {
        let others = sqlx::query_as("select * from other_admins($1)");
        Ok(match others.bind(first).fetch_one(db).await? {
            (true, _) => Self::Present,
            (_, Some(until)) if until > now => Self::Departed { until },
            _ => Self::Absent,
        })
    }

    pub fn is_needed(self) -> bool {
        self != Self::Absent
    }

    /// Whether the admin who asked may approve it themselves.
    pub fn allows_own_approval(self) -> Result<()> {
        let message = match self {
            Self::Absent => return Ok(()),
            Self::Present => "You asked for this, so another admin must approve it.".to_owned(),
            Self::Departed { until } => format!(
                "You asked for this, and the other admin has only just left. You can approve it from {}.",
                until.format("%-d %b %Y, %H:%M UTC")
            ),
        };
        Err(Error::new(Code::OwnWork, message))
    }
}

pub(crate) async fn second_admin(tx: &mut Tx, first: PersonId) -> Result<SecondAdmin> {
    let now = tx.now();
    SecondAdmin::find(tx, first, now).await
}

/// Marks rights that were just granted or recovered. `auth.current_members` publishes the mark.
pub(crate) async fn hold_payments(tx: &mut Tx, person: PersonId) -> Result<()> {
    let hold = sqlx::query("update members set payments_held_until = $2 where person_id = $1");
    hold.bind(person).bind(tx.now() + PAYMENT_HOLD).execute(&mut **tx).await?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_chain_of_free_changes_reaches_the_right_to_approve_or_to_administer() {
        for from in Role::ALL {
            for to in Role::ALL {
                let gained = to.scopes().without(from.scopes());
                let guarded = gained.contains(Scope::Approve) || gained.contains(Scope::Administer);
                assert_eq!(widens(*from, *to), guarded, "{from} to {to}");
            }
        }
    }
}
