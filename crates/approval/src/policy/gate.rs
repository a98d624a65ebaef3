//! The policy gate: one pure function from a policy and an act to a decision and its clause.

use std::collections::BTreeSet;

use domain::{Money, Role};
use serde::{Deserialize, Serialize};

use super::{
    Act, Limit, Place, Policy, Sum,
    settings::{Entity, approving_roles},
};
use crate::Exception;

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub verdict: Verdict,
    pub clause: Clause,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Allow,
    NeedsApproval(Requirement),
    Deny,
}

/// The rule that decided.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clause {
    /// The setting's path in the policy, or the name of a rule that no policy can change.
    pub name: String,
    pub text: String,
}

/// Who must approve.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Requirement {
    pub roles: BTreeSet<Role>,
    /// What would let a maker approve.
    pub exception: Option<Exception>,
    pub material: bool,
    /// Whether it may be approved from a list, without being opened.
    pub routine: bool,
}

impl Policy {
    pub fn decide(&self, place: &Place, act: &Act) -> Decision {
        if let Some(clause) = act.write_off().and_then(|sum| self.over_write_off_limit(place, sum))
        {
            return Decision { verdict: Verdict::Deny, clause };
        }
        let material = act.amount().and_then(|sum| self.material(place, sum));
        let mut requirement = Requirement {
            roles: approving_roles(),
            exception: self.small_team.as_ref().map(|_| Exception::SmallTeam),
            material: material.is_some(),
            routine: act.amount().is_some(),
        };
        let fixed = |text| Clause::new("segregation_of_duties", text);
        let clause = match (material, *act) {
            (Some(clause), _) => {
                requirement.roles.clone_from(&self.approvals.material_roles);
                clause
            }
            (_, Act::EngineMatch { started_by_tool: true, .. }) => {
                Clause::new("agents_only_propose", "A pass that a tool started only proposes.")
            }
            (_, Act::EngineMatch { kind, certain, exact, .. }) => {
                let listed = self.engine_confirms.contains(&kind);
                let text = match (certain, exact, listed) {
                    (false, ..) => "The engine confirms only matches that are certain.",
                    (_, false, _) => {
                        "The engine confirms only matches whose amounts agree exactly."
                    }
                    (.., false) => "The engine may not confirm this kind of match alone.",
                    _ => "The engine may confirm a certain, exact match below materiality.",
                };
                let clause = Clause::new("engine_confirms", text);
                if certain && exact && listed {
                    return Decision { verdict: Verdict::Allow, clause };
                }
                clause
            }
            (_, Act::ConfirmMatch { .. }) => {
                fixed("A match needs the approval of one person who did not make it.")
            }
            (_, Act::Unmatch { .. }) => {
                fixed("Undoing a match needs the approval of one person who is not a maker.")
            }
            (_, Act::Adjustment { .. }) => {
                fixed("An adjusting entry needs the approval of one person who did not make it.")
            }
            (_, Act::ClosePeriod) => fixed("A close needs a reviewer who did not prepare it."),
            (_, Act::ReopenPeriod) => {
                fixed("Reopening a period needs the approval of one person who is not a maker.")
            }
            (_, Act::ChangePolicy { second_admin }) => {
                requirement.roles = [Role::Admin].into();
                requirement.exception = (!second_admin).then_some(Exception::SoleAdmin);
                Clause::new(
                    "second_admin",
                    "A policy change needs a second admin where there is one.",
                )
            }
        };
        Decision { verdict: Verdict::NeedsApproval(requirement), clause }
    }

    fn material(&self, place: &Place, sum: Sum) -> Option<Clause> {
        if let Some(account) = self.sensitive_accounts.iter().find(|a| names(&place.accounts, a)) {
            let text =
                format!("{account} is a sensitive account, so everything on it is material.");
            return Some(Clause::new("sensitive_accounts", text));
        }
        let general = ("materiality", &self.materiality);
        let (name, limit) = self.limit(place, sum, general, |entity| entity.materiality.as_ref());
        (sum.total().minor >= limit.minor).then(|| {
            Clause::new(name, format!("{} is at or above the materiality of {limit}.", said(sum)))
        })
    }

    fn over_write_off_limit(&self, place: &Place, sum: Sum) -> Option<Clause> {
        let general = ("write_off_limit", &self.write_off_limit);
        let (name, limit) = self.limit(place, sum, general, |it| it.write_off_limit.as_ref());
        (sum.total().minor > limit.minor).then(|| {
            Clause::new(name, format!("{} is above the write-off limit of {limit}.", said(sum)))
        })
    }

    /// The entity's own limit, or else the general one, with the path of the setting.
    fn limit(
        &self,
        place: &Place,
        sum: Sum,
        (setting, general): (&str, &Limit),
        own: fn(&Entity) -> Option<&Limit>,
    ) -> (String, Money) {
        let currency = sum.amount().currency;
        let named = self.entities.iter().filter(|(name, _)| names(&place.entity, name));
        let limits = named.filter_map(|(name, it)| Some((name, own(it)?.in_currency(currency))));
        match limits.min_by_key(|(_, limit)| limit.minor) {
            Some((name, limit)) => (format!("entities.{name}.{setting}"), limit),
            None => (setting.to_owned(), general.in_currency(currency)),
        }
    }
}

impl Clause {
    fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}

impl From<Clause> for wire::approval::Clause {
    fn from(Clause { name, text }: Clause) -> Self {
        Self { name, text }
    }
}

fn said(sum: Sum) -> String {
    let (amount, total, days) = (sum.amount(), sum.total(), Sum::DAYS);
    match amount == total {
        true => amount.to_string(),
        false => format!(
            "{amount} brings this maker's {days}-day total for the counterparty to {total}, which"
        ),
    }
}

pub(super) fn names(known_as: &[String], name: &str) -> bool {
    known_as.iter().any(|known| folded(known).eq(folded(name)))
}

/// A name as it is compared.
pub(super) fn folded(name: &str) -> impl Iterator<Item = char> {
    name.trim().chars().flat_map(char::to_lowercase)
}
