//! What the authorization endpoint checks before it asks anyone.

use super::app::{App, REDIRECT, STATE, VERIFIER, boxes, returned};
use crate::harness::{Browser, Stack};

#[tokio::test]
async fn a_redirect_that_is_not_an_exact_match_or_an_unknown_client_never_redirects() {
    let acme = Stack::shared().await.tenant().await;
    let app = App::register(&acme.stack.url).await;

    for change in [
        ("client_id", "app_unknown"),
        ("client_id", ""),
        ("redirect_uri", "https://other.example/callback"),
        ("redirect_uri", "https://app.example:8443/callback"),
        ("redirect_uri", "https://app.example/callback/"),
        ("redirect_uri", "https://app.example/callback?next=1"),
        ("redirect_uri", "https://APP.example/callback"),
        ("state", &"x".repeat(7000)),
    ] {
        let page = app.ask(&acme.admin.browser, &[change, ("response_type", "token")]).await;
        assert_eq!((page.status, page.location.as_str()), (400, ""), "{change:?}");
        assert!(page.html.contains("<h1>"));
    }
}

#[tokio::test]
async fn claude_code_registers_a_loopback_redirect_with_no_port_and_then_sends_one() {
    let acme = Stack::shared().await.tenant().await;
    for host in ["localhost", "127.0.0.1"] {
        let registered =
            App::returning_to(&acme.stack.url, &format!("http://{host}/callback")).await;
        let app = App { redirect: format!("http://{host}:51234/callback"), ..registered };

        assert_eq!(app.connect(&acme.admin.browser, &[]).await.status, 200);
        let elsewhere = format!("http://{host}:51234/other");
        assert_eq!(app.ask(&acme.admin.browser, &[("redirect_uri", &elsewhere)]).await.status, 400);
    }
}

#[tokio::test]
async fn missing_or_plain_pkce_is_refused() {
    let acme = Stack::shared().await.tenant().await;
    let app = App::register(&acme.stack.url).await;

    for changes in [
        &[("code_challenge", "")][..],
        &[("code_challenge", "short")],
        &[("code_challenge_method", "")],
        &[("code_challenge_method", "plain"), ("code_challenge", VERIFIER)],
    ] {
        let page = app.ask(&acme.admin.browser, changes).await;
        assert_eq!(returned(&page)["error"], "invalid_request", "{changes:?}");
    }
}

#[tokio::test]
async fn every_redirect_is_a_303_with_iss_and_state() {
    let acme = Stack::shared().await.tenant().await;
    let (app, browser) = (App::register(&acme.stack.url).await, &acme.admin.browser);

    for (page, error) in [
        (app.answer(browser, &[("decision", "allow"), ("scope", "finance:ar:read")]).await, None),
        (app.answer(browser, &[("decision", "deny")]).await, Some("access_denied")),
        (app.ask(browser, &[("response_type", "token")]).await, Some("unsupported_response_type")),
        (
            browser.get(&(app.authorize_path(&[]) + "&scope=a&scope=b")).await,
            Some("invalid_request"),
        ),
    ] {
        let query = returned(&page);
        assert!(page.location.starts_with(&format!("{REDIRECT}?")));
        assert_eq!(
            (query["iss"].as_str(), query["state"].as_str()),
            (acme.stack.url.as_str(), STATE)
        );
        assert_eq!(query.get("error").map(String::as_str), error);
        assert_eq!(query.contains_key("code"), error.is_none());
    }
}

#[tokio::test]
async fn a_foreign_resource_gets_invalid_target_at_both_endpoints() {
    let acme = Stack::shared().await.tenant().await;
    let app = App::register(&acme.stack.url).await;
    let code = app.code(&acme.admin.browser, &[]).await;

    for resource in ["https://other.example/mcp", &format!("{}/api/v1", acme.stack.url)] {
        let foreign = [("resource", resource)];
        assert_eq!(
            returned(&app.ask(&acme.admin.browser, &foreign).await)["error"],
            "invalid_target"
        );
        assert_eq!(app.redeem(&code, &foreign).await.refusal(), (400, "invalid_target"));
    }
}

#[tokio::test]
async fn claude_ai_may_add_a_slash_to_the_resource() {
    let acme = Stack::shared().await.tenant().await;
    let app = App::register(&acme.stack.url).await;
    let resource = format!("{}/mcp/", acme.stack.url);
    let slashed = [("resource", resource.as_str())];

    let code = app.code(&acme.admin.browser, &slashed).await;

    assert_eq!(app.redeem(&code, &slashed).await.status, 200);
}

#[tokio::test]
async fn scopes_that_an_app_cannot_hold_do_not_sink_a_request() {
    let acme = Stack::shared().await.tenant().await;
    let app = App::register(&acme.stack.url).await;
    let asked = [("scope", "openid offline_access console:approve finance:market:read")];

    let tokens = app.connect(&acme.admin.browser, &asked).await;

    assert_eq!(tokens.text("scope"), "finance:market:read");
    assert_eq!(app.refresh(&tokens, &asked).await.text("scope"), "finance:market:read");
    let only_unknown = app.ask(&acme.admin.browser, &[("scope", "openid")]).await;
    assert!(boxes(&only_unknown, true).contains(&"finance:recon:read"));
}

#[tokio::test]
async fn someone_who_is_not_signed_in_is_sent_to_sign_in_and_gets_no_code() {
    let url = &Stack::shared().await.url;
    let (app, nobody) = (App::register(url).await, Browser::new(url, "cf_session_unknown"));

    let allow = [("decision", "allow"), ("scope", "finance:ar:read")];
    for page in [app.ask(&nobody, &[]).await, app.answer(&nobody, &allow).await] {
        assert!(page.location.starts_with("/sign-in?next=%2Fauthorize%3F"), "{page:?}");
    }
}
