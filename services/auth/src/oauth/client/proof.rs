//! Client authentication at the token and revocation endpoints.

use axum::http::{HeaderMap, header::AUTHORIZATION};
use data_encoding::BASE64;
use domain::{Code, Event};
use platform::secrets::{same, sha256};
use url::form_urlencoded;

use super::{
    Client, Keys, Method,
    assertion::{self, Assertion},
};
use crate::oauth::{Outcome, Refusal, Server, parameters::Parameters};

enum Proof<'a> {
    None,
    Secret(String),
    Assertion(Assertion<'a>),
}

pub(in crate::oauth) async fn authenticate(
    server: &Server,
    headers: &HeaderMap,
    form: &Parameters,
) -> Outcome<Client> {
    let (id, proof) = presented(headers, form)?;
    let client = Client::find(server, &id, headers).await?;
    let checked = check(server, &client, proof, headers).await;
    if let (Err(refusal), Some(tenant)) = (&checked, client.tenant())
        && refusal.error.code == Code::InvalidToken
    {
        let refused = Event::auth("client.refused").fact("client_id", &client.id);
        let refused =
            refused.fact("source_ip", wire::source_ip(headers)).refused(Code::InvalidToken);
        server.auth.db.begin_as_system(tenant).await?.commit(refused).await?;
        return Err(Refusal { recorded: true, ..refusal.clone() });
    }
    checked.map(|()| client)
}

fn presented<'a>(headers: &HeaderMap, form: &'a Parameters) -> Outcome<(String, Proof<'a>)> {
    let (basic_id, basic_secret) = basic(headers)?.unzip();
    let basic_secret = basic_secret.filter(|secret| !secret.is_empty());
    let posted = form.optional("client_secret")?;
    let proof = match (basic_secret.as_deref().or(posted), form.optional("client_assertion")?) {
        (None, None) => Proof::None,
        (Some(secret), None) if posted.is_none_or(|posted| posted == secret) => {
            Proof::Secret(secret.to_owned())
        }
        (None, Some(text)) if form.required("client_assertion_type")? == assertion::TYPE => {
            Proof::Assertion(Assertion::read(text)?)
        }
        (None, Some(_)) => {
            return Err(Refusal::client(format!(
                "client_assertion_type must be {}",
                assertion::TYPE
            )));
        }
        _ => return Err(Refusal::request("Authenticate the client in one way only.")),
    };
    let id = match (basic_id.as_deref(), form.optional("client_id")?, &proof) {
        (Some(one), Some(other), _) if one != other => {
            return Err(Refusal::client("The Authorization header names another client_id."));
        }
        (Some(id), _, _) | (_, Some(id), _) => id,
        (_, _, Proof::Assertion(assertion)) => assertion.subject(),
        _ => return Err(Refusal::client("client_id is missing.")),
    };
    Ok((id.to_owned(), proof))
}

/// RFC 6749 has both halves form-encoded before they are joined.
fn basic(headers: &HeaderMap) -> Outcome<Option<(String, String)>> {
    let header = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let Some((_, encoded)) = header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("basic"))
    else {
        return Ok(None);
    };
    let malformed = || Refusal::client("The Basic credentials are not base64 of id:secret.");
    let decoded = BASE64.decode(encoded.trim().as_bytes()).map_err(|_| malformed())?;
    let decoded = String::from_utf8(decoded).map_err(|_| malformed())?;
    let (id, secret) = decoded.rsplit_once(':').ok_or_else(malformed)?;
    let decode =
        |half: &str| form_urlencoded::parse(half.as_bytes()).map(|(text, _)| text).collect();
    Ok(Some((decode(id), decode(secret))))
}

async fn check(
    server: &Server,
    client: &Client,
    proof: Proof<'_>,
    headers: &HeaderMap,
) -> Outcome<()> {
    let uses = |method| client.metadata.methods.contains(&method);
    match (proof, &client.secret_hash, &client.metadata.keys) {
        (Proof::None, _, _) if uses(Method::None) => Ok(()),
        (Proof::None, _, _) => Err(Refusal::client("This client must authenticate.")),
        (Proof::Secret(secret), Some(hash), _) if same(sha256(&secret), hash) => Ok(()),
        (Proof::Secret(_), _, _) => Err(Refusal::client("That is not this client's secret.")),
        (Proof::Assertion(assertion), _, Some(keys)) if uses(Method::PrivateKeyJwt) => {
            let keys = match keys {
                Keys::Jwks(keys) => keys.clone(),
                Keys::JwksUri(url) => server.published.keys(url, &assertion, headers).await?,
            };
            let now = server.auth.now();
            assertion.verify(&keys, &client.id, server.origin(), now)?;
            assertion.use_up(&mut *server.auth.db.without_tenant().await?, now).await
        }
        (Proof::Assertion(_), _, _) => {
            Err(Refusal::client("This client does not use private_key_jwt."))
        }
    }
}
