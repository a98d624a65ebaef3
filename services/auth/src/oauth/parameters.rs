use axum::{
    body::Bytes,
    extract::{FromRequest, Request},
    http::header::CONTENT_TYPE,
};
use domain::{Code, Error, Scope, Scopes};
use url::{Url, form_urlencoded};

use super::{Outcome, Refusal};

/// A query or a form, read by OAuth's rules: an empty value is no value, and none may repeat.
pub struct Parameters(Vec<(String, String)>);

impl Parameters {
    pub fn parse(encoded: &[u8]) -> Self {
        let pairs = form_urlencoded::parse(encoded).filter(|(_, value)| !value.is_empty());
        Self(pairs.map(|(name, value)| (name.into_owned(), value.into_owned())).collect())
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn optional(&self, name: &'static str) -> Outcome<Option<&str>> {
        let mut values = self.all(name);
        match (values.next(), values.next()) {
            (value, None) => Ok(value),
            _ => Err(Refusal::request(format!("{name} was sent more than once."))),
        }
    }

    pub fn required(&self, name: &'static str) -> Outcome<&str> {
        self.optional(name)?.ok_or_else(|| Refusal::request(format!("{name} is missing.")))
    }

    /// The scopes asked for that an app can hold, if any. Clients add others, such as `openid`
    /// and `offline_access`, whatever the server advertises, so those are passed over.
    pub fn scopes(&self) -> Outcome<Option<Scopes>> {
        let names = self.optional("scope")?.unwrap_or_default().split_ascii_whitespace();
        let known: Scopes = names.filter_map(|name| name.parse::<Scope>().ok()).collect();
        Ok(Some(known.intersect(Scopes::DELEGABLE)).filter(|scopes| !scopes.is_empty()))
    }

    /// Tokens are issued for the MCP endpoint alone, which some clients name by its origin.
    pub fn check_resource(&self, origin: &str) -> Outcome<()> {
        let is_ours = |resource: &str| {
            Url::parse(resource).is_ok_and(|url| {
                matches!(url.as_str().trim_end_matches('/').strip_prefix(origin), Some("/mcp" | ""))
            })
        };
        match self.all("resource").all(is_ours) {
            true => Ok(()),
            false => Err(Refusal::new("invalid_target", format!("resource must be {origin}/mcp"))),
        }
    }
}

impl<S: Sync + Send> FromRequest<S> for Parameters {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Outcome<Self> {
        const FORM: &str = "application/x-www-form-urlencoded";
        let kind = request.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        if !kind.is_some_and(|kind| kind.to_ascii_lowercase().starts_with(FORM)) {
            return Err(Refusal::request(format!("Send the parameters as {FORM}.")));
        }
        Ok(Self::parse(&body(request).await?))
    }
}

pub async fn body(request: Request) -> Outcome<Bytes> {
    const LIMIT_KIB: usize = 32;
    axum::body::to_bytes(request.into_body(), LIMIT_KIB << 10).await.map_err(|_| {
        Error::new(Code::TooLarge, format!("The body may be {LIMIT_KIB} KiB at most.")).into()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_endpoint_is_a_resource() {
        let accepts = |resource: &str| {
            let query = serde_urlencoded::to_string([("resource", resource)]).unwrap();
            Parameters::parse(query.as_bytes()).check_resource("https://a.example").is_ok()
        };
        for ours in ["https://a.example/mcp/", "HTTPS://A.example:443/mcp", "https://a.example/"] {
            assert!(accepts(ours), "{ours}");
        }
        for suffix in [".other.example/mcp", ":8443/mcp", "/api/v1", "/mcp#x", "/mcp?x", "/mcpx"] {
            assert!(!accepts(&format!("https://a.example{suffix}")), "{suffix}");
        }
    }
}
