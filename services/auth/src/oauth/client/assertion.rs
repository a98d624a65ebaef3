//! `private_key_jwt`: a client proves who it is with a signed assertion (RFC 7523).

use chrono::TimeDelta;
use domain::Timestamp;
use jsonwebtoken::{
    Algorithm::{self, *},
    DecodingKey, Validation, dangerous,
    jwk::{Jwk, JwkSet},
};
use platform::secrets::sha256;
use serde::Deserialize;
use sqlx::PgConnection;

use crate::oauth::{Outcome, Refusal};

pub const TYPE: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
pub const ALGORITHMS: [Algorithm; 9] =
    [RS256, RS384, RS512, PS256, PS384, PS512, ES256, ES384, EdDSA];
const CLOCK_SKEW_SECONDS: f64 = 30.0;
const MAX_LIFE: TimeDelta = TimeDelta::hours(1);

/// As it was sent. Nothing in it is believed before [`Assertion::verify`].
pub struct Assertion<'a> {
    text: &'a str,
    algorithm: Algorithm,
    key_id: Option<String>,
    claims: Claims,
}

#[derive(Deserialize)]
struct Claims {
    iss: String,
    sub: String,
    aud: Audience,
    exp: f64,
    nbf: Option<f64>,
    jti: String,
}

/// Just one, since an assertion meant for several servers could be replayed by any of them.
#[derive(Deserialize)]
#[serde(untagged)]
enum Audience {
    Bare(String),
    Listed([String; 1]),
}

impl<'a> Assertion<'a> {
    pub fn read(text: &'a str) -> Outcome<Self> {
        let token = dangerous::insecure_decode::<Claims>(text).map_err(|_| {
            Refusal::client(
                "The assertion must be a signed JWT with iss, sub, one aud, exp and jti.",
            )
        })?;
        let (algorithm, key_id) = (token.header.alg, token.header.kid);
        Ok(Self { text, algorithm, key_id, claims: token.claims })
    }

    pub fn subject(&self) -> &str {
        &self.claims.sub
    }

    /// The keys that it may have been signed with.
    pub fn candidates<'k>(&self, keys: &'k JwkSet) -> impl Iterator<Item = &'k Jwk> {
        keys.keys.iter().filter(|key| match (&self.key_id, &key.common.key_id) {
            (Some(wanted), Some(id)) => wanted == id,
            _ => true,
        })
    }

    pub fn verify(&self, keys: &JwkSet, client: &str, issuer: &str, now: Timestamp) -> Outcome<()> {
        let Claims { iss, sub, aud, exp, nbf, .. } = &self.claims;
        let (Audience::Bare(audience) | Audience::Listed([audience])) = aud;
        let [now, latest] = [now, now + MAX_LIFE].map(|at| at.timestamp() as f64);
        let fault = if !ALGORITHMS.contains(&self.algorithm) {
            "algorithm is not supported"
        } else if !self.candidates(keys).any(|key| self.is_signed_by(key)) {
            "signature matches none of the client's keys"
        } else if iss != client || sub != client {
            "iss and sub must both be the client id"
        } else if !matches!(audience.strip_prefix(issuer), Some("" | "/" | "/token")) {
            "aud must be this server's issuer or its token endpoint"
        } else if *exp < now - CLOCK_SKEW_SECONDS {
            "exp has passed"
        } else if *exp > latest + CLOCK_SKEW_SECONDS {
            "exp must be within an hour"
        } else if nbf.is_some_and(|start| start > now + CLOCK_SKEW_SECONDS) {
            "nbf is in the future"
        } else {
            return Ok(());
        };
        Err(Refusal::client(format!("The assertion's {fault}.")))
    }

    /// Notes it in Postgres, so that no replica accepts it again.
    pub async fn use_up(&self, db: &mut PgConnection, now: Timestamp) -> Outcome<()> {
        let insert = "insert into used_assertions values ($1, $2) on conflict do nothing";
        let name = sha256(format!("{} {}", self.claims.sub, self.claims.jti));
        let noted = sqlx::query(insert).bind(name).bind(now + MAX_LIFE).execute(db).await?;
        match noted.rows_affected() {
            1 => Ok(()),
            _ => Err(Refusal::client("The assertion's jti has been used before.")),
        }
    }

    fn is_signed_by(&self, key: &Jwk) -> bool {
        // The library would read the ambient clock, so it checks only the signature.
        let signature_only = Validation {
            validate_exp: false,
            validate_aud: false,
            ..Validation::new(self.algorithm)
        };
        DecodingKey::from_jwk(key)
            .and_then(|key| jsonwebtoken::decode::<Claims>(self.text, &key, &signature_only))
            .is_ok()
    }
}
