//! Reads an authorization request, and sends its answer back to the client.

use axum::{
    Extension,
    http::HeaderMap,
    response::{IntoResponse, Response},
};
use data_encoding::BASE64URL_NOPAD;
use domain::{Code, Error, Scopes};

use super::{Outcome, Refusal, Server, client::Client, parameters::Parameters, redirect::Redirect};
use crate::unrecorded::Unrecorded;

/// With room to encode it again, on the way through sign-in.
const MAX_QUERY_BYTES: usize = 6 << 10;

/// A request that a person may be asked about.
pub struct Authorization {
    pub client: Client,
    pub back: Back,
    pub code_challenge: String,
    /// Read-only, if the client named no scope that we know.
    pub scopes: Scopes,
    /// This request, as a local address.
    pub address: String,
}

/// The way back to the client, by a redirect that it registered.
pub struct Back {
    pub redirect: Redirect,
    state: Option<String>,
    issuer: String,
}

impl Authorization {
    /// A refusal is a page until the redirect is known to be the client's, and a redirect after.
    pub async fn read(server: &Server, headers: &HeaderMap, query: &str) -> Result<Self, Response> {
        let parameters = Parameters::parse(query.as_bytes());
        let identified = match query.len() {
            ..=MAX_QUERY_BYTES => identify(server, headers, &parameters).await,
            _ => Err(Refusal::request("The app's request is longer than 6 KiB.")),
        };
        let (client, redirect) = identified.map_err(|refusal| error_page(&refusal))?;
        let state = parameters.all("state").next().map(str::to_owned);
        let back = Back { redirect, state, issuer: server.origin().to_owned() };
        let (code_challenge, scopes) =
            terms(server, &parameters).map_err(|refusal| back.refuse(&refusal))?;
        Ok(Self { client, back, code_challenge, scopes, address: format!("/authorize?{query}") })
    }
}

async fn identify(
    server: &Server,
    headers: &HeaderMap,
    parameters: &Parameters,
) -> Outcome<(Client, Redirect)> {
    server.requests.check(headers)?;
    let client = Client::find(server, parameters.required("client_id")?, headers).await?;
    let registered = &client.metadata.redirect_uris;
    let asked = match registered.as_slice() {
        [only] => parameters.optional("redirect_uri")?.unwrap_or(only),
        _ => parameters.required("redirect_uri")?,
    };
    let redirect = Redirect::parse(asked)
        .filter(|redirect| registered.iter().any(|uri| redirect.matches(uri)))
        .ok_or_else(|| Refusal::request("The redirect_uri is not one that this app registered."))?;
    Ok((client, redirect))
}

fn terms(server: &Server, parameters: &Parameters) -> Outcome<(String, Scopes)> {
    parameters.optional("state")?;
    if parameters.required("response_type")? != "code" {
        return Err(Refusal::new("unsupported_response_type", "response_type must be code."));
    }
    let challenge = parameters.required("code_challenge")?;
    if parameters.optional("code_challenge_method")? != Some("S256") {
        return Err(Refusal::request("code_challenge_method must be S256."));
    }
    if !BASE64URL_NOPAD.decode(challenge.as_bytes()).is_ok_and(|hash| hash.len() == 32) {
        return Err(Refusal::request(
            "code_challenge must be a SHA-256 hash in unpadded base64url.",
        ));
    }
    parameters.check_resource(server.origin())?;
    Ok((challenge.to_owned(), parameters.scopes()?.unwrap_or(Scopes::READ_ONLY)))
}

fn error_page(refusal: &Refusal) -> Response {
    let error = refusal.logged();
    let page = match error.code {
        // An unknown client is no reason for the person to sign in again.
        Code::InvalidToken => ui::error_page(&Error::new(Code::InvalidRequest, &error.message)),
        _ => ui::error_page(error),
    };
    (Extension(Unrecorded(error.code)), page).into_response()
}

impl Back {
    pub fn grant(&self, code: &str) -> Response {
        self.send(&[("code", code)])
    }

    pub fn refuse(&self, refusal: &Refusal) -> Response {
        self.send(&[("error", refusal.name), ("error_description", &refusal.description())])
    }

    fn send(&self, answer: &[(&str, &str)]) -> Response {
        let state = self.state.as_deref().map(|state| ("state", state));
        let pairs = answer.iter().copied().chain(state).chain([("iss", self.issuer.as_str())]);
        axum::response::Redirect::to(self.redirect.with(pairs).as_str()).into_response()
    }
}
