//! What people's decisions have taught about which names are one party.

use std::collections::BTreeMap;

use domain::{Caller, Error, Event, MatchId, PersonId, Result, Timestamp};
use matcher::{Alias, Verdict};
use platform::Tx;
use sqlx::PgConnection;
use wire::{
    OutsideText,
    recon::{self, AliasPage, AliasQuery, SwitchAliasRequest},
};

use crate::{Recon, input, lines::Lines, matches::Match, people::People};

domain::id_type!(AliasId, OfAlias, "als");

const PAGE_ROWS: u32 = 100;
/// A longer text is a narrative rather than a name, and would not fit the index.
const MOST_NAME_BYTES: usize = 500;

pub async fn in_use(connection: &mut PgConnection) -> Result<Vec<Alias>> {
    let query = "select bank_name, ledger_name, verdict from aliases where in_use order by 1, 2";
    let aliases: Vec<(String, String, Verdict)> =
        sqlx::query_as(query).fetch_all(connection).await?;
    Ok(aliases.into_iter().map(|(bank, ledger, verdict)| Alias { bank, ledger, verdict }).collect())
}

/// Only a person's decision comes here. A lesson that someone switched off stays off until a
/// decision says the opposite.
pub async fn teach(
    tx: &mut Tx,
    matches: &[Match],
    lines: &Lines,
    verdict: Verdict,
    by: PersonId,
) -> Result<()> {
    let mut lessons = BTreeMap::new();
    for it in matches {
        let [bank, ledger] = <[_; 2]>::from(it.sides()).map(|ids| {
            Vec::from_iter(ids.iter().filter_map(|id| Some(lines.get(*id).ok()?.for_matcher())))
        });
        let lesson = Alias::taught_by(&bank, &ledger, verdict);
        if let Some(alias) =
            lesson.filter(|it| it.bank.len().max(it.ledger.len()) <= MOST_NAME_BYTES)
        {
            lessons.insert((alias.bank, alias.ledger), it.id);
        }
    }
    sqlx::query(
        "insert into aliases (id, bank_name, ledger_name, match_id, verdict, taught_by, in_use, changed_at)
         select *, $5, $6, true, $7 from unnest($1::uuid[], $2::text[], $3::text[], $4::uuid[])
         on conflict (tenant_id, bank_name, ledger_name) do update
            set verdict = excluded.verdict, match_id = excluded.match_id, in_use = true,
                taught_by = excluded.taught_by, changed_at = excluded.changed_at
          where aliases.verdict <> excluded.verdict",
    )
    .bind(Vec::from_iter(lessons.keys().map(|_| AliasId::generate())))
    .bind(Vec::from_iter(lessons.keys().map(|names| names.0.as_str())))
    .bind(Vec::from_iter(lessons.keys().map(|names| names.1.as_str())))
    .bind(Vec::from_iter(lessons.values().copied()))
    .bind(verdict)
    .bind(by)
    .bind(tx.now())
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// A match that was a mistake teaches nothing.
pub async fn forget(tx: &mut Tx, taught_by: MatchId) -> Result<()> {
    let forget = "update aliases set in_use = false, changed_at = $2 where match_id = $1";
    sqlx::query(forget).bind(taught_by).bind(tx.now()).execute(&mut **tx).await?;
    Ok(())
}

pub async fn switch(recon: &Recon, caller: &Caller, request: SwitchAliasRequest) -> Result<()> {
    let id: AliasId = wire::parse("id", &request.id)?;
    let mut tx = recon.db.begin(&*caller.human()?).await?;
    let switch = sqlx::query("update aliases set in_use = $2, changed_at = $3 where id = $1");
    let switch = switch.bind(id).bind(request.in_use).bind(tx.now());
    if switch.execute(&mut *tx).await?.rows_affected() == 0 {
        return Err(Error::not_found(format!("Alias {id}")));
    }
    let event = Event::change("alias.switched").fact("alias_id", id);
    tx.commit(event.fact("in_use", request.in_use)).await
}

#[derive(sqlx::FromRow)]
struct Row {
    id: AliasId,
    bank_name: String,
    ledger_name: String,
    verdict: Verdict,
    match_id: MatchId,
    taught_by: PersonId,
    in_use: bool,
    changed_at: Timestamp,
}

pub async fn list(recon: &Recon, caller: &Caller, query: AliasQuery) -> Result<AliasPage> {
    let mut read = recon.db.read(caller.tenant).await?;
    let mut rows: Vec<Row> = sqlx::query_as(
        "select * from aliases
          where strpos(bank_name || ' ' || ledger_name, $1) > 0 and ($2::uuid is null or id < $2)
          order by id desc limit $3",
    )
    .bind(query.text.unwrap_or_default().trim().to_lowercase())
    .bind(wire::parse_optional::<AliasId>("cursor", &query.cursor)?)
    .bind(input::rows_to_fetch(PAGE_ROWS))
    .fetch_all(&mut *read)
    .await?;
    let next_cursor = input::cut_page(&mut rows, PAGE_ROWS, |last| last.id.to_string());
    let people = People::read(&mut read).await?;
    let aliases = rows.into_iter().map(|row| recon::Alias {
        id: row.id.to_string(),
        bank_name: OutsideText::seal(row.bank_name),
        ledger_name: OutsideText::seal(row.ledger_name),
        same_party: row.verdict == Verdict::Confirmed,
        match_id: row.match_id.to_string(),
        taught_by: people.email(row.taught_by),
        in_use: row.in_use,
        changed_at: wire::time(row.changed_at),
    });
    Ok(AliasPage { aliases: aliases.collect(), next_cursor })
}
