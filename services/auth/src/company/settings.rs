//! What an admin says about their provider, and the forms that it must have.

use domain::{Error, Result, Role};
use url::Url;
use uuid::Uuid;
use wire::auth::ProviderSettings;

use crate::grants::rule;

const MOST_CHARACTERS: usize = 256;
/// The Entra tenant that holds everyone's personal Microsoft accounts.
const PERSONAL_ACCOUNTS: &str = "9188040d-6c67-4c5b-b112-36a304b66dad";

#[derive(Clone, Debug, PartialEq, sqlx::FromRow)]
pub(super) struct Settings {
    pub issuer: String,
    pub client_id: String,
    pub groups_claim: Option<String>,
    pub hosted_domain: Option<String>,
    pub default_role: Option<Role>,
}

impl Settings {
    pub fn parse(given: &ProviderSettings) -> Result<Self> {
        let issuer = line("The issuer", &given.issuer)?;
        let hosted_domain = optional_line("The domain", &given.hosted_domain)?;
        let settings = Self {
            issuer: issuer.trim_end_matches("/.well-known/openid-configuration").to_owned(),
            client_id: line("The client ID", &given.client_id)?,
            groups_claim: optional_line("The groups claim", &given.groups_claim)?,
            hosted_domain: hosted_domain.map(|domain| domain.to_lowercase()),
            default_role: wire::parse_optional("default_role", &given.default_role)?,
        };
        settings.fault().map_or(Ok(settings), |fault| Err(Error::invalid(fault)))
    }

    /// In every Microsoft cloud, its issuer ends in `/{tenant ID}/v2.0`.
    pub fn is_entra(&self) -> bool {
        let tenant = self.issuer.strip_suffix("/v2.0").and_then(|rest| rest.rsplit('/').next());
        tenant.is_some_and(|tenant| Uuid::try_parse(tenant).is_ok())
    }

    fn fault(&self) -> Option<&'static str> {
        let url = Url::parse(&self.issuer).ok();
        let Some(url) = url.filter(|url| url.query().is_none() && url.fragment().is_none()) else {
            return Some("The issuer must be an https:// URL with no query.");
        };
        let tenant = url.path().split('/').nth(1).unwrap_or_default().to_lowercase();
        let shared = ["common", "organizations", "consumers", PERSONAL_ACCOUNTS];
        if shared.contains(&tenant.as_str()) {
            Some(
                "That issuer serves other organisations too. Use your own: \
                 https://login.microsoftonline.com/{tenant ID}/v2.0",
            )
        } else if url.host_str() == Some("accounts.google.com") && self.hosted_domain.is_none() {
            Some("Google signs in anyone with an account, so give your Workspace domain.")
        } else if self.default_role.is_some_and(rule::approves) {
            Some("The default role cannot be one that approves. Map a group to that role.")
        } else {
            None
        }
    }
}

impl From<Settings> for ProviderSettings {
    fn from(settings: Settings) -> Self {
        Self {
            issuer: settings.issuer,
            client_id: settings.client_id,
            client_secret: None,
            groups_claim: settings.groups_claim,
            hosted_domain: settings.hosted_domain,
            default_role: settings.default_role.map(|role| role.to_string()),
        }
    }
}

pub(super) fn line(what: &str, text: &str) -> Result<String> {
    let text = text.trim();
    match (1..=MOST_CHARACTERS).contains(&text.chars().count()) && !text.contains(char::is_control)
    {
        true => Ok(text.to_owned()),
        false => Err(Error::invalid(format!(
            "{what} has 1 to {MOST_CHARACTERS} characters, on one line."
        ))),
    }
}

pub(super) fn optional_line(what: &str, text: &Option<String>) -> Result<Option<String>> {
    text.as_deref().filter(|text| !text.trim().is_empty()).map(|text| line(what, text)).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(issuer: &str, domain: &str) -> Result<Settings> {
        Settings::parse(&ProviderSettings {
            issuer: issuer.to_owned(),
            client_id: "client".to_owned(),
            hosted_domain: Some(domain.to_owned()),
            ..Default::default()
        })
    }

    #[test]
    fn entra_needs_the_issuer_of_one_organisation() {
        let entra =
            |tenant: &str| parse(&format!("https://login.microsoftonline.com/{tenant}/v2.0"), "");
        for shared in ["common", "Organizations", "consumers", PERSONAL_ACCOUNTS] {
            assert!(entra(shared).unwrap_err().message.contains("{tenant ID}"), "{shared}");
        }
        assert!(entra("11111111-2222-3333-4444-555555555555").unwrap().is_entra());
        assert!(!parse("https://acme.example/oauth2/default", "").unwrap().is_entra());
    }

    #[test]
    fn google_needs_a_domain() {
        assert!(parse("https://accounts.google.com", " ").is_err());
        let google = parse("https://accounts.google.com", "Acme.example").unwrap();
        assert_eq!(google.hosted_domain.as_deref(), Some("acme.example"));
    }
}
