use approval::{
    Action, Approved, Case, Subject,
    policy::{Act, InForce, Place, Policy},
};
use domain::{Caller, Error, Event, PersonId, Result, Role, Scope};
use platform::{Tx, secrets};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use wire::{
    approval::{Change, Description},
    entitlement::PolicyDraft,
};

/// Adopts a new version of the policy.
#[derive(Serialize, Deserialize)]
pub struct ChangePolicy {
    yaml: String,
    based_on: i64,
    author: PersonId,
}

impl ChangePolicy {
    pub fn new(draft: PolicyDraft, author: &Caller, in_force: &InForce) -> Self {
        Self {
            // A browser sends every line break as CRLF.
            yaml: draft.yaml.replace("\r\n", "\n"),
            based_on: draft.based_on.unwrap_or(in_force.version),
            author: author.person,
        }
    }

    pub fn changes(&self, in_force: &InForce) -> Result<Vec<Change>> {
        let draft = Policy::from_yaml(&self.yaml)?;
        if self.based_on != in_force.version {
            return Err(Error::conflict(format!(
                "This draft is based on version {}, but version {} is in force. Start from that one.",
                self.based_on, in_force.version
            )));
        }
        let changes = draft.changes_from(&in_force.policy);
        if changes.is_empty() {
            return Err(Error::invalid("This draft changes no setting."));
        }
        Ok(changes)
    }
}

impl Action for ChangePolicy {
    const SCOPE: Scope = Scope::ApprovalsRead;

    fn name(&self) -> &'static str {
        "change_policy"
    }

    async fn load(&self, tx: &mut Tx) -> Result<Subject> {
        tx.lock("policy").await?;
        let changes = self.changes(&InForce::read(tx).await?)?;
        let (role, second_admin): (Option<Role>, bool) = sqlx::query_as(
            "select (select role from auth.current_members where person_id = $1),
                    auth.has_second_admin($1, $2)",
        )
        .bind(self.author)
        .bind(tx.now())
        .fetch_one(&mut **tx)
        .await?;
        if role != Some(Role::Admin) {
            return Err(Error::conflict("Whoever proposed it is no longer an admin."));
        }
        let version = self.based_on + 1;
        Ok(Subject {
            description: Description {
                title: format!("Adopt version {version} of the policy"),
                effect:
                    "The new policy applies at once. Every request that is waiting for approval \
                         becomes void, and has to be asked for again."
                        .to_owned(),
                changes,
                path: Some("/console/policy".to_owned()),
                document: Some(self.yaml.clone()),
                ..Description::default()
            },
            makers: [self.author].into(),
            versions: [("policy".to_owned(), self.based_on)].into(),
            cases: vec![Case { place: Place::default(), act: Act::ChangePolicy { second_admin } }],
        })
    }

    async fn execute(&self, tx: &mut Tx, approved: &Approved) -> Result<Event> {
        let (policy, earlier) = (Policy::from_yaml(&self.yaml)?, InForce::read(tx).await?);
        let version = earlier.version + 1;
        sqlx::query(
            "insert into policy_versions (version, yaml, settings, adopted_at, proposed_by, approved_by, approval_id)
             values ($1, $2, $3, $4, $5, $6, $7)",
        )
        .bind(version)
        .bind(&self.yaml)
        .bind(Json(&policy))
        .bind(tx.now())
        .bind(&approved.asker_name)
        .bind(&approved.by_name)
        .bind(approved.id)
        .execute(&mut **tx)
        .await?;
        let changes = policy.changes_from(&earlier.policy);
        Ok(Event::change("policy.adopted")
            .fact("version", version)
            .fact("sha256", secrets::hex(secrets::sha256(&self.yaml)))
            .fact("settings_changed", changes.len())
            .fact("small_team", policy.small_team.is_some()))
    }
}
