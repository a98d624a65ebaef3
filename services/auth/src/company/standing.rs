//! Brings a member's role into line with what their company says of them.

use domain::{Error, Event, PersonId, Result, Role};
use platform::Tx;
use sqlx::types::Json;

use super::refusal::Refusal;
use crate::{
    credentials,
    grants::{
        Ask, Kind,
        rule::{self, SecondAdmin},
    },
    links, members,
};

domain::text_enum! {
    /// What ended someone's membership, and so what can let them in again.
    pub(crate) enum Cause {
        Groups = "groups",
        Scim = "scim",
    }
}

/// A role that a person is due, and the admin who is behind it.
type Offer = (Role, PersonId);

/// Of a current member who has an identity.
#[derive(sqlx::FromRow)]
pub(super) struct Standing {
    person_id: PersonId,
    role: Role,
    mapped_role: Option<Role>,
    by_group: bool,
    /// Absent if no SCIM user stands for them.
    pub active: Option<bool>,
    /// Whether a SCIM user names their subject, and so can give them groups.
    pub linked: bool,
    offers: Json<Vec<Offer>>,
    default_role: Option<Role>,
    provider_set_by: PersonId,
}

impl Standing {
    pub async fn of(tx: &mut Tx, person: PersonId) -> Result<Self> {
        Self::load(tx, &[person]).await?.pop().ok_or_else(|| Error::not_found("That member"))
    }

    /// Each `limit` keeps a join to one index look-up a person, however stale the statistics.
    async fn load(tx: &mut Tx, people: &[PersonId]) -> Result<Vec<Self>> {
        let load = sqlx::query_as(
            "select identity.person_id, member.role, mapped_role, by_group, default_role,
                    provider.set_by as provider_set_by, linked.id is not null as linked,
                    coalesce(linked.active,
                             (select bool_or(active) from scim_users where person_id = identity.person_id)) as active,
                    (select coalesce(jsonb_agg(jsonb_build_array(role, 'per_' || admin)), '[]') from (
                       select role, set_by as admin from group_mappings
                        where approved and group_name = any (identity.groups)
                       union all
                       select role, added_by from scim_memberships
                         join scim_groups on scim_groups.id = group_id
                         join group_mappings on approved and group_name in (display_name, scim_groups.external_id)
                        where user_id = linked.id and identity.groups is null) offers) as offers
               from identities identity
               cross join lateral (select role from current_members where person_id = identity.person_id limit 1) member
               join providers provider on provider.id = provider_id
               left join lateral (select id, active from scim_users where external_id = subject limit 1) linked on true
              where identity.person_id = any ($1)",
        );
        Ok(load.bind(people).fetch_all(&mut **tx).await?)
    }

    /// Of several roles, the first in [`Role::ALL`] wins.
    pub fn due(&self) -> Option<Offer> {
        self.best(|_| true)
    }

    fn best(&self, allowed: impl Fn(Role) -> bool) -> Option<Offer> {
        let mapped = self.offers.iter().copied().filter(|(role, _)| allowed(*role)).min();
        mapped.or(self.default_role.map(|role| (role, self.provider_set_by)))
    }

    /// A role that an admin gave by hand stands against a lower one, unless a group was lost.
    fn keeps_an_admins_choice(&self) -> bool {
        let still_offered = self.offers.iter().any(|(role, _)| Some(*role) == self.mapped_role);
        let by_hand = Some(self.role) != self.mapped_role;
        by_hand
            && (still_offered || !self.by_group)
            && self.due().is_some_and(|(due, _)| self.role < due)
    }

