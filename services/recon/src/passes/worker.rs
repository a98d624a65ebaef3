//! Runs each tenant's passes in order. An account's results commit together with the pass's
//! progress, so after a crash another replica repeats only the account that was under way.

use std::{sync::Arc, time::Duration};

use approval::{policy::InForce, void_approvals_of};
use domain::{AccountId, Event, Result, TenantId};
use platform::{Db, Tasks, Tx};
use tokio::sync::Semaphore;

use super::{Pass, plan::Planner};
use crate::{
    accounts::Accounts,
    allocations,
    matches::{IDS_IN_A_RECORD, OpenBooks, store},
};

const TENANTS_AT_ONCE: usize = 3;
/// Stops a pass that crashes its replica from doing so for ever.
const MOST_ATTEMPTS: i32 = 5;

#[derive(Clone)]
pub struct Worker {
    db: Db,
    tasks: Tasks,
    slots: Arc<Semaphore>,
}

#[derive(Default)]
struct Tally {
    lines: usize,
    proposed: usize,
    confirmed: usize,
}

impl Worker {
    pub fn start(db: Db, tasks: &Tasks) -> Self {
        let slots = Arc::new(Semaphore::new(TENANTS_AT_ONCE));
        let worker = Self { db, tasks: tasks.clone(), slots };
        let sweeper = worker.clone();
        tasks.every(Duration::from_secs(1), "looking for passes", move || sweeper.clone().sweep());
        worker
    }

    async fn sweep(self) -> Result<()> {
        let tenants = sqlx::query_scalar("select * from tenants_with_passes()");
        let tenants: Vec<TenantId> =
            tenants.fetch_all(&mut *self.db.without_tenant().await?).await?;
        for tenant in tenants {
            if let Ok(_slot) = self.slots.try_acquire() {
                self.wake(tenant);
            }
        }
        Ok(())
    }

    pub fn wake(&self, tenant: TenantId) {
        let worker = self.clone();
        self.tasks.background(async move {
            loop {
                // Taken anew for each account, so that tenants take turns.
                let _slot = worker.slots.acquire().await;
                match worker.step(tenant).await {
                    Ok(true) => {}
                    Ok(false) => break,
                    Err(error) => {
                        break tracing::warn!(cause = error.cause(), %error, "a pass is failing");
                    }
                }
            }
        });
    }

    /// Does the next account of the tenant's oldest pass. Returns whether there was one to do.
    async fn step(&self, tenant: TenantId) -> Result<bool> {
        let mut tx = self.db.begin_as_system(tenant).await?;
        let claim = sqlx::query_scalar("select pg_try_advisory_xact_lock(hashtextextended($1, 0))");
        let claimed: bool = claim.bind(format!("{tenant}/passes")).fetch_one(&mut *tx).await?;
        let Some(pass) = super::next(&mut tx).await?.filter(|_| claimed) else { return Ok(false) };

        let account = pass.account_ids.get(pass.accounts_done as usize).copied();
        let failed = pass.attempts >= MOST_ATTEMPTS;
        let tally = match account.filter(|_| !failed) {
            Some(account) => self.reconcile(&mut tx, &pass, account).await?,
            None => Tally::default(),
        };
        let done = pass.accounts_done + i32::from(account.is_some() && !failed);
        let finished = failed || done as usize == pass.account_ids.len();
        sqlx::query(
            "update passes set stage = $2, accounts_done = $3, finished_at = $4, attempts = 0,
                    lines_read = lines_read + $5, proposed = proposed + $6, confirmed = confirmed + $7
              where id = $1",
        )
        .bind(pass.id)
        .bind(if failed { "failed" } else if finished { "done" } else { "queued" })
        .bind(done)
        .bind(finished.then(|| self.db.now()))
        .bind(tally.lines as i64)
        .bind(tally.proposed as i64)
        .bind(tally.confirmed as i64)
        .execute(&mut *tx)
        .await?;
        let event = Event::change(if failed { "pass.failed" } else { "pass.ran" })
            .fact("pass_id", pass.id)
            .fact("started_by", pass.started_by)
            .fact("origin", pass.origin)
            .fact("account_id", account)
            .fact("lines", tally.lines)
            .fact("proposed", tally.proposed)
            .fact("confirmed", tally.confirmed);
        tx.commit(event).await?;
        Ok(true)
    }

    async fn reconcile(&self, tx: &mut Tx, pass: &Pass, account: AccountId) -> Result<Tally> {
        self.report(tx.tenant(), pass, "reading").await?;
        let accounts = Accounts::lock(tx, &[account]).await?;
        // Undoing an import may have removed it.
        let Some(account) = accounts.0.first() else { return Ok(Tally::default()) };
        let in_force = InForce::read(tx).await?;
        let books = OpenBooks::read(tx, account, &in_force.policy).await?;
        let known = sqlx::query_as(
            "select * from matches
              where account_id = $1 and (status = 'proposed' or status = 'rejected' and objected)",
        );
        let known = known.bind(account.id).fetch_all(&mut **tx).await?;
        let (declined, escalated): (Vec<String>, _) = sqlx::query_as(
            "select array(select unnest(objects) from approvals
                           where name = 'confirm_match' and status = 'declined'),
                    array(select line_id from escalations where account_id = $1 and line_id is not null)",
        )
        .bind(account.id)
        .fetch_one(&mut **tx)
        .await?;

        self.report(tx.tenant(), pass, "matching").await?;
        let policy = pass.may_confirm.then(|| in_force.policy.clone());
        let (lines, declined) = (books.line_count(), declined.into_iter().collect());
        let planner = Planner { known, declined, escalated, policy, now: tx.now() };
        let plan =
            books.weigh(move |books, matcher| planner.plan(books, matcher.matches())).await?;

        self.report(tx.tenant(), pass, "storing").await?;
        store::save(tx, &plan.changed).await?;
        allocations::add(tx, &plan.taken).await?;
        void_approvals_of(tx, &plan.ended).await?;
        for (place, acts) in plan.decisions.values() {
            in_force.keep(tx, place, acts).await?;
        }
        for ids in plan.confirmed.chunks(IDS_IN_A_RECORD) {
            let event = Event::change("match.confirmed_by_engine").fact("pass_id", pass.id);
            tx.record(event.fact("policy_version", in_force.version).fact("match_ids", ids))
                .await?;
        }
        if !plan.confirmed.is_empty() {
            accounts.touch(tx).await?;
        }
        Ok(Tally { lines, proposed: plan.proposed, confirmed: plan.confirmed.len() })
    }

    /// In a transaction of its own, so that it shows at once and outlives a crash.
    async fn report(&self, tenant: TenantId, pass: &Pass, stage: &str) -> Result<()> {
        let mut tx = self.db.begin_as_system(tenant).await?;
        let report = sqlx::query("update passes set stage = $2, attempts = $3 where id = $1");
        report.bind(pass.id).bind(stage).bind(pass.attempts + 1).execute(&mut *tx).await?;
        tx.commit_bookkeeping().await
    }
}
