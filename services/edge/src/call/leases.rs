//! Budgets are spent from leases, which the quota service has already charged for.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, Instant},
};

use chrono::NaiveDate;
use domain::{Caller, Clock, Code, Error, Meter, PersonId, Result, TenantId};
use futures::future::join_all;
use platform::{Batcher, Context};
use wire::{
    Link,
    quota::{self, answer::Outcome, leases_client::LeasesClient},
};

/// A lease that nobody draws on goes back, so that other people and replicas can spend it.
const IDLE: Duration = Duration::from_secs(10);
/// A first lease covers one call. Each renewal covers this many times more, up to the most.
const GROWTH: i64 = 8;
const MOST_CALLS: i64 = 512;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Account(TenantId, PersonId, Meter);

struct Lease {
    left: i64,
    day: NaiveDate,
    /// A change to any of the tenant's budgets ends it.
    version: i64,
    calls_covered: i64,
    last_used: Instant,
}

/// One account's part of an exchange with the quota service.
struct Trade {
    refund: Option<quota::Refund>,
    ask: Option<quota::Ask>,
}

#[derive(Clone)]
pub struct Leases {
    held: Arc<Mutex<HashMap<Account, Lease>>>,
    trades: Batcher<Trade, Option<Outcome>>,
    clock: Clock,
}

impl Leases {
    pub fn start(context: &Context, quota: Link) -> Self {
        let client = LeasesClient::new(quota);
        let trades = Batcher::new(256, Duration::from_secs(3), move |trades| {
            exchange(client.clone(), trades)
        });
        let leases = Self { held: Arc::default(), trades, clock: context.clock };
        let (sweeper, stopping) = (leases.clone(), context.tasks.stopping());
        context.tasks.spawn(async move {
            let mut stopping = std::pin::pin!(stopping);
            while tokio::time::timeout(Duration::from_secs(1), &mut stopping).await.is_err() {
                sweeper.give_back(|_, lease| lease.last_used.elapsed() > IDLE).await;
            }
            sweeper.give_back(|_, _| true).await;
        });
        leases
    }

    /// Takes `amount` from every budget that covers the caller, or refuses and takes nothing.
    pub async fn spend(
        &self,
        caller: &Caller,
        version: i64,
        meter: Meter,
        amount: i64,
    ) -> Result<()> {
        let account = Account(caller.tenant, caller.person, meter);
        if amount == 0 || self.draw(account, version, amount) {
            return Ok(());
        }
        let Err(budget) = self.renew(account, version, amount).await? else { return Ok(()) };
        // What is missing may be lying in colleagues' leases.
        if self.give_back(|other, _| other.0 == account.0 && other.2 == meter).await {
            return self.renew(account, version, amount).await?.map_err(|b| exhausted(b, amount));
        }
        Err(exhausted(budget, amount))
    }

    fn draw(&self, account: Account, version: i64, amount: i64) -> bool {
        let today = self.clock.now().date_naive();
        match self.held().get_mut(&account) {
            Some(lease)
                if lease.version >= version && lease.day == today && lease.left >= amount =>
            {
                lease.left -= amount;
                lease.last_used = Instant::now();
                true
            }
            _ => false,
        }
    }

    /// Trades what is left for a new lease, and takes `needed` from that.
    async fn renew(
        &self,
        account: Account,
        version: i64,
        needed: i64,
    ) -> Result<Result<(), quota::Budget>> {
        let old = self.held().remove(&account);
        let calls_covered =
            old.as_ref().map_or(1, |old| MOST_CALLS.min(old.calls_covered * GROWTH));
        let ask =
            quota::Ask { account: Some(account.into()), needed, wanted: needed * calls_covered };
        let trade = Trade { refund: old.and_then(|old| old.refund(account)), ask: Some(ask) };
        let granted = match self.trades.submit(trade).await? {
            Some(Outcome::Lease(granted)) => granted,
            Some(Outcome::Exhausted(budget)) => return Ok(Err(budget)),
            None => return Err(Error::internal("the quota service gave no answer")),
        };
        let (left, day) = (granted.amount - needed, wire::parse("day", &granted.day)?);
        let lease = Lease { left, day, version, calls_covered, last_used: Instant::now() };
        if let Some(refund) = self.keep(account, lease).and_then(|other| other.refund(account)) {
            self.refund(refund).await;
        }
        Ok(Ok(()))
    }

    /// Concurrent calls may each have renewed. Returns a lease that could not be merged.
    fn keep(&self, account: Account, mut lease: Lease) -> Option<Lease> {
        let mut held = self.held();
        let mut other = held.remove(&account);
        if let Some(same) =
            other.take_if(|other| (other.day, other.version) == (lease.day, lease.version))
        {
            lease.left += same.left;
            lease.calls_covered = lease.calls_covered.max(same.calls_covered);
        }
        held.insert(account, lease);
        other
    }

    /// Returns whether there was anything to give back.
    async fn give_back(&self, ended: impl Fn(&Account, &Lease) -> bool) -> bool {
        let refunds: Vec<_> = (self.held().extract_if(|account, lease| ended(account, lease)))
            .filter_map(|(account, lease)| lease.refund(account))
            .collect();
        !join_all(refunds.into_iter().map(|refund| self.refund(refund))).await.is_empty()
    }

    /// Never retried: the first attempt may have counted, and a lost refund cannot overspend.
    async fn refund(&self, refund: quota::Refund) {
        if let Err(error) = self.trades.submit(Trade { refund: Some(refund), ask: None }).await {
            tracing::debug!(cause = error.cause(), "a lease was not given back");
        }
    }

    fn held(&self) -> MutexGuard<'_, HashMap<Account, Lease>> {
        self.held.lock().expect("never poisoned")
    }
}

impl Lease {
    fn refund(self, account: Account) -> Option<quota::Refund> {
        let (account, day) = (Some(account.into()), self.day.to_string());
        (self.left > 0).then_some(quota::Refund { account, day, amount: self.left })
    }
}

impl From<Account> for quota::Account {
    fn from(Account(tenant, person, meter): Account) -> Self {
        Self { tenant: tenant.to_string(), person: person.to_string(), meter: meter.to_string() }
    }
}

async fn exchange(
    mut client: LeasesClient<Link>,
    trades: Vec<Trade>,
) -> Result<Vec<Option<Outcome>>> {
    let asked: Vec<bool> = trades.iter().map(|trade| trade.ask.is_some()).collect();
    let mut request = quota::ExchangeRequest::default();
    for trade in trades {
        request.refunds.extend(trade.refund);
        request.asks.extend(trade.ask);
    }
    let mut answers = client.exchange(request).await?.into_inner().answers.into_iter();
    Ok(asked.into_iter().map(|asked| asked.then(|| answers.next()?.outcome)?).collect())
}

fn exhausted(budget: quota::Budget, needed: i64) -> Error {
    let quota::Budget { person_id, meter, period, allowance, used, resets_at } = budget;
    let (holder, whose) = match person_id {
        Some(_) => ("person", "Your"),
        None => ("tenant", "Your organisation's"),
    };
    let allowance = allowance.unwrap_or_default();
    let remaining = (allowance - used).max(0);
    let message = format!(
        "{whose} budget of {allowance} {meter} a {period} has {remaining} left, and this call \
         needs {needed}. It resets at {resets_at}."
    );
    let budget = serde_json::json!({
        "holder": holder, "meter": meter, "period": period, "allowance": allowance, "remaining": remaining,
    });
    Error::new(Code::QuotaExhausted, message).with("budget", budget).with("resets_at", resets_at)
}
