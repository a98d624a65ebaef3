use chrono::{NaiveDate, NaiveTime};
use domain::{Caller, Error, Event, Meter, PersonId, Result, TenantId};
use platform::Db;
use tonic::{Request, Response};
use uuid::Uuid;
use wire::quota::{Budget, BudgetList, budgets_server::Budgets};

domain::text_enum! {
    pub enum Period {
        Day = "day",
        Month = "month",
    }
}

/// A row of `quota.standing`.
#[derive(sqlx::FromRow)]
pub struct Standing {
    holder_id: Uuid,
    meter: Meter,
    period: Period,
    allowance: i64,
    used: i64,
    resets_on: NaiveDate,
}

impl Standing {
    pub fn into_budget(self, tenant: TenantId) -> Budget {
        let person = (self.holder_id != tenant.uuid()).then(|| PersonId::from_uuid(self.holder_id));
        Budget {
            person_id: person.map(|id| id.to_string()),
            meter: self.meter.to_string(),
            period: self.period.to_string(),
            allowance: Some(self.allowance),
            used: self.used,
            resets_at: wire::time(self.resets_on.and_time(NaiveTime::MIN).and_utc()),
        }
    }
}

pub struct Service(pub Db);

#[tonic::async_trait]
impl Budgets for Service {
    async fn list(&self, request: Request<()>) -> wire::Reply<BudgetList> {
        let (caller, ()) = wire::open(request)?;
        Ok(Response::new(BudgetList { budgets: list(&self.0, caller.tenant).await? }))
    }

    async fn set(&self, request: Request<Budget>) -> wire::Reply<()> {
        let (caller, budget) = wire::open(request)?;
        Ok(Response::new(set(&self.0, &caller, budget).await?))
    }
}

async fn list(db: &Db, tenant: TenantId) -> Result<Vec<Budget>> {
    let standings: Vec<Standing> = sqlx::query_as("select * from standing($1) order by 1, 2, 3")
        .bind(db.now().date_naive())
        .fetch_all(&mut *db.read(tenant).await?)
        .await?;
    Ok(standings.into_iter().map(|standing| standing.into_budget(tenant)).collect())
}

async fn set(db: &Db, caller: &Caller, budget: Budget) -> Result<()> {
    let person: Option<PersonId> = wire::parse_optional("person_id", &budget.person_id)?;
    let meter: Meter = wire::parse("meter", &budget.meter)?;
    let period: Period = wire::parse("period", &budget.period)?;
    if budget.allowance.is_some_and(i64::is_negative) {
        return Err(Error::invalid("allowance: a budget cannot be negative"));
    }

    let mut tx = db.begin(caller).await?;
    let change = match budget.allowance {
        None => {
            "delete from budgets where (holder_id, meter, period) = ($1, $2, $3) and $4 is null"
        }
        Some(_) => {
            if let Some(person) = person {
                tx.require_member(person).await?;
            }
            "insert into budgets (holder_id, meter, period, allowance) values ($1, $2, $3, $4)
             on conflict (tenant_id, holder_id, meter, period) do update set allowance = $4"
        }
    };
    sqlx::query(change)
        .bind(person.map_or(caller.tenant.uuid(), PersonId::uuid))
        .bind(meter)
        .bind(period)
        .bind(budget.allowance)
        .execute(&mut *tx)
        .await?;
    tx.raise_version().await?;
    let event = Event::change("budget.set").fact("person_id", person).fact("meter", meter);
    tx.commit(event.fact("period", period).fact("allowance", budget.allowance)).await
}
