use chrono::NaiveDate;
use domain::{Error, Meter, PersonId, Result, TenantId};
use platform::{Db, column};
use sqlx::{FromRow, Row, postgres::PgRow};
use tonic::{Request, Response};
use wire::quota::{
    Account, Answer, ExchangeReply, ExchangeRequest, Lease, answer::Outcome, leases_server::Leases,
};

use crate::budgets::Standing;

pub struct Service(pub Db);

#[tonic::async_trait]
impl Leases for Service {
    async fn exchange(&self, request: Request<ExchangeRequest>) -> wire::Reply<ExchangeReply> {
        Ok(Response::new(ExchangeReply { answers: exchange(&self.0, request.into_inner()).await? }))
    }
}

/// One call of `quota.charge`.
struct Charge {
    tenant: TenantId,
    person: PersonId,
    meter: Meter,
    day: NaiveDate,
    needed: i64,
    wanted: i64,
    /// Which ask it answers. A refund answers none.
    ask: Option<usize>,
}

impl Charge {
    fn new(
        account: Option<Account>,
        day: NaiveDate,
        needed: i64,
        wanted: i64,
        ask: Option<usize>,
    ) -> Result<Self> {
        let Account { tenant, person, meter } = account.unwrap_or_default();
        Ok(Self {
            tenant: tenant.parse()?,
            person: person.parse()?,
            meter: meter.parse()?,
            day,
            needed,
            wanted,
            ask,
        })
    }

    fn outcome(&self, row: &PgRow) -> Result<Outcome> {
        Ok(match row.try_get("granted")? {
            0 => Outcome::Exhausted(Standing::from_row(row)?.into_budget(self.tenant)),
            amount => Outcome::Lease(Lease { amount, day: self.day.to_string() }),
        })
    }
}

async fn exchange(db: &Db, request: ExchangeRequest) -> Result<Vec<Answer>> {
    let today = db.now().date_naive();
    let mut answers = vec![Answer::default(); request.asks.len()];
    let mut charges = Vec::new();
    for refund in request.refunds {
        let day = wire::parse("day", &refund.day)?;
        charges.push(Charge::new(refund.account, day, -refund.amount, 0, None)?);
    }
    for (index, ask) in request.asks.into_iter().enumerate() {
        if ask.needed <= 0 || ask.wanted < ask.needed {
            return Err(Error::internal("an ask must want at least what it needs"));
        }
        charges.push(Charge::new(ask.account, today, ask.needed, ask.wanted, Some(index))?);
    }
    // Stable, so each tenant's refunds still come before its asks.
    charges.sort_by_key(|charge| charge.tenant);

    let mut connection = db.hold().await?;
    let rows = sqlx::query(
        "select item.meter, charged.*
           from unnest($1, $2, $3, $4, $5, $6) with ordinality item (tenant, person, meter, day, needed, wanted, n),
                charge(tenant, person, meter, day, needed, wanted) charged
          order by n",
    )
    .bind(column(&charges, |charge| charge.tenant))
    .bind(column(&charges, |charge| charge.person))
    .bind(column(&charges, |charge| charge.meter))
    .bind(column(&charges, |charge| charge.day))
    .bind(column(&charges, |charge| charge.needed))
    .bind(column(&charges, |charge| charge.wanted))
    .fetch_all(&mut *connection)
    .await?;
    connection.keep();

    for (charge, row) in charges.iter().zip(&rows) {
        if let Some(ask) = charge.ask {
            answers[ask].outcome = Some(charge.outcome(row)?);
        }
    }
    Ok(answers)
}
