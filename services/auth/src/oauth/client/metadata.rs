//! What a client says of itself, whether it registers (RFC 7591) or publishes a document.

use jsonwebtoken::{
    AlgorithmFamily, DecodingKey,
    jwk::{Jwk, JwkSet},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::oauth::{
    Outcome, Refusal,
    redirect::{self, Redirect},
};

pub const MAX_REDIRECTS: usize = 20;
const MAX_KEYS: usize = 10;
const MAX_NAME_CHARS: usize = 80;

domain::text_enum! {
    /// How a client proves who it is at the token endpoint.
    pub enum Method {
        None = "none",
        SecretBasic = "client_secret_basic",
        SecretPost = "client_secret_post",
        PrivateKeyJwt = "private_key_jwt",
    }
}

impl Method {
    pub fn uses_secret(self) -> bool {
        matches!(self, Self::SecretBasic | Self::SecretPost)
    }
}

/// The fields that we use. Any others are ignored.
#[derive(Deserialize)]
pub struct Declared {
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    pub client_name: Option<String>,
    pub redirect_uris: Option<Vec<String>>,
    pub token_endpoint_auth_method: Option<String>,
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
    pub jwks: Option<Value>,
    pub jwks_uri: Option<String>,
}

/// A declaration that has been checked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metadata {
    pub name: String,
    pub redirect_uris: Vec<String>,
    /// Any one of these will do. With none, nobody can act as this client.
    pub methods: Vec<Method>,
    pub keys: Option<Keys>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Keys {
    Jwks(JwkSet),
    JwksUri(Url),
}

impl Declared {
    pub fn parse(json: &[u8]) -> Outcome<Self> {
        serde_json::from_slice(json).map_err(|error| {
            let (line, column) = (error.line(), error.column());
            let fault =
                if error.is_data() { "has a value of the wrong type" } else { "is not JSON" };
            Refusal::metadata(format!(
                "The client's metadata {fault} (line {line}, column {column})."
            ))
        })
    }

    pub fn method_names(&self) -> impl Iterator<Item = &String> {
        let choices = self.token_endpoint_auth_methods_supported.iter().flatten();
        self.token_endpoint_auth_method.iter().chain(choices)
    }

    /// `unstated` is the method of a client that names none.
    pub fn check(&self, unstated: Method) -> Outcome<Metadata> {
        let keys = self.keys()?;
        let mut methods: Vec<Method> = match self.method_names().next() {
            Some(_) => self.method_names().filter_map(|name| name.parse().ok()).collect(),
            None => vec![unstated],
        };
        methods.retain(|method| *method != Method::PrivateKeyJwt || keys.is_some());
        if methods.is_empty() {
            return Err(Refusal::metadata(
                "token_endpoint_auth_method must be none, client_secret_basic, \
                 client_secret_post, or private_key_jwt with jwks or jwks_uri.",
            ));
        }
        Ok(Metadata { name: self.name(), redirect_uris: self.redirects()?, methods, keys })
    }

    /// One line with nothing invisible in it, since a person decides by it.
    fn name(&self) -> String {
        let stated = self.client_name.as_deref().unwrap_or_default();
        let words = stated.split_whitespace().collect::<Vec<_>>().join(" ");
        let name: String = words.chars().filter(|c| is_visible(*c)).take(MAX_NAME_CHARS).collect();
        if name.trim().is_empty() { "An unnamed app".to_owned() } else { name }
    }

    /// Clients list every URI that any of their versions uses, so an unusable one is dropped.
    fn redirects(&self) -> Outcome<Vec<String>> {
        let listed = self.redirect_uris.iter().flatten();
        let usable: Vec<_> = listed.filter(|uri| Redirect::parse(uri).is_some()).cloned().collect();
        let fault = match usable.len() {
            0 => format!("redirect_uris holds no usable URI. {}", redirect::RULE),
            1..=MAX_REDIRECTS => return Ok(usable),
            _ => format!("redirect_uris may hold {MAX_REDIRECTS} URIs at most."),
        };
        Err(Refusal::new("invalid_redirect_uri", fault))
    }

    fn keys(&self) -> Outcome<Option<Keys>> {
        match (&self.jwks, &self.jwks_uri) {
            (None, None) => Ok(None),
            (Some(jwks), None) => Ok(Some(Keys::Jwks(public_keys(jwks)?))),
            (None, Some(uri)) => match Url::parse(uri) {
                Ok(url) if url.scheme() == "https" => Ok(Some(Keys::JwksUri(url))),
                _ => Err(Refusal::metadata("jwks_uri must be an https URL.")),
            },
            (Some(_), Some(_)) => Err(Refusal::metadata("Give jwks or jwks_uri, not both.")),
        }
    }
}

/// The keys of a JSON Web Key Set that can check a signature.
pub fn public_keys(jwks: &Value) -> Outcome<JwkSet> {
    let listed = jwks["keys"].as_array().map(Vec::as_slice).unwrap_or_default();
    if listed.iter().any(|key| key.get("d").is_some()) {
        return Err(Refusal::metadata("The key set holds a private key. Give only public keys."));
    }
    let keys: Vec<_> =
        listed.iter().filter_map(|key| Jwk::deserialize(key).ok()).filter(is_public).collect();
    match keys.len() {
        1..=MAX_KEYS => Ok(JwkSet { keys }),
        _ => Err(Refusal::metadata(format!(
            "The key set must list 1 to {MAX_KEYS} RSA, elliptic-curve or Ed25519 keys under keys."
        ))),
    }
}

fn is_public(key: &Jwk) -> bool {
    DecodingKey::from_jwk(key).is_ok_and(|key| match key.family() {
        AlgorithmFamily::Hmac => false,
        // The library panics on a shorter one.
        AlgorithmFamily::Ed => key.try_get_as_bytes().is_ok_and(|bytes| bytes.len() == 32),
        _ => true,
    })
}

fn is_visible(c: char) -> bool {
    !c.is_control()
        && !matches!(c, '\u{61C}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}'
            | '\u{2060}'..='\u{2069}' | '\u{FEFF}' | '\u{E0000}'..='\u{E007F}')
}
