use domain::{Currency, Result};
use formats::{FxRate, Report};
use import::{Job, Tally};
use platform::{Tx, column};

use super::series::FX_RATES;

pub async fn load(tx: &mut Tx, job: &Job, tally: &mut Tally) -> Result<Report> {
    let options = job.options.clone();
    let mut reading = job.read(move |file, sink| {
        formats::read_fx_rates(file, &options, |rate| sink.push(rate, 0))
    })?;
    FX_RATES.open_incoming(tx).await?;
    let mut staged = 0;
    while let Some(mut rates) = reading.next_batch().await {
        rates.retain(|rate| usable(rate, tally));
        staged += sqlx::query("insert into incoming select * from unnest($1, $2, $3, $4)")
            .bind(column(&rates, |rate| rate.row.cast_signed()))
            .bind(column(&rates, |rate| rate.quote.as_str()))
            .bind(column(&rates, |rate| rate.date))
            .bind(column(&rates, |rate| rate.rate))
            .persistent(false)
            .execute(&mut **tx)
            .await?
            .rows_affected();
    }
    let report = reading.finish().await?;
    FX_RATES.merge(tx, job, tally, staged).await?;
    Ok(report)
}

fn usable(FxRate { row, date, base, quote, rate }: &FxRate, tally: &mut Tally) -> bool {
    let fault = if *base != Currency::EUR {
        format!("the rate is against {base}, and only rates against EUR are kept")
    } else if rate.is_sign_negative() || rate.is_zero() {
        format!("{rate} is not a rate")
    } else {
        tally.sample(["Date", "Currency", "For one euro"], || {
            [date.to_string(), quote.clone(), rate.to_string()]
        });
        return true;
    };
    tally.reject(*row, fault);
    false
}
