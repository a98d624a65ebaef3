//! Approved entries as a journal file for the ledger. Each entry is in exactly one export.

use domain::{AccountId, Caller, Error, Event, Result};
use wire::recon::{JournalExport, JournalFile};

use super::Adjustment;
use crate::{Recon, accounts::Accounts};

const MOST_ENTRIES: i64 = 1_000;
const MOST_MEMO_CHARACTERS: usize = 120;

pub async fn export(recon: &Recon, caller: &Caller, (): ()) -> Result<JournalExport> {
    let mut tx = recon.db.begin(caller).await?;
    let accounts = "select distinct account_id from adjustments where status = 'approved'";
    let accounts: Vec<AccountId> = sqlx::query_scalar(accounts).fetch_all(&mut *tx).await?;
    Accounts::lock(&mut tx, &accounts).await?;
    tx.lock("adjustment numbers").await?;
    let numbers: Vec<i32> = sqlx::query_scalar(
        "update adjustments set status = 'exported',
                export_number = (select coalesce(max(export_number), 0) + 1 from adjustments)
          where id in (select id from adjustments where status = 'approved' and account_id = any($1)
                        order by number limit $2)
          returning export_number",
    )
    .bind(accounts)
    .bind(MOST_ENTRIES)
    .fetch_all(&mut *tx)
    .await?;
    let number =
        numbers.first().ok_or(Error::conflict("No approved entry waits to be exported."))?;
    let export = JournalExport { number: number.unsigned_abs(), entries: numbers.len() as u32 };
    let event = Event::change("adjustments.exported").fact("export", export.number);
    tx.commit(event.fact("entries", export.entries)).await?;
    Ok(export)
}

pub async fn journal_file(
    recon: &Recon,
    caller: &Caller,
    JournalExport { number, .. }: JournalExport,
) -> Result<JournalFile> {
    let mut read = recon.db.read(caller.tenant).await?;
    let entries =
        sqlx::query_as("select * from adjustments where export_number = $1 order by number");
    let entries: Vec<Adjustment> = entries.bind(i64::from(number)).fetch_all(&mut *read).await?;
    if entries.is_empty() {
        return Err(Error::not_found(format!("Export {number}")));
    }
    let accounts = Accounts::read(&mut read, None).await?;
    let mut file = csv::Writer::from_writer(Vec::new());
    let header = ["date", "reference", "account", "debit", "credit", "currency", "description"];
    file.write_record(header).map_err(Error::internal)?;
    for entry in &entries {
        let account = accounts.get(entry.account_id)?;
        let side = |minor: i64| if minor > 0 { account.amount(minor) } else { String::new() };
        for (ledger_account, minor) in entry.legs(account) {
            file.write_record([
                entry.date.to_string(),
                entry.reference(),
                inert(ledger_account),
                side(minor),
                side(-minor),
                account.currency.to_string(),
                inert(&format!("{:.MOST_MEMO_CHARACTERS$}", entry.memo)),
            ])
            .map_err(Error::internal)?;
        }
    }
    Ok(JournalFile { csv: file.into_inner().map_err(Error::internal)? })
}

/// Text that no spreadsheet takes for a formula, even one that splits cells at semicolons or tabs.
fn inert(text: &str) -> String {
    let text = text.replace(char::is_control, " ").replace(';', ",");
    let formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if formula { format!("'{text}") } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_can_begin_a_formula() {
        assert_eq!(inert("\t=1+1"), "' =1+1");
        assert_eq!(inert("@SUM(A1)"), "'@SUM(A1)");
        assert_eq!(inert("fee;=1+1\n=2"), "fee,=1+1 =2");
        assert_eq!(inert("6100 Bank fees"), "6100 Bank fees");
    }
}
