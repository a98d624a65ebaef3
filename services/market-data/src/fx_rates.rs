use chrono::NaiveDate;
use domain::{Result, TenantId};
use platform::Db;
use wire::market_data::FxRatesReply;

/// The rates of the latest day of publication on or before `as_of`.
pub async fn latest(db: &Db, tenant: TenantId, as_of: NaiveDate) -> Result<FxRatesReply> {
    let rows: Vec<(NaiveDate, String, String)> = sqlx::query_as(
        "select date, currency, rate::text from fx_rates
          where date = (select max(date) from fx_rates where date <= $1)",
    )
    .bind(as_of)
    .fetch_all(&mut *db.read(tenant).await?)
    .await?;
    Ok(FxRatesReply {
        date: rows.first().map(|(date, ..)| date.to_string()),
        rates: rows.into_iter().map(|(_, currency, rate)| (currency, rate)).collect(),
    })
}
