//! Members as the console shows them.

use domain::{PersonId, Result, Role, Timestamp};
use sqlx::PgConnection;
use wire::auth::{DirectoryQuery, Member, MemberList, MemberQuery, Person, PersonList};

const PAGE_ROWS: usize = 100;
const MENU_ROWS: usize = 200;

#[derive(sqlx::FromRow)]
struct Row {
    person_id: PersonId,
    email: String,
    name: String,
    role: Role,
    joined_at: Timestamp,
    has_password: bool,
    has_second_factor: bool,
    payments_held_until: Option<Timestamp>,
    pending_role: Option<Role>,
}

/// One page, in the order of their addresses.
pub(super) async fn members(
    db: &mut PgConnection,
    query: &MemberQuery,
    only: Option<PersonId>,
    now: Timestamp,
) -> Result<MemberList> {
    let mut rows: Vec<Row> = sqlx::query_as(
        "select person_id, email, name, role, joined_at, password_hash is not null as has_password,
                code_secret is not null
                  or exists (select from passkeys where person_id = member.person_id) as has_second_factor,
                payments_held_until,
                (select role from pending_grants
                  where person_id = member.person_id and expires_at > $4) as pending_role
           from members member join credentials using (tenant_id, person_id)
          where removed_at is null and email > $2 and ($3::uuid is null or person_id = $3)
            and (strpos(email, lower($1)) > 0 or strpos(lower(name), lower($1)) > 0)
          order by email limit $5",
    )
    .bind(query.search.trim())
    .bind(&query.cursor)
    .bind(only)
    .bind(now)
    .bind(PAGE_ROWS as i64 + 1)
    .fetch_all(db)
    .await?;
    let next_cursor = (rows.len() > PAGE_ROWS).then(|| rows[PAGE_ROWS - 1].email.clone());
    rows.truncate(PAGE_ROWS);
    let member = |row: Row| Member {
        person_id: row.person_id.to_string(),
        email: row.email,
        name: row.name,
        role: row.role.to_string(),
        joined_at: wire::time(row.joined_at),
        has_password: row.has_password,
        has_second_factor: row.has_second_factor,
        payments_held_until: row.payments_held_until.filter(|until| *until > now).map(wire::time),
        pending_role: row.pending_role.map(|role| role.to_string()),
    };
    Ok(MemberList { members: rows.into_iter().map(member).collect(), next_cursor })
}

pub(super) async fn directory(db: &mut PgConnection, query: DirectoryQuery) -> Result<PersonList> {
    let ids = query.person_ids.iter().map(|id| wire::parse("person_id", id));
    let ids: Vec<PersonId> = ids.collect::<Result<_>>()?;
    let asked_for = sqlx::query_as(
        "select person_id, email from members where person_id = any ($1) or email = lower($2)
          order by joined_at desc",
    );
    let asked_for = asked_for.bind(ids).bind(query.email).fetch_all(&mut *db).await?;
    let current = sqlx::query_as(
        "select * from (select person_id, email from current_members limit $1) few order by email",
    );
    let mut menu = current.bind(MENU_ROWS as i64 + 1).fetch_all(db).await?;
    if menu.len() > MENU_ROWS {
        menu.clear();
    }
    let people = |rows: Vec<(PersonId, String)>| {
        rows.into_iter().map(|(id, email)| Person { person_id: id.to_string(), email }).collect()
    };
    Ok(PersonList { people: people(asked_for), menu: people(menu) })
}
