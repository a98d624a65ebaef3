//! Which member a SCIM user stands for. A shared address is enough to end that member's access.
//! Giving any takes more: the user's `externalId` must be the member's subject.

use domain::{PersonId, Result};
use platform::Tx;
use uuid::Uuid;

/// A match holds through a change of address, for as long as the member could sign in.
pub(super) async fn find_member_of(tx: &mut Tx, user: Uuid) -> Result<Option<PersonId>> {
    let find = sqlx::query_scalar(
        "update scim_users this set person_id = coalesce(
           (select person_id from identities where subject = this.external_id),
           (select person_id from current_members where person_id = this.person_id),
           (select person_id from current_members member
             where member.email in (this.email, this.name_key)
               and not exists (select from scim_users where active and person_id = member.person_id)
             order by member.email = this.name_key desc limit 1),
           this.person_id)
         where id = $1 returning person_id",
    );
    Ok(find.bind(user).fetch_one(&mut **tx).await?)
}

/// Whose access ends with the user's: their member's, and any second account under their address.
pub(super) async fn everyone_of(tx: &mut Tx, user: Uuid) -> Result<Vec<PersonId>> {
    let find = sqlx::query_scalar(
        "select person_id from scim_users where id = $1 and person_id is not null
         union
         select member.person_id from scim_users this
           join current_members member on member.email in (this.email, this.name_key)
          where id = $1 and not exists (select from scim_users where active and person_id = member.person_id)",
    );
    Ok(find.bind(user).fetch_all(&mut **tx).await?)
}

/// For a member who has just signed in. The user that names their subject displaces any other.
pub(crate) async fn find_users_of(tx: &mut Tx, person: PersonId) -> Result<()> {
    sqlx::query(
        "with member as (
           select email, (select id from scim_users where external_id = subject) as linked
             from identities join members using (tenant_id, person_id) where person_id = $1),
         displaced as (
           update scim_users set person_id = null
            where person_id = $1 and id <> (select linked from member))
         update scim_users set person_id = $1
          where person_id is distinct from $1 and id in (
            select linked from member
            union all
            select id from scim_users this
             where (select linked is null from member)
               and (this.email = (select email from member) or name_key = (select email from member))
               and not exists (select from identities where subject = this.external_id))",
    )
    .bind(person)
    .execute(&mut **tx)
    .await?;
    Ok(())
}
