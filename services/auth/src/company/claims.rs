//! What a provider says of a person, and the ways in which providers differ.

use domain::Result;
use serde_json::{Map, Value};

use super::{refusal::Refusal, settings::Settings};
use crate::members::names;

/// OpenID Connect's own limit.
const MOST_SUBJECT_BYTES: usize = 255;

/// Those of a verified ID token.
pub(super) struct Claims(pub Map<String, Value>);

pub(super) struct Assertion {
    pub subject: String,
    /// A label for a new member, and never a way to find one.
    pub email: Option<String>,
    pub name: Option<String>,
    pub groups: Groups,
}

#[derive(Debug, PartialEq)]
pub(super) enum Groups {
    Listed(Vec<String>),
    /// Entra leaves the claim out for a person in more than 200.
    TooMany,
    FromScim,
}

impl Claims {
    /// Some providers keep claims for the UserInfo endpoint. Entra's has nothing more to give.
    pub fn are_thin(&self, settings: &Settings) -> bool {
        let lacks = |claim: &str| !self.0.contains_key(claim);
        !settings.is_entra()
            && (lacks("email") || settings.groups_claim.as_deref().is_some_and(lacks))
    }

    pub fn check_domain(&self, settings: &Settings) -> Result<()> {
        match &settings.hosted_domain {
            Some(domain) if self.text("hd") != Some(domain) => Err(Refusal::Domain.into()),
            _ => Ok(()),
        }
    }

    pub fn assertion(&self, settings: &Settings) -> Result<Assertion> {
        // Entra's `sub` differs for each application. `oid` is as lasting, and SCIM can send it.
        let subject = self.text(if settings.is_entra() { "oid" } else { "sub" });
        let subject = subject.filter(|subject| (1..=MOST_SUBJECT_BYTES).contains(&subject.len()));
        let unverified = self.0.get("email_verified") == Some(&Value::Bool(false));
        let user_name = self.text("preferred_username").filter(|_| settings.is_entra());
        let email = self.text("email").filter(|_| !unverified).or(user_name);
        Ok(Assertion {
            subject: subject.ok_or(Refusal::Reply)?.to_owned(),
            email: email.and_then(|email| names::email(email).ok()),
            name: self.text("name").and_then(|name| names::name(name).ok()).map(str::to_owned),
            groups: settings
                .groups_claim
                .as_deref()
                .map_or(Groups::FromScim, |claim| self.groups(claim)),
        })
    }

    fn groups(&self, claim: &str) -> Groups {
        let elsewhere = self.0.get("_claim_names").and_then(|names| names.get(claim)).is_some()
            || claim == "groups" && self.0.contains_key("hasgroups");
        let listed = match self.0.get(claim) {
            Some(Value::Array(groups)) => groups.as_slice(),
            Some(group) => std::slice::from_ref(group),
            None if elsewhere => return Groups::TooMany,
            None => &[],
        };
        Groups::Listed(listed.iter().filter_map(Value::as_str).map(str::to_owned).collect())
    }

    fn text(&self, claim: &str) -> Option<&str> {
        self.0.get(claim)?.as_str()
    }
}
