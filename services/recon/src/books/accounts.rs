use domain::{AccountId, Caller, Currency, Error, Event, ImportId, Result, Scope, mask};
use platform::{Db, Tx};
use sqlx::{Connection, PgConnection};
use wire::books::AccountFields;

use super::{EntityId, choice::plain_number};

const DEFAULT_ENTITY: &str = "Main entity";
const NAME_CHARACTERS: usize = 100;
const MOST_ACCOUNTS: i64 = 5000;

#[derive(Clone, Debug, sqlx::FromRow)]
pub(super) struct Account {
    pub id: AccountId,
    pub name: String,
    pub number: Option<String>,
    pub currency: Currency,
    /// Empty for the default one.
    pub entity: String,
    pub created_by_import: Option<ImportId>,
}

pub(super) async fn all(db: &mut PgConnection) -> Result<Vec<Account>> {
    let all = "select account.id, account.name, number, currency, created_by_import,
                      entity.name as entity
                 from accounts account join entities entity on entity.id = entity_id
                order by entity.name, account.name, currency";
    Ok(sqlx::query_as(all).fetch_all(db).await?)
}

pub(super) async fn get(db: &mut PgConnection, id: AccountId) -> Result<Account> {
    let found = all(db).await?.into_iter().find(|account| account.id == id);
    found.ok_or_else(|| Error::not_found("That account"))
}

/// Adds the account or changes it. The caller holds the import lock.
pub(super) async fn write(tx: &mut Tx, account: &Account) -> Result<()> {
    let lengths = [&account.name, &account.entity].map(|name| name.chars().count());
    let number = account.number.as_ref().map_or(0, String::len);
    if lengths[0] == 0 || lengths.into_iter().chain([number]).any(|n| n > NAME_CHARACTERS) {
        return Err(Error::invalid(format!(
            "An account needs a name. Its name, number and entity may each have up to \
             {NAME_CHARACTERS} characters."
        )));
    }
    let others = "select count(*), count(*) filter (where currency = $2 and
                                                    (lower(name) = lower($3) or number = $4))
                    from accounts where id <> $1";
    let others = sqlx::query_as(others).bind(account.id).bind(account.currency).bind(&account.name);
    match others.bind(&account.number).fetch_one(&mut **tx).await? {
        (MOST_ACCOUNTS.., _) => {
            return Err(Error::conflict(format!("The limit is {MOST_ACCOUNTS} accounts.")));
        }
        (_, 0_i64) => {}
        _ => {
            let currency = account.currency;
            return Err(Error::conflict(format!("A {currency} account has that name or number.")));
        }
    }
    let entity = entity_named(tx, &account.entity).await?;
    let write = "insert into accounts (id, entity_id, name, number, currency, created_by_import)
                 values ($1, $2, $3, $4, $5, $6)
                 on conflict (tenant_id, id) do update
                 set entity_id = $2, name = $3, number = $4, created_by_import = $6";
    let write = sqlx::query(write).bind(account.id).bind(entity).bind(&account.name);
    let write = write.bind(&account.number).bind(account.currency).bind(account.created_by_import);
    write.execute(&mut **tx).await?;
    Ok(())
}

/// What a person does in the console or through the admin API.
pub(super) async fn save(
    db: &Db,
    caller: &Caller,
    id: Option<AccountId>,
    fields: AccountFields,
) -> Result<AccountId> {
    let mut tx = db.begin(caller).await?;
    tx.lock(import::LOCK).await?;
    let currency = Some(fields.currency.trim()).filter(|code| !code.is_empty());
    let currency = currency.map(|code| wire::parse("currency", code)).transpose()?;
    let mut account = match id {
        Some(id) => get(&mut tx, id).await?,
        None => Account {
            id: AccountId::generate(),
            name: String::new(),
            number: None,
            currency: currency.ok_or(Error::invalid("An account needs a currency."))?,
            entity: String::new(),
            created_by_import: None,
        },
    };
    if currency.is_some_and(|currency| currency != account.currency) {
        return Err(Error::invalid("An account's currency cannot be changed."));
    }
    let before = (account.name.clone(), account.entity.clone());
    for (field, given) in [(&mut account.name, fields.name), (&mut account.entity, fields.entity)] {
        if !given.trim().is_empty() {
            *field = mask::text(given.trim()).into_owned();
        }
    }
    // The policy picks its rules by these names, so changing one changes who must approve.
    let renamed = id.is_some() && before != (account.name.clone(), account.entity.clone());
    if renamed && !caller.may(Scope::Approve) && !caller.may(Scope::Administer) {
        let who = "Only an admin or a controller may change an account's name or entity.";
        return Err(Error::forbidden(who));
    }
    account.number = plain_number(&fields.number).or(account.number);
    account.created_by_import = None;
    write(&mut tx, &account).await?;
    let action = if id.is_some() { "account.changed" } else { "account.created" };
    tx.commit(Event::change(action).fact("account_id", account.id).fact("renamed", renamed))
        .await?;
    Ok(account.id)
}

/// Removes the accounts that an import created, unless something else has come to use them.
pub(super) async fn delete_unused(tx: &mut Tx, import: ImportId) -> Result<()> {
    let created = sqlx::query_scalar("select id from accounts where created_by_import = $1");
    let created: Vec<AccountId> = created.bind(import).fetch_all(&mut **tx).await?;
    for id in created {
        let mut attempt = tx.begin().await?;
        let delete = sqlx::query("delete from accounts where id = $1").bind(id);
        match delete.execute(&mut *attempt).await {
            Ok(_) => attempt.commit().await?,
            Err(error) if is_in_use(&error) => attempt.rollback().await?,
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

pub(super) fn is_in_use(error: &sqlx::Error) -> bool {
    error.as_database_error().is_some_and(|error| error.is_foreign_key_violation())
}

/// The entity of this name, or the default one for no name. The first to be made is the default.
async fn entity_named(db: &mut PgConnection, name: &str) -> Result<EntityId> {
    let find = "select id from entities where lower(name) = lower($1) or $1 = '' and is_default";
    if let Some(id) = sqlx::query_scalar(find).bind(name).fetch_optional(&mut *db).await? {
        return Ok(id);
    }
    let insert = "insert into entities (id, name, is_default)
                  values ($1, $2, not exists (select from entities)) returning id";
    let name = if name.is_empty() { DEFAULT_ENTITY } else { name };
    Ok(sqlx::query_scalar(insert).bind(EntityId::generate()).bind(name).fetch_one(db).await?)
}
