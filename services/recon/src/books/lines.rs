use chrono::NaiveDate;
use domain::{AccountId, Currency, Error, ImportId, LineId, Money, Result};
use matcher::Side;
use sqlx::{PgConnection, postgres::PgBindIterExt, types::Uuid};
use wire::{
    OutsideText,
    books::{ImportedLine, ImportedLinesReply},
};

use super::{accounts::is_in_use, statements::StatementId};

const PAGE_LINES: usize = 50;

pub(super) struct NewLine {
    pub id: LineId,
    pub account: AccountId,
    pub statement: StatementId,
    pub fingerprint: i64,
    pub amount: Money,
    pub read: formats::Line,
}

/// The least and the greatest id that a line of this import can have.
pub(crate) fn line_ids(import: ImportId) -> (LineId, LineId) {
    (line_id(import, 0), line_id(import, u32::MAX))
}

pub(super) fn line_id(import: ImportId, position: u32) -> LineId {
    let shared = import.uuid().as_u128() & !u128::from(u32::MAX);
    LineId::from_uuid(Uuid::from_u128(shared | u128::from(position)))
}

pub(super) async fn insert(
    db: &mut PgConnection,
    (import, side): (ImportId, Side),
    lines: &[NewLine],
) -> Result<()> {
    // Unnesting in the select list streams the arrays, where in FROM it would copy each first.
    let insert = "insert into lines (tenant_id, import_id, side, id, account_id, statement_id,
                                     source_row, fingerprint, amount_minor, currency, date, value_date,
                                     external_id, counterparty, reference, description, ledger_account)
                  select (select tenancy.current()), $1, $2, unnest($3), unnest($4), unnest($5),
                         unnest($6), unnest($7), unnest($8), unnest($9), unnest($10), unnest($11),
                         unnest($12), unnest($13), unnest($14), unnest($15), unnest($16)";
    let read = || lines.iter().map(|line| &line.read);
    let insert = sqlx::query(insert)
        .bind(import)
        .bind(side)
        .bind(lines.iter().map(|line| line.id).bind_iter())
        .bind(lines.iter().map(|line| line.account).bind_iter())
        .bind(lines.iter().map(|line| line.statement).bind_iter())
        .bind(read().map(|line| line.row.cast_signed()).bind_iter())
        .bind(lines.iter().map(|line| line.fingerprint).bind_iter())
        .bind(lines.iter().map(|line| line.amount.minor).bind_iter())
        .bind(lines.iter().map(|line| line.amount.currency).bind_iter())
        .bind(read().map(|line| line.date).bind_iter())
        .bind(read().map(|line| line.value_date).bind_iter())
        .bind(read().map(|line| line.id.as_str()).bind_iter())
        .bind(read().map(|line| line.counterparty.as_str()).bind_iter())
        .bind(read().map(|line| line.reference.as_str()).bind_iter())
        .bind(read().map(|line| line.description.as_str()).bind_iter())
        .bind(read().map(|line| line.ledger_account.as_str()).bind_iter());
    insert.execute(db).await?;
    Ok(())
}

pub(super) async fn delete(db: &mut PgConnection, import: ImportId) -> Result<()> {
    let (first, last) = line_ids(import);
    let delete = sqlx::query("delete from lines where id between $1 and $2 and import_id = $3");
    match delete.bind(first).bind(last).bind(import).execute(db).await {
        Ok(_) => Ok(()),
        Err(error) if is_in_use(&error) => {
            Err(Error::conflict("Work has been done on lines of this import, so they must stay."))
        }
        Err(error) => Err(error.into()),
    }
}

pub(super) async fn page(
    db: &mut PgConnection,
    import: ImportId,
    after: Option<LineId>,
) -> Result<ImportedLinesReply> {
    type Row = (LineId, i64, NaiveDate, i64, Currency, String, String, String);
    let select = "select id, source_row, date, amount_minor, currency,
                         left(counterparty, 200), left(reference, 200), left(description, 500)
                    from lines where id > $1 and id <= $2 order by id limit $3";
    let (first, last) = line_ids(import);
    let select = sqlx::query_as(select).bind(after.unwrap_or(first).max(first)).bind(last);
    let rows: Vec<Row> = select.bind(PAGE_LINES as i64 + 1).fetch_all(db).await?;
    let line = |(id, row, date, minor, currency, counterparty, reference, description): Row| {
        ImportedLine {
            id: id.to_string(),
            row: row.unsigned_abs(),
            date: date.to_string(),
            amount: Some(Money::new(minor, currency).into()),
            counterparty: OutsideText::seal(counterparty),
            reference: OutsideText::seal(reference),
            description: OutsideText::seal(description),
        }
    };
    let more = rows.len() > PAGE_LINES;
    Ok(ImportedLinesReply { lines: rows.into_iter().take(PAGE_LINES).map(line).collect(), more })
}
