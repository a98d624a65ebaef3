//! Signing in through the person's browser: PKCE, with a loopback redirect.

use std::{collections::HashMap, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use axum::{Router, extract::Query, http::StatusCode, routing::get};
use data_encoding::BASE64URL_NOPAD;
use platform::secrets;
use serde::Deserialize;
use serde_json::json;
use tokio::{net::TcpListener, sync::mpsc};
use url::Url;

use super::server::{Grant, Server};

const PATIENCE: Duration = Duration::from_secs(300);

type Answer = HashMap<String, String>;

pub async fn sign_in(server: &Server) -> Result<Grant> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let redirect = format!("http://{}/callback", listener.local_addr()?);
    let client_id = register(server, &redirect).await?;
    let [state, verifier] = [(); 2].map(|()| BASE64URL_NOPAD.encode(&secrets::random::<32>()));
    let query = [
        ("response_type", "code"),
        ("client_id", &client_id),
        ("redirect_uri", &redirect),
        ("state", &state),
        ("code_challenge", &BASE64URL_NOPAD.encode(&secrets::sha256(&verifier))),
        ("code_challenge_method", "S256"),
    ];
    let page = Url::parse_with_params(&format!("{}/authorize", server.origin), query)?;
    eprintln!("Sign in to Counterfoil at {page}");
    // Where no browser opens, the person follows the address above.
    std::thread::spawn(move || webbrowser::open(page.as_str()));

    let answer = tokio::time::timeout(PATIENCE, browser_returns(listener, state)).await;
    let answer = answer.ok().flatten().context("nobody signed in within five minutes")?;
    let field = |name: &str| answer.get(name).map_or("", String::as_str);
    // Otherwise a server could send the person on to another, and be handed that one's code.
    ensure!(
        field("iss") == server.origin,
        "the answer came from {}, not {}; if that is your server, use it as COUNTERFOIL_URL",
        field("iss"),
        server.origin
    );
    if answer.contains_key("error") {
        bail!("the sign-in was refused ({})", field("error"));
    }
    let form = [
        ("grant_type", "authorization_code"),
        ("code", field("code")),
        ("redirect_uri", &redirect),
        ("code_verifier", &verifier),
    ];
    server.token(&client_id, &form).await
}

async fn register(server: &Server, redirect: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct Registered {
        client_id: String,
    }
    let client = json!({
        "client_name": "Counterfoil stdio bridge",
        "redirect_uris": [redirect],
        "grant_types": ["authorization_code", "refresh_token"],
        "token_endpoint_auth_method": "none",
    });
    Ok(server.ask::<Registered>(server.post("/register").json(&client)).await?.client_id)
}

/// Any program on this machine can reach the listener, so only the right `state` ends the wait.
async fn browser_returns(listener: TcpListener, state: String) -> Option<Answer> {
    let (sender, mut answers) = mpsc::channel(1);
    let callback = async move |Query(answer): Query<Answer>| {
        if !answer.get("state").is_some_and(|sent| secrets::same(sent, &state)) {
            return (StatusCode::BAD_REQUEST, "This is not the sign-in that is under way.");
        }
        let _ = sender.try_send(answer);
        (StatusCode::OK, "You can close this window and go back to your app.")
    };
    let (_listening, done) = tokio::sync::oneshot::channel::<()>();
    let pages = axum::serve(listener, Router::new().route("/callback", get(callback)));
    tokio::spawn(pages.with_graceful_shutdown(async { drop(done.await) }).into_future());
    answers.recv().await
}
