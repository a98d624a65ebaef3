use chrono::{Days, NaiveDate, NaiveTime};
use domain::{Error, EventId, EventKind, PersonId, Record, Result, TenantId};
use platform::Db;
use sqlx::QueryBuilder;
use wire::{
    OutsideText,
    audit::{Entry, QueryReply, QueryRequest},
    parse_optional,
};

const MOST_ENTRIES: u32 = 200;
/// A page ends early past this, since a gRPC client takes at most 4 MiB.
const PAGE_BYTES: usize = 2 << 20;

pub async fn page(db: &Db, tenant: TenantId, query: QueryRequest) -> Result<QueryReply> {
    let limit = query.limit.clamp(1, MOST_ENTRIES) as usize;
    let start_of = |day: NaiveDate| day.and_time(NaiveTime::MIN).and_utc();
    let from = parse_optional("from", &query.from)?.map(start_of);
    let to = parse_optional::<NaiveDate>("to", &query.to)?;
    let until = to.and_then(|day| day.checked_add_days(Days::new(1))).map(start_of);
    let refused = query.outcome.as_deref() == Some("refused");

    let mut sql =
        QueryBuilder::new("select index, record, leaf from (select * from details where true");
    macro_rules! filter {
        ($($condition:literal => $value:expr),+ $(,)?) => {$(
            if let Some(value) = $value {
                sql.push($condition).push_bind(value);
            }
        )+};
    }
    filter! {
        " and call_id = " => parse_optional::<EventId>("receipt", &query.call)?,
        " and person_id = " => parse_optional::<PersonId>("person", &query.person)?,
        " and kind = " => parse_optional::<EventKind>("kind", &query.kind)?,
        " and action = " => query.action,
        " and outcome = " => query.outcome.filter(|_| !refused),
        " and outcome <> " => refused.then_some(Record::OK),
        " and at >= " => from,
        " and at < " => until,
        " and index < " => query.before,
    }
    sql.push(" order by index desc limit ").push_bind(limit as i64 + 1);
    sql.push(") page join leaves using (tenant_id, index) order by index desc");

    let mut found: Vec<(i64, String, String)> =
        sql.build_query_as().fetch_all(&mut *db.read(tenant).await?).await?;
    let mut bytes = 0;
    let first_over = found.iter().position(|(_, record, _)| {
        bytes += record.len();
        bytes > PAGE_BYTES
    });
    let limit = first_over.map_or(limit, |fitting| fitting.clamp(1, limit));
    let next = (found.len() > limit).then(|| found[limit - 1].0);
    found.truncate(limit);
    Ok(QueryReply { entries: found.into_iter().map(entry).collect::<Result<_>>()?, next })
}

/// Lifts out of the record whatever an agent or an app wrote.
fn entry((index, record, leaf): (i64, String, String)) -> Result<Entry> {
    let mut record: Record = serde_json::from_str(&record).map_err(Error::internal)?;
    let mut entry = Entry { index, leaf, ..Entry::default() };
    entry.arguments = record.arguments.take().and_then(|json| OutsideText::seal(json.get()));
    if let Some(actor) = &mut record.actor {
        let lift = |text: &mut String| OutsideText::seal(std::mem::take(text));
        entry.app_name = lift(&mut actor.app_name);
        entry.client_id = lift(&mut actor.client_id);
        entry.purpose = lift(&mut actor.purpose);
    }
    Ok(Entry { record: record.to_json(), ..entry })
}