    /// Says why, if they are left with no access.
    pub async fn settle(&self, tx: &mut Tx) -> Result<Option<Refusal>> {
        let person = self.person_id;
        if self.active == Some(false) {
            return deactivate(tx, person).await.map(|()| Some(Refusal::Deactivated));
        }
        let due = self.due();
        let role = due.map(|(role, _)| role);
        if (role, !self.offers.is_empty()) == (self.mapped_role, self.by_group) {
            return Ok(None);
        }
        if self.keeps_an_admins_choice() {
            return self.note_role(tx).await.map(|()| None);
        }
        if role != Some(Role::Admin) && is_last_admin(tx, person, self.role).await? {
            return lock_out(tx, person).await.map(|()| Some(Refusal::LastAdmin));
        }
        let Some((role, by)) = due else {
            return remove(tx, person, Cause::Groups).await.map(|()| Some(Refusal::NoRole));
        };
        // While a wider role waits for a second admin, they keep nothing that they have lost.
        let meanwhile = self.best(|role| !rule::widens(self.role, role));
        let meanwhile = meanwhile.map_or(Role::Viewer, |(role, _)| role);
        for role in std::iter::once(meanwhile).chain((role != meanwhile).then_some(role)) {
            let ask = Ask { by, kind: Kind::GroupMapping, by_program: false };
            let set = members::set_role(tx, person, role, ask).await?;
            if let Some(event) = set.event {
                tx.record(event).await?;
            }
        }
        self.note_role(tx).await.map(|()| None)
    }

    /// From now on, only a change in what their groups give changes their role.
    pub async fn note_role(&self, tx: &mut Tx) -> Result<()> {
        let note = sqlx::query(
            "update identities set mapped_role = $2, by_group = $3 where person_id = $1",
        );
        let note = note.bind(self.person_id).bind(self.due().map(|(role, _)| role));
        note.bind(!self.offers.is_empty()).execute(&mut **tx).await?;
        Ok(())
    }
}

/// After SCIM has changed these people's groups.
pub(crate) async fn settle(tx: &mut Tx, people: &[PersonId]) -> Result<()> {
    for standing in Standing::load(tx, people).await? {
        standing.settle(tx).await?;
    }
    Ok(())
}

/// After an admin has changed the rules, which must not leave the tenant without an admin.
pub(super) async fn settle_everyone(tx: &mut Tx) -> Result<()> {
    let people =
        sqlx::query_scalar("select person_id from identities").fetch_all(&mut **tx).await?;
    for standing in Standing::load(tx, &people).await? {
        if standing.settle(tx).await? == Some(Refusal::LastAdmin) {
            return Err(Error::conflict(
                "That would leave no admin. Make someone else an admin first.",
            ));
        }
    }
    Ok(())
}

/// Ends the access of someone who has left the company, however they sign in.
pub(crate) async fn deactivate(tx: &mut Tx, person: PersonId) -> Result<()> {
    let role = sqlx::query_scalar("select role from current_members where person_id = $1");
    let Some(role) = role.bind(person).fetch_optional(&mut **tx).await? else { return Ok(()) };
    if is_last_admin(tx, person, role).await? {
        credentials::erase(tx, person).await?;
        set_return(tx, person, Cause::Scim).await?;
        return lock_out(tx, person).await;
    }
    remove(tx, person, Cause::Scim).await
}

async fn remove(tx: &mut Tx, person: PersonId, cause: Cause) -> Result<()> {
    let removed = members::remove(tx, person).await?;
    set_return(tx, person, cause).await?;
    tx.record(removed.fact("via", cause)).await
}

async fn set_return(tx: &mut Tx, person: PersonId, cause: Cause) -> Result<()> {
    let set = sqlx::query("update identities set returns_with = $2 where person_id = $1");
    set.bind(person).bind(cause).execute(&mut **tx).await?;
    Ok(())
}

async fn is_last_admin(tx: &mut Tx, person: PersonId, role: Role) -> Result<bool> {
    Ok(role == Role::Admin && rule::second_admin(tx, person).await? != SecondAdmin::Present)
}

/// The last admin cannot be removed, but must not keep their access for that.
async fn lock_out(tx: &mut Tx, person: PersonId) -> Result<()> {
    members::withdraw_issued(tx, person).await?;
    links::cancel_reset(tx, person).await?;
    let revoke = sqlx::query(
        "update connections set revoked_at = $2 where person_id = $1 and revoked_at is null",
    );
    revoke.bind(person).bind(tx.now()).execute(&mut **tx).await?;
    tx.record(Event::alert("last_admin_locked_out").fact("person_id", person)).await
}
