//! Which group gives which role.

use domain::{Caller, Error, Event, Human, PersonId, Result, Role};
use platform::Tx;
use uuid::Uuid;
use wire::auth::{CompanyOutcome, NewGroupMapping};

use super::{settings::line, standing};
use crate::{
    Auth,
    grants::{Ask, Kind, begin_as_admin, rule},
};

domain::id_type!(MappingId, OfMapping, "gmp");

const MOST_MAPPINGS: i64 = 200;

#[derive(sqlx::FromRow)]
pub(super) struct Mapping {
    pub id: MappingId,
    pub group_name: String,
    pub role: Role,
    pub approved: bool,
    pub set_by: PersonId,
}

impl Mapping {
    async fn commit(&self, mut tx: Tx, action: &'static str) -> Result<()> {
        standing::settle_everyone(&mut tx).await?;
        let event =
            Event::change(action).fact("mapping_id", self.id).fact("group", &self.group_name);
        tx.commit(event.fact("role", self.role).fact("asked_by", self.set_by)).await
    }
}

pub(super) async fn add(auth: &Auth, by: &Caller, new: NewGroupMapping) -> Result<CompanyOutcome> {
    let role: Role = wire::parse("role", &new.role)?;
    let group = line("A group", &new.group)?;
    // Entra sends its ids in lower case.
    let group = if Uuid::try_parse(&group).is_ok() { group.to_lowercase() } else { group };

    let mut tx = begin_as_admin(auth, by).await?;
    let count = sqlx::query_scalar::<_, i64>("select count(*) from group_mappings");
    if count.fetch_one(&mut *tx).await? >= MOST_MAPPINGS {
        return Err(Error::conflict(format!("An organisation may map {MOST_MAPPINGS} groups.")));
    }
    let pending =
        rule::approves(role) && Ask::new(by, Kind::GroupMapping).must_wait(&mut tx).await?;
    let insert = sqlx::query_as(
        "insert into group_mappings (id, group_name, role, approved, set_by)
         values ($1, $2, $3, $4, $5) on conflict do nothing returning *",
    );
    let insert =
        insert.bind(MappingId::generate()).bind(group).bind(role).bind(!pending).bind(by.person);
    let mapping: Option<Mapping> = insert.fetch_optional(&mut *tx).await?;
    let mapping = mapping.ok_or_else(|| Error::conflict("That group already gives that role."))?;
    mapping
        .commit(tx, if pending { "group_mapping.requested" } else { "group_mapping.added" })
        .await?;
    Ok(CompanyOutcome { id: mapping.id.to_string(), pending })
}

pub(super) async fn approve(auth: &Auth, by: Human<'_>, id: MappingId) -> Result<()> {
    let mut tx = begin_as_admin(auth, &by).await?;
    let approve =
        "update group_mappings set approved = true where id = $1 and not approved returning *";
    let mapping = changed(&mut tx, approve, id).await?;
    if mapping.set_by == by.person {
        rule::second_admin(&mut tx, by.person).await?.allows_own_approval()?;
    }
    mapping.commit(tx, "group_mapping.approved").await
}

pub(super) async fn remove(auth: &Auth, by: &Caller, id: MappingId) -> Result<()> {
    let mut tx = begin_as_admin(auth, by).await?;
    let mapping =
        changed(&mut tx, "delete from group_mappings where id = $1 returning *", id).await?;
    mapping.commit(tx, "group_mapping.removed").await
}

/// Whether any group gives, or waits to give, the right to approve.
pub(super) async fn any_approves(tx: &mut Tx) -> Result<bool> {
    let roles = sqlx::query_scalar::<_, Role>("select distinct role from group_mappings");
    Ok(roles.fetch_all(&mut **tx).await?.into_iter().any(rule::approves))
}

async fn changed(tx: &mut Tx, statement: &'static str, id: MappingId) -> Result<Mapping> {
    let mapping = sqlx::query_as(statement).bind(id).fetch_optional(&mut **tx).await?;
    mapping.ok_or_else(|| Error::not_found("That mapping"))
}
