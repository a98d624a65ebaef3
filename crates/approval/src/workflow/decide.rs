use domain::{ApprovalId, Code, Error, Human, Result};
use platform::Tx;
use sqlx::types::Json;
use wire::approval::ApprovalSummary;

use super::{
    Action, Approvals, Approved, Ask,
    action::{Examined, examine},
    ask,
    state::{Ending, Status, Step},
    store::{self, Row, void_approvals_of},
    team::Team,
};

impl<A: Action> Approvals<A> {
    /// Asks and approves in one step, for a person who is looking at the thing itself. The action
    /// must name the versions that they were shown, and `load` must refuse any other.
    pub async fn approve_now(&self, by: Human<'_>, action: &A) -> Result<ApprovalSummary> {
        let mut tx = self.db.begin(&by).await?;
        let examined = examine(action, &mut tx).await?;
        let team = Team::read(&mut tx).await?;
        let id = ask::open(&mut tx, &by, action, &examined, Ask::default(), &team).await?.id;
        let seen = examined.digest.clone();
        self.approve_examined(tx, by, id, &seen, action, Ok(examined)).await
    }

    pub(super) async fn approve(
        &self,
        by: Human<'_>,
        id: ApprovalId,
        seen: &str,
    ) -> Result<ApprovalSummary> {
        let mut tx = self.db.begin(&by).await?;
        let action = sqlx::query_scalar("select action from approvals where id = $1").bind(id);
        let Json::<A>(action) =
            action.fetch_optional(&mut *tx).await?.ok_or_else(|| store::missing(id))?;
        // The objects are locked before the approval, as an edit locks them, so neither deadlocks.
        let examined = match examine(&action, &mut tx).await {
            Err(error)
                if matches!(error.code, Code::Conflict | Code::NotFound | Code::Forbidden) =>
            {
                Err(error.message)
            }
            examined => Ok(examined?),
        };
        self.approve_examined(tx, by, id, seen, &action, examined).await
    }

    async fn approve_examined(
        &self,
        mut tx: Tx,
        by: Human<'_>,
        id: ApprovalId,
        seen: &str,
        action: &A,
        examined: Result<Examined, String>,
    ) -> Result<ApprovalSummary> {
        let standing = examined.as_ref().map(|now| now.digest.as_str()).map_err(String::as_str);
        let (row, team) = self.end(&mut tx, by, id, seen, Step::Approve { standing }).await?;
        let (Status::Approved, Ok(examined)) = (row.state.status, examined) else {
            tx.commit(row.event("approval.voided")).await?;
            let why = row.reason.unwrap_or_default();
            return Err(Error::conflict(format!("This request is void. {why}")));
        };
        let approver = team.member(by.person).ok_or_else(|| Error::internal("no such approver"))?;
        let approved = Approved {
            id,
            by: by.person,
            by_name: approver.name.clone(),
            approver: approver.clone(),
            asked_by: row.state.asked_by,
            asker_name: row.asker_name.clone(),
            exception: row.exception,
            policy_version: row.policy_version,
        };
        let decision = row.event("approval.approved").fact("makers", &row.state.makers);
        tx.record(decision.fact("exception", row.exception)).await?;
        let change = action.execute(&mut tx, &approved).await?;
        void_approvals_of(&mut tx, &Vec::from_iter(examined.subject.versions.into_keys())).await?;
        tx.commit(change.fact("approval_id", id).fact("exception", row.exception)).await?;
        self.summary(row, &by, &team)
    }

    /// Declines or withdraws.
    pub(super) async fn stop(
        &self,
        by: Human<'_>,
        id: ApprovalId,
        seen: &str,
        step: Step<'_>,
    ) -> Result<ApprovalSummary> {
        let mut tx = self.db.begin(&by).await?;
        let (row, team) = self.end(&mut tx, by, id, seen, step).await?;
        let declined = row.state.status == Status::Declined;
        tx.commit(row.event(if declined { "approval.declined" } else { "approval.withdrawn" }))
            .await?;
        self.summary(row, &by, &team)
    }

    /// Locks an approval, takes the step, and stores how it ended.
    async fn end(
        &self,
        tx: &mut Tx,
        by: Human<'_>,
        id: ApprovalId,
        seen: &str,
        step: Step<'_>,
    ) -> Result<(Row, Team)> {
        sqlx::query("select from approvals where id = $1 for update")
            .bind(id)
            .execute(&mut **tx)
            .await?;
        // Read after every lock is held, since the wait for one may have been long.
        let now = self.db.now();
        let (row, team) = (store::find(tx, id, now).await?, Team::read(tx).await?);
        let (status, reason, exception) = match row.state.step(by, seen, step, &team, now)? {
            Ending::Approved(exception) => (Status::Approved, None, exception),
            Ending::Declined(reason) => (Status::Declined, Some(reason), None),
            Ending::Withdrawn => (Status::Withdrawn, None, None),
            Ending::Void(reason) => (Status::Void, Some(reason), None),
        };
        let decider = (status != Status::Void).then_some(by.person);
        sqlx::query(
            "update approvals set status = $2, reason = $3, exception = $4, decided_by = $5,
                                  decider_name = $6, decided_at = $7
              where id = $1",
        )
        .bind(id)
        .bind(status)
        .bind(reason)
        .bind(exception)
        .bind(decider)
        .bind(decider.map(|person| team.name(person)))
        .bind(now)
        .execute(&mut **tx)
        .await?;
        Ok((store::find(tx, id, now).await?, team))
    }
}
