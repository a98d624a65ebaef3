use reqwest::Method;
use serde_json::json;

use super::app::Answer;
use crate::harness::{Stack, http};

async fn get(url: String) -> Answer {
    Answer::of(http().get(url)).await
}

#[tokio::test]
async fn the_challenge_leads_to_resource_metadata_that_is_also_served_at_the_root() {
    let url = &Stack::shared().await.url;
    let ping = json!({"jsonrpc": "2.0", "id": 1, "method": "ping"});
    let refused = Answer::of(http().post(format!("{url}/mcp")).json(&ping)).await;
    let challenge = refused.headers["www-authenticate"].to_str().unwrap();
    let address =
        challenge.split("resource_metadata=\"").nth(1).unwrap().split('"').next().unwrap();

    let (suffixed, root) = (
        get(address.to_owned()).await,
        get(format!("{url}/.well-known/oauth-protected-resource")).await,
    );

    assert_eq!(address, format!("{url}/.well-known/oauth-protected-resource/mcp"));
    assert_eq!((suffixed.status, &suffixed.json), (200, &root.json));
    assert!(root.json["scopes_supported"].as_array().unwrap().contains(&json!("finance:ar:read")));
    assert!(!format!("{challenge} {}", root.json).contains("offline_access"));
}

#[tokio::test]
async fn the_resource_is_the_endpoint_and_its_server_is_the_issuer_byte_for_byte() {
    let url = &Stack::shared().await.url;
    let resource = get(format!("{url}/.well-known/oauth-protected-resource")).await;
    let server = get(format!("{url}/.well-known/oauth-authorization-server")).await;

    assert_eq!(resource.text("resource"), format!("{url}/mcp"));
    assert_eq!(resource.json["authorization_servers"], json!([server.text("issuer")]));
    assert_eq!(server.text("issuer"), url);
}

#[tokio::test]
async fn server_metadata_lists_s256_alone_metadata_documents_and_iss() {
    let url = &Stack::shared().await.url;
    let server = get(format!("{url}/.well-known/oauth-authorization-server")).await;

    assert_eq!(server.json["code_challenge_methods_supported"], json!(["S256"]));
    assert_eq!(server.json["client_id_metadata_document_supported"], true);
    assert_eq!(server.json["authorization_response_iss_parameter_supported"], true);
    for (endpoint, path) in
        [("authorization", "authorize"), ("token", "token"), ("registration", "register")]
    {
        assert_eq!(server.text(&format!("{endpoint}_endpoint")), format!("{url}/{path}"));
    }
}

#[tokio::test]
async fn a_client_in_a_browser_may_call_every_endpoint_but_the_consent_page() {
    let url = &Stack::shared().await.url;
    let from_a_page = async |method, path: &str| {
        let request = http().request(method, format!("{url}{path}"));
        Answer::of(request.header("origin", "https://app.example")).await
    };
    for path in ["/.well-known/oauth-authorization-server", "/register", "/token", "/revoke"] {
        let preflight = from_a_page(Method::OPTIONS, path).await;
        assert_eq!(preflight.status, 204, "{path}");
        assert_eq!(preflight.headers["access-control-allow-origin"], "*");
        assert!(!preflight.headers.contains_key("access-control-allow-credentials"));
    }
    let refusal = from_a_page(Method::POST, "/token").await;
    assert_eq!(refusal.headers["access-control-allow-origin"], "*");
    let consent = from_a_page(Method::GET, "/authorize").await;
    assert!(!consent.headers.contains_key("access-control-allow-origin"));
}

#[tokio::test]
async fn an_address_that_a_client_only_guesses_at_is_a_404() {
    let url = &Stack::shared().await.url;

    let guessed = get(format!("{url}/.well-known/openid-configuration")).await;

    assert_eq!(guessed.refusal(), (404, "not_found"));
    assert_eq!(guessed.headers["access-control-allow-origin"], "*");
    assert_eq!(get(format!("{url}/oauth/authorize")).await.status, 404);
}
