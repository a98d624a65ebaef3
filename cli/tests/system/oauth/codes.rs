use domain::EventKind;
use serde_json::json;

use super::{
    app::{Answer, App, CHALLENGE},
    backdate, is_let_in, recorded,
};
use crate::harness::{Agent, Stack, eventually, http};

#[tokio::test]
async fn a_code_is_bound_to_its_client_redirect_and_verifier() {
    let acme = Stack::shared().await.tenant().await;
    let (app, other) = (App::register(&acme.stack.url).await, App::register(&acme.stack.url).await);
    let code = app.code(&acme.admin.browser, &[]).await;

    for change in [
        ("client_id", other.id.as_str()),
        ("redirect_uri", "https://app.example/other"),
        ("code_verifier", CHALLENGE),
        ("code", "cf_code_unknown"),
    ] {
        assert_eq!(
            app.redeem(&code, &[change]).await.refusal(),
            (400, "invalid_grant"),
            "{change:?}"
        );
    }
    assert_eq!(
        app.redeem(&code, &[("code_verifier", "")]).await.refusal(),
        (400, "invalid_request")
    );
    assert_eq!(app.redeem(&code, &[]).await.status, 200);
}

#[tokio::test]
async fn a_code_lasts_ten_minutes() {
    let acme = Stack::shared().await.tenant().await;
    let (app, browser) = (App::register(&acme.stack.url).await, &acme.admin.browser);
    let (early, late) = (app.code(browser, &[]).await, app.code(browser, &[]).await);
    let five_minutes = "update auth.consents set code_expires_at = code_expires_at - interval '5 min' where tenant_id = $1";

    backdate(&acme, five_minutes).await;
    assert_eq!(app.redeem(&early, &[]).await.status, 200);

    backdate(&acme, five_minutes).await;
    assert_eq!(app.redeem(&late, &[]).await.text("error_description"), "The code has expired.");
}

#[tokio::test]
async fn a_replayed_code_revokes_what_it_issued() {
    let acme = Stack::shared().await.tenant().await;
    let app = App::register(&acme.stack.url).await;
    let code = app.code(&acme.admin.browser, &[]).await;
    let tokens = app.redeem(&code, &[]).await;

    app.redeem(&code, &[("code_verifier", CHALLENGE)]).await;
    assert!(is_let_in(&app.agent(&tokens)).await, "the code alone ends nothing");

    assert_eq!(app.redeem(&code, &[]).await.refusal(), (400, "invalid_grant"));
    assert!(!is_let_in(&app.agent(&tokens)).await);
    assert_eq!(app.refresh(&tokens, &[]).await.refusal(), (400, "invalid_grant"));
    assert_eq!(recorded(&acme, "authorization_code_reuse", 1).await[0].kind, EventKind::Alert);
}

#[tokio::test]
async fn of_ten_concurrent_redemptions_one_succeeds() {
    let acme = Stack::shared().await.tenant().await;
    let app = App::register(&acme.stack.url).await;
    let code = app.code(&acme.admin.browser, &[]).await;

    let answers = futures::future::join_all((0..10).map(|_| app.redeem(&code, &[]))).await;

    let mut statuses: Vec<_> = answers.iter().map(|answer| answer.status).collect();
    statuses.sort_unstable();
    assert_eq!(statuses, [&[200][..], &[400; 9]].concat());
}

#[tokio::test]
async fn no_code_or_token_serves_as_another_kind() {
    let acme = Stack::shared().await.tenant().await;
    let app = App::register(&acme.stack.url).await;
    let code = app.code(&acme.admin.browser, &[]).await;
    let tokens = app.redeem(&code, &[]).await;
    let (access, refresh) = (tokens.text("access_token"), tokens.text("refresh_token"));

    assert_eq!(app.redeem(refresh, &[]).await.refusal(), (400, "invalid_grant"));
    for other in [&code, access] {
        let refused = app.refresh(&tokens, &[("refresh_token", other)]).await;
        assert_eq!(refused.refusal(), (400, "invalid_grant"));
    }
    for other in [&code, refresh] {
        assert!(!is_let_in(&Agent::new(&app.url, other)).await);
    }
    let admin_api = http().get(format!("{}/api/v1/connections", app.url)).bearer_auth(access);
    assert_eq!(Answer::of(admin_api).await.status, 401);
}

#[tokio::test]
async fn token_replies_and_refusals_are_json_that_is_never_stored() {
    let acme = Stack::shared().await.tenant().await;
    let app = App::register(&acme.stack.url).await;

    let tokens = app.connect(&acme.admin.browser, &[]).await;
    let password = app.redeem("", &[("grant_type", "password")]).await;
    let not_a_form = Answer::of(http().post(format!("{}/token", app.url)).json(&json!({}))).await;

    assert_eq!(tokens.text("token_type"), "Bearer");
    assert_eq!(password.refusal(), (400, "unsupported_grant_type"));
    assert!(not_a_form.text("error_description").contains("x-www-form-urlencoded"));
    for answer in [tokens, password, not_a_form] {
        assert_eq!(answer.headers["cache-control"], "no-store");
    }
}

#[tokio::test]
async fn a_refusal_that_names_no_tenant_is_counted_in_the_audit_log() {
    let stack = Stack::start().await;
    let app = App::register(&stack.url).await;

    for _ in 0..3 {
        app.redeem("cf_code_unknown", &[]).await;
    }

    eventually("three to be counted", async || {
        let total = sqlx::query_scalar(
            "select sum((record::json #>> '{facts,requests}')::int) from audit.details
              where action = 'requests.refused' and outcome = 'invalid_request'",
        );
        let total: Option<i64> = total.fetch_one(&mut stack.sql().await).await.unwrap();
        total.filter(|total| *total == 3)
    })
    .await;
}
