//! Approvals as one caller sees them.

use domain::{ApprovalId, Caller, Channel, Error, PersonId, Result, Scope};
use prost::Message;
use wire::approval::{
    Approval, ApprovalList, ApprovalSummary, Description, ListApprovalsRequest, Person,
};

use super::{
    Action, Approvals,
    state::Status,
    store::{self, Row},
    team::Team,
};

const MOST_LISTED: u32 = 200;

impl<A: Action> Approvals<A> {
    pub(super) async fn show(&self, caller: &Caller, id: ApprovalId) -> Result<Approval> {
        let mut read = self.db.read(caller.tenant).await?;
        let row = store::find(&mut read, id, self.db.now()).await?;
        caller.require(&[A::SCOPE])?;
        let team = Team::read(&mut read).await?;
        let query = sqlx::query_as("select description, note from approvals where id = $1");
        let (description, note): (Vec<u8>, Option<Vec<u8>>) =
            query.bind(id).fetch_one(&mut *read).await?;
        let mut description: Description = decode(&description)?;
        let mut note = note.as_deref().map(decode).transpose()?;
        if caller.human().is_err() || !caller.may(Scope::TextRead) {
            note = None;
            let items = description.sections.iter_mut().flat_map(|section| &mut section.items);
            items.for_each(|item| item.text = None);
        }
        Ok(Approval {
            summary: Some(self.summary(row, caller, &team)?),
            description: Some(description),
            note,
        })
    }

    pub(super) async fn page(
        &self,
        caller: &Caller,
        wanted: ListApprovalsRequest,
    ) -> Result<ApprovalList> {
        let before: Option<ApprovalId> = wire::parse_optional("cursor", &wanted.before)?;
        if !caller.may(A::SCOPE) {
            return Ok(ApprovalList::default());
        }
        let (mut read, now) = (self.db.read(caller.tenant).await?, self.db.now());
        // `undecided` lets the partial index serve, however long the history is.
        let list = match wanted.waiting {
            true => "select * from approvals_at($1) where undecided and expires_at > $1 and status = 'pending_approval'
                        and id < $2 order by id desc limit $3",
            false => "select * from approvals_at($1) where status <> 'pending_approval'
                        and id < $2 order by id desc limit $3",
        };
        let rows: Vec<Row> = sqlx::query_as(list)
            .bind(now)
            .bind(before.map_or(sqlx::types::Uuid::max(), ApprovalId::uuid))
            .bind(i64::from(wanted.limit.min(MOST_LISTED)))
            .fetch_all(&mut *read)
            .await?;
        let count = "select count(*) from approvals_at($1)
                      where undecided and expires_at > $1 and status = 'pending_approval'";
        let waiting: i64 = sqlx::query_scalar(count).bind(now).fetch_one(&mut *read).await?;
        let team = Team::read(&mut read).await?;
        let approvals = rows.into_iter().map(|row| self.summary(row, caller, &team));
        Ok(ApprovalList {
            approvals: approvals.collect::<Result<_>>()?,
            waiting: waiting.unsigned_abs(),
        })
    }

    pub(super) fn url(&self, id: ApprovalId) -> String {
        format!("{}/console/approvals/{id}", self.public_url)
    }

    pub(super) fn summary(
        &self,
        row: Row,
        caller: &Caller,
        team: &Team,
    ) -> Result<ApprovalSummary> {
        let state = &row.state;
        let Description { title, amounts, .. } = decode(&row.headline)?;
        let person = |id: PersonId, name| Person { id: id.to_string(), name };
        let waiting = state.status == Status::Pending;
        let may_act = waiting && caller.human().is_ok();
        let admitted =
            waiting.then(|| caller.human().and_then(|_| state.admits(caller.person, team)));
        let exception = row.exception.or(admitted.clone().and_then(Result::ok).flatten());
        Ok(ApprovalSummary {
            id: row.id.to_string(),
            action: row.name,
            status: state.status.to_string(),
            url: self.url(row.id),
            title,
            amounts,
            digest: state.digest.clone(),
            asked_by: Some(person(state.asked_by, row.asker_name)),
            channel: row.channel.to_string(),
            app_name: if caller.channel == Channel::Agent { String::new() } else { row.app_name },
            asked_at: wire::time(row.asked_at),
            expires_at: wire::time(state.expires_at),
            makers: state.makers.iter().map(|id| person(*id, team.name(*id))).collect(),
            clause: Some(state.terms.clause.clone().into()),
            policy_version: row.policy_version,
            material: state.terms.requirement.material,
            next_step: waiting.then(|| state.next_step(team)),
            obstacle: admitted.and_then(Result::err).map(|refusal| refusal.message),
            may_decline: may_act && state.has_role(caller.person, team),
            may_withdraw: may_act && state.belongs_to(caller.person),
            routine: state.terms.requirement.routine,
            decided_by: row.decided_by.zip(row.decider_name).map(|(id, name)| person(id, name)),
            decided_at: row.decided_at.map(wire::time),
            reason: row.reason,
            exception: exception.map(|exception| exception.to_string()),
        })
    }
}

fn decode<M: Message + Default>(bytes: &[u8]) -> Result<M> {
    M::decode(bytes).map_err(Error::internal)
}
