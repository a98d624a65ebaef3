//! Merges a file's daily figures, staged in the temporary table `incoming`, into their series.

use chrono::NaiveDate;
use domain::{Code, Error, ImportId, Result};
use import::{Job, Tally};
use platform::Tx;
use sqlx::AssertSqlSafe;

/// A table with a row for each name and day.
pub struct Series {
    table: &'static str,
    name: &'static str,
    figures: &'static [&'static str],
}

pub const BARS: Series = Series {
    table: "bars",
    name: "symbol",
    figures: &["open", "high", "low", "close", "bid", "ask", "volume"],
};
pub const FX_RATES: Series = Series { table: "fx_rates", name: "currency", figures: &["rate"] };

impl Series {
    pub async fn open_incoming(&self, tx: &mut Tx) -> Result<()> {
        let figures = self.each("# numeric");
        let create = format!(
            "create temp table incoming (file_row bigint, {} text, date date, {figures})",
            self.name
        );
        sqlx::raw_sql(AssertSqlSafe(create)).execute(&mut **tx).await?;
        Ok(())
    }

    /// Counts each staged row as imported or duplicate. A figure that a correction lacks is kept.
    pub async fn merge(
        &self,
        tx: &mut Tx,
        job: &Job,
        tally: &mut Tally,
        staged: u64,
    ) -> Result<()> {
        let (Self { table, name, .. }, figures) = (self, self.each("#"));
        self.refuse_contradictions(tx).await?;
        let (merged, old) = (self.each("coalesce(i.#, old.#)"), self.each("old.#"));
        let (named, assigned) =
            (self.each("coalesce(i.#, old.#) as #"), self.each("# = excluded.#"));
        // The planner knows nothing of a tenant's fresh rows, and would loop over them.
        let compare = format!(
            "analyze incoming; set local enable_nestloop = off;
             create temp table compared as
             select {name}, date, {named}, old.import_id as earlier, row({merged}) is distinct from row({old}) as changed
               from (select distinct {name}, date, {figures} from incoming) i left join {table} old using ({name}, date);
             reset enable_nestloop"
        );
        sqlx::raw_sql(AssertSqlSafe(compare)).execute(&mut **tx).await?;
        let count = "select earlier, count(*) filter (where changed) from compared group by 1";
        let counts = sqlx::query_as::<_, (Option<ImportId>, i64)>(count).persistent(false);
        for (earlier, changed) in counts.fetch_all(&mut **tx).await? {
            tally.imported += changed.unsigned_abs();
            tally.replaced += earlier.map_or(0, |_| changed.unsigned_abs());
            tally.overlaps.extend(earlier);
        }
        tally.duplicate = staged - tally.imported;

        if !job.counting_only {
            let keep_old = format!(
                "insert into replaced_{table} select old.*, $1 from {table} old join compared using ({name}, date)
                  where changed and earlier is not null"
            );
            let write = format!(
                "insert into {table} ({name}, date, {figures}, import_id) select {name}, date, {figures}, $1 from compared where changed
                 on conflict (tenant_id, {name}, date) do update set {assigned}, import_id = $1"
            );
            for statement in [keep_old, write] {
                sqlx::query(AssertSqlSafe(statement))
                    .bind(job.id)
                    .persistent(false)
                    .execute(&mut **tx)
                    .await?;
            }
            tx.raise_version().await?;
        }
        sqlx::raw_sql("drop table incoming, compared").execute(&mut **tx).await?;
        Ok(())
    }

    pub async fn undo(&self, tx: &mut Tx, import: ImportId) -> Result<()> {
        let (Self { table, name, .. }, figures) = (self, self.each("#"));
        let restore = format!(
            "with back as (delete from replaced_{table} where replaced_by = $1 returning *)
             insert into {table} ({name}, date, {figures}, import_id) select {name}, date, {figures}, import_id from back"
        );
        for statement in [format!("delete from {table} where import_id = $1"), restore] {
            sqlx::query(AssertSqlSafe(statement)).bind(import).execute(&mut **tx).await?;
        }
        Ok(())
    }

    async fn refuse_contradictions(&self, tx: &mut Tx) -> Result<()> {
        let (name, figures) = (self.name, self.each("#"));
        let find = format!(
            "select {name}, date, min(file_row), max(file_row)
               from (select {name}, date, min(file_row) as file_row from incoming group by {name}, date, {figures}) readings
              group by 1, 2 having count(*) > 1 order by 3 limit 1"
        );
        let find = sqlx::query_as::<_, (String, NaiveDate, i64, i64)>(AssertSqlSafe(find))
            .persistent(false);
        let Some((name, date, first, second)) = find.fetch_optional(&mut **tx).await? else {
            return Ok(());
        };
        let message = format!(
            "Rows {first} and {second} give different figures for {name} on {date}. Keep one of them."
        );
        Err(Error::new(Code::InvalidFile, message))
    }

    /// The pattern once for each figure, with its name in place of `#`.
    fn each(&self, pattern: &str) -> String {
        self.figures
            .iter()
            .map(|figure| pattern.replace('#', figure))
            .collect::<Vec<_>>()
            .join(", ")
    }
}
