use std::collections::{BTreeMap, BTreeSet};

use domain::{ApprovalId, Error, Event, PersonId, Result, Scope};
use platform::{Tx, secrets};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use wire::approval::Description;

use super::team::Member;
use crate::{
    Exception,
    policy::{Act, Clause, InForce, Place, Requirement, Verdict},
};

/// Everything in one service that waits for a person, as one type. It is stored as JSON, and two
/// requests are the same only if their JSON is, so keep lists in it sorted.
pub trait Action: Serialize + DeserializeOwned + Send + Sync + Unpin + 'static {
    /// What a caller needs in order to see these approvals.
    const SCOPE: Scope;

    /// Such as `confirm_match`.
    fn name(&self) -> &'static str;

    /// Locks what the action would change, and describes it as it stands. It runs on asking, and
    /// again on approving, when a `conflict` or `not_found` voids the approval with that message.
    fn load(&self, tx: &mut Tx) -> impl Future<Output = Result<Subject>> + Send;

    /// Makes the change, under the locks that `load` took, and returns its audit event.
    fn execute(
        &self,
        tx: &mut Tx,
        approved: &Approved,
    ) -> impl Future<Output = Result<Event>> + Send;
}

/// What an action would change, as it stands.
pub struct Subject {
    pub description: Description,
    /// Whoever created or edited it. For an agent, `Caller::person`; for the engine, nobody.
    pub makers: BTreeSet<PersonId>,
    /// Each object's id and version. Executing voids every other approval that names one of them.
    pub versions: BTreeMap<String, i64>,
    /// What the gate is asked. There is at least one, and the strictest answer holds for all.
    pub cases: Vec<Case>,
}

pub struct Case {
    pub place: Place,
    pub act: Act,
}

/// Proof that a person approved the action. Keep it with what the action changes, as evidence.
#[non_exhaustive]
pub struct Approved {
    pub id: ApprovalId,
    pub by: PersonId,
    pub by_name: String,
    pub asked_by: PersonId,
    pub asker_name: String,
    /// Set when a maker approved.
    pub exception: Option<Exception>,
    pub policy_version: i64,
    pub(super) approver: Member,
}

impl Approved {
    /// Whether the approver counts as one of these makers, which only an exception allows.
    pub fn is_own_work(&self, makers: &[PersonId]) -> bool {
        self.approver.is_among(makers)
    }
}

/// The gate's answer for a whole subject.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Terms {
    pub requirement: Requirement,
    pub clause: Clause,
}

/// A subject, locked and put to the policy in force.
pub(super) struct Examined {
    pub subject: Subject,
    pub in_force: InForce,
    pub terms: Terms,
    pub digest: String,
}

pub(super) async fn examine(action: &impl Action, tx: &mut Tx) -> Result<Examined> {
    let subject = action.load(tx).await?;
    let in_force = InForce::read(tx).await?;
    let mut strictest: Option<Terms> = None;
    for Case { place, act } in &subject.cases {
        let decision = in_force.policy.decide(place, act);
        let clause = decision.clause;
        match decision.verdict {
            Verdict::Deny => {
                let message = format!("The policy refuses this. {}", clause.text);
                return Err(Error::forbidden(message).with("clause", clause.name));
            }
            Verdict::NeedsApproval(requirement) => {
                let rank = |needed: &Requirement| (needed.material, !needed.routine);
                if strictest
                    .as_ref()
                    .is_none_or(|held| rank(&requirement) > rank(&held.requirement))
                {
                    strictest = Some(Terms { requirement, clause });
                }
            }
            Verdict::Allow => {}
        }
    }
    let terms = strictest.ok_or_else(|| Error::internal("no case that needs approval"))?;

    let Description { amounts, sections, .. } = &subject.description;
    let items = sections.iter().flat_map(|section| &section.items).map(|item| &item.money);
    let money: Vec<_> = amounts.iter().map(|amount| &amount.money).chain(items).collect();
    let Subject { versions, makers, .. } = &subject;
    let bound =
        (tx.tenant(), action, money, versions, makers, in_force.version, &terms.requirement);
    let digest =
        secrets::hex(secrets::sha256(serde_json::to_vec(&bound).map_err(Error::internal)?));
    Ok(Examined { subject, in_force, terms, digest })
}
