//! Files of prices and of exchange rates. A later file corrects an earlier one.

mod fx_rates;
mod prices;
mod series;

use domain::{ImportId, Result};
use import::{Importer, Job, Tally};
use platform::Tx;

pub struct Files;

#[tonic::async_trait]
impl Importer for Files {
    fn kinds(&self) -> &'static [(&'static str, &'static formats::Kind)] {
        &[("prices", &formats::PRICES), ("fx-rates", &formats::FX_RATES)]
    }

    async fn load(&self, tx: &mut Tx, job: &Job, tally: &mut Tally) -> Result<formats::Report> {
        match job.kind.as_str() {
            "prices" => prices::load(tx, job, tally).await,
            _ => fx_rates::load(tx, job, tally).await,
        }
    }

    async fn unload(&self, tx: &mut Tx, import: ImportId) -> Result<()> {
        series::BARS.undo(tx, import).await?;
        series::FX_RATES.undo(tx, import).await?;
        let unpriced =
            "delete from instruments i where not exists (select from bars where symbol = i.symbol)";
        sqlx::query(unpriced).execute(&mut **tx).await?;
        tx.raise_version().await
    }
}
