//! An approval's life, as pure rules. It waits, and then ends once, in one of five ways.

use domain::{Code, Error, Human, PersonId, Result, Scope, Timestamp};
use sqlx::types::Json;

use super::{
    action::Terms,
    team::{Member, Team},
};
use crate::policy::SmallTeam;

domain::text_enum! {
    pub enum Status {
        Pending = "pending_approval",
        Approved = "approved",
        Declined = "declined",
        Withdrawn = "withdrawn",
        Expired = "expired",
        /// What it was bound to has changed.
        Void = "void",
    }
}

domain::text_enum! {
    /// What lets a maker approve their own work.
    pub enum Exception {
        SmallTeam = "small_team",
        /// A policy change, where there is no second admin.
        SoleAdmin = "sole_admin",
    }
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub(super) struct State {
    pub status: Status,
    pub digest: String,
    pub asked_by: PersonId,
    pub makers: Vec<PersonId>,
    pub terms: Json<Terms>,
    pub expires_at: Timestamp,
}

/// What a person does to an approval.
#[derive(Clone, Copy, Debug)]
pub(super) enum Step<'a> {
    /// `standing` is the subject's digest at this moment, or why the action is no longer possible.
    Approve {
        standing: Result<&'a str, &'a str>,
    },
    Decline {
        reason: &'a str,
    },
    Withdraw,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Ending {
    Approved(Option<Exception>),
    Declined(String),
    Withdrawn,
    Void(String),
}

const MOST_REASON_CHARACTERS: usize = 1_000;
const MOST_NAMES: usize = 5;
pub(super) const CHANGED: &str = "What it covers changed after it was asked for.";

impl State {
    /// A `Human` comes only from a console sign-in, so an agent cannot call this.
    pub fn step(
        &self,
        by: Human<'_>,
        seen: &str,
        step: Step<'_>,
        team: &Team,
        now: Timestamp,
    ) -> Result<Ending> {
        match self.status {
            Status::Pending if now < self.expires_at => {}
            Status::Pending | Status::Expired => {
                return Err(Error::conflict("This request has expired."));
            }
            Status::Void => return Err(Error::conflict("This request is void.")),
            ended => return Err(Error::conflict(format!("This request was already {ended}."))),
        }
        if seen != self.digest {
            return Err(Error::conflict(
                "This is not the request that you were shown. Open it again.",
            ));
        }
        match step {
            Step::Approve { standing } => {
                let exception = self.admits(by.person, team).map_err(|mut refusal| {
                    refusal.message = format!("{} {}", refusal.message, self.next_step(team));
                    refusal
                })?;
                Ok(match standing {
                    Ok(digest) if digest == self.digest => Ending::Approved(exception),
                    Ok(_) => Ending::Void(CHANGED.to_owned()),
                    Err(why) => Ending::Void(why.to_owned()),
                })
            }
            Step::Decline { .. } if !self.has_role(by.person, team) => Err(self.wrong_role()),
            Step::Decline { reason } => match reason.trim().chars().count() {
                0 => Err(Error::invalid("Say why you are declining it.")),
                1..=MOST_REASON_CHARACTERS => Ok(Ending::Declined(reason.trim().to_owned())),
                _ => Err(Error::invalid("A reason may be at most 1,000 characters.")),
            },
            Step::Withdraw if self.belongs_to(by.person) => Ok(Ending::Withdrawn),
            Step::Withdraw => {
                Err(Error::forbidden("Only whoever asked, or a maker, may withdraw it."))
            }
        }
    }

    /// Whether a person may approve, and under which exception if they are a maker.
    pub fn admits(&self, person: PersonId, team: &Team) -> Result<Option<Exception>> {
        self.admits_member(team.member(person).ok_or_else(|| self.wrong_role())?, team)
    }

    fn admits_member(&self, member: &Member, team: &Team) -> Result<Option<Exception>> {
        if !self.takes_role_of(member) {
            return Err(self.wrong_role());
        }
        if !member.is_among(&self.makers) {
            return Ok(None);
        }
        let approvers =
            team.0.iter().filter(|member| member.role.scopes().contains(Scope::Approve));
        match self.terms.requirement.exception {
            Some(Exception::SmallTeam) if approvers.count() > SmallTeam::MOST_APPROVERS => None,
            exception => exception,
        }
        .map(Some)
        .ok_or_else(|| {
            let message = "You cannot approve your own work: you or your agent prepared this.";
            Error::new(Code::OwnWork, message)
        })
    }

    pub fn has_role(&self, person: PersonId, team: &Team) -> bool {
        team.member(person).is_some_and(|member| self.takes_role_of(member))
    }

    fn takes_role_of(&self, member: &Member) -> bool {
        self.terms.requirement.roles.contains(&member.role)
    }

    pub fn belongs_to(&self, person: PersonId) -> bool {
        person == self.asked_by || self.makers.contains(&person)
    }

    /// Who can act.
    pub fn next_step(&self, team: &Team) -> String {
        let able = team.0.iter().filter(|member| self.takes_role_of(member));
        let able = able.filter(|member| self.admits_member(member, team).is_ok());
        let mut names: Vec<_> = able.map(|member| member.name.clone()).collect();
        if names.len() > MOST_NAMES {
            let others = names.split_off(MOST_NAMES - 1).len();
            names.push(format!("one of {others} others"));
        }
        match names.is_empty() {
            false => format!("{} can approve it.", either(&names)),
            true => format!(
                "Nobody can approve it until an admin gives another person the role of {}.",
                self.roles()
            ),
        }
    }

    fn wrong_role(&self) -> Error {
        Error::forbidden(format!("Deciding this takes the role of {}.", self.roles()))
    }

    fn roles(&self) -> String {
        either(&self.terms.requirement.roles.iter().map(ToString::to_string).collect::<Vec<_>>())
    }
}

fn either(words: &[String]) -> String {
    match words {
        [most @ .., last] if !most.is_empty() => format!("{} or {last}", most.join(", ")),
        _ => words.concat(),
    }
}
