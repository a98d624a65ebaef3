use domain::{Code, Record};
use futures::{FutureExt, StreamExt, future::join_all};
use reqwest::Method;
use serde_json::json;

use super::{Front, app::App, backdate, is_let_in, recorded};
use crate::harness::{Stack, eventually};

#[tokio::test]
async fn an_access_token_lasts_an_hour_and_a_refresh_token_thirty_days() {
    let acme = Stack::shared().await.tenant().await;
    let app = App::register(&acme.stack.url).await;
    let first = app.connect(&acme.admin.browser, &[]).await;
    let half_an_hour =
        "update auth.tokens set expires_at = expires_at - interval '30 min' where tenant_id = $1";
    let fifteen_days = "update auth.refresh_tokens set expires_at = expires_at - interval '360 hours' where tenant_id = $1";

    assert_eq!(first.json["expires_in"], 3600);
    backdate(&acme, half_an_hour).await;
    assert!(is_let_in(&app.agent(&first)).await);
    backdate(&acme, half_an_hour).await;
    assert!(!is_let_in(&app.agent(&first)).await);

    backdate(&acme, fifteen_days).await;
    let second = app.refresh(&first, &[]).await;
    assert!(is_let_in(&app.agent(&second)).await);
    backdate(&acme, fifteen_days).await;
    backdate(&acme, fifteen_days).await;
    assert_eq!(
        app.refresh(&second, &[]).await.text("error_description"),
        "The refresh token has expired."
    );
}

#[tokio::test]
async fn twenty_concurrent_refreshes_on_two_replicas_all_succeed_with_one_successor() {
    let acme = Stack::shared().await.tenant().await;
    let (app, other) = (App::register(&acme.stack.url).await, Front::start(acme.stack, &[]).await);
    let first = app.connect(&acme.admin.browser, &[]).await;
    let processes = [app.clone(), app.at(&other.url)];

    let answers =
        join_all(processes.iter().cycle().take(20).map(|app| app.refresh(&first, &[]))).await;

    let successor = answers[0].text("refresh_token");
    assert_ne!(successor, first.text("refresh_token"));
    for answer in &answers {
        assert_eq!(answer.text("refresh_token"), successor);
        assert!(is_let_in(&app.agent(answer)).await);
    }
    recorded(&acme, "token.refresh_repeated", 19).await;
    recorded(&acme, "token.refreshed", 1).await;
    assert_eq!(app.refresh(&answers[0], &[]).await.status, 200);
}

#[tokio::test]
async fn a_replay_after_the_window_revokes_the_family_and_raises_an_alert() {
    let acme = Stack::shared().await.tenant().await;
    let nats = acme.stack.nats().await;
    let mut alerts = nats.subscribe(format!("alerts.{}.>", acme.slug)).await.unwrap();
    nats.flush().await.unwrap();
    let app = App::register(&acme.stack.url).await;
    let bystander = app.connect(&acme.admin.browser, &[]).await;
    let first = app.connect(&acme.admin.browser, &[]).await;
    let second = app.refresh(&first, &[]).await;
    let a_minute = "update auth.refresh_tokens set rotated_at = rotated_at - interval '60 s' where tenant_id = $1";
    backdate(&acme, a_minute).await;

    assert_eq!(app.refresh(&first, &[]).await.refusal(), (400, "invalid_grant"));

    assert!(!is_let_in(&app.agent(&first)).await && !is_let_in(&app.agent(&second)).await);
    assert_eq!(app.refresh(&second, &[]).await.refusal(), (400, "invalid_grant"));
    assert!(is_let_in(&app.agent(&bystander)).await);
    let [Record { actor, .. }] =
        recorded(&acme, "refresh_token_reuse", 1).await.try_into().unwrap();
    assert_eq!(actor.unwrap().person, acme.admin.id);
    let alert = eventually("the alert", async || alerts.next().now_or_never()?).await;
    assert_eq!(alert.subject.as_str(), format!("alerts.{}.refresh_token_reuse", acme.slug));
}

#[tokio::test]
async fn only_the_immediate_predecessor_is_forgiven() {
    let acme = Stack::shared().await.tenant().await;
    let app = App::register(&acme.stack.url).await;
    let first = app.connect(&acme.admin.browser, &[]).await;
    let third = app.refresh(&app.refresh(&first, &[]).await, &[]).await;

    assert_eq!(app.refresh(&first, &[]).await.refusal(), (400, "invalid_grant"));

    assert!(!is_let_in(&app.agent(&third)).await);
}

#[tokio::test]
async fn a_tenant_sets_the_window_from_0_to_300_seconds() {
    let acme = Stack::shared().await.tenant().await;
    let app = App::register(&acme.stack.url).await;
    let set = async |seconds: u32| {
        acme.api
            .send(Method::PATCH, "/app-policy", Some(json!({"refresh_reuse_seconds": seconds})))
            .await
    };
    assert_eq!(set(301).await.unwrap_err().code, Code::InvalidArguments);
    assert_eq!(acme.api.get("/app-policy").await.unwrap()["refresh_reuse_seconds"], 60);

    set(300).await.unwrap();
    let first = app.connect(&acme.admin.browser, &[]).await;
    app.refresh(&first, &[]).await;
    backdate(&acme, "update auth.refresh_tokens set rotated_at = rotated_at - interval '90 s' where tenant_id = $1").await;
    let second = app.refresh(&first, &[]).await;

    set(0).await.unwrap();
    assert_eq!(app.refresh(&second, &[]).await.status, 200);
    assert_eq!(app.refresh(&second, &[]).await.refusal(), (400, "invalid_grant"));
}

#[tokio::test]
async fn codex_refreshes_without_resource_or_scope_and_inherits_them() {
    let acme = Stack::shared().await.tenant().await;
    let app = App::register(&acme.stack.url).await;
    let resource = format!("{}/mcp", acme.stack.url);
    let first = app
        .connect(&acme.admin.browser, &[("resource", &resource), ("scope", "finance:audit:read")])
        .await;

    let second = app.refresh(&first, &[]).await;

    assert_eq!(second.text("scope"), "finance:audit:read");
    app.agent(&second).call("query_audit", json!({})).await.unwrap();
}

#[tokio::test]
async fn a_refresh_never_widens_scope_and_a_refused_one_does_not_use_the_token_up() {
    let acme = Stack::shared().await.tenant().await;
    acme.api
        .send(Method::PATCH, "/app-policy", Some(json!({"refresh_reuse_seconds": 0})))
        .await
        .unwrap();
    let (app, other) = (App::register(&acme.stack.url).await, App::register(&acme.stack.url).await);
    let first = app.connect(&acme.admin.browser, &[("scope", "finance:recon:read")]).await;

    for (change, error) in [
        (("scope", "finance:recon:write"), "invalid_scope"),
        (("resource", "https://other.example/mcp"), "invalid_target"),
        (("client_id", &other.id), "invalid_grant"),
    ] {
        assert_eq!(app.refresh(&first, &[change]).await.refusal(), (400, error));
    }
    assert_eq!(app.refresh(&first, &[]).await.text("scope"), "finance:recon:read");
}

#[tokio::test]
async fn a_refresh_may_narrow_one_access_token() {
    let acme = Stack::shared().await.tenant().await;
    let app = App::register(&acme.stack.url).await;
    let first = app.connect(&acme.admin.browser, &[]).await;

    let narrow = app.refresh(&first, &[("scope", "finance:market:read")]).await;

    let refusal = app.agent(&narrow).call("query_audit", json!({})).await.unwrap_err();
    assert_eq!(refusal.code, Code::InsufficientScope);
    assert_eq!(app.refresh(&narrow, &[]).await.text("scope"), first.text("scope"));
}

#[tokio::test]
async fn revoking_a_token_bites_on_the_next_request_and_only_its_own_client_can() {
    let acme = Stack::shared().await.tenant().await;
    let (app, other) = (App::register(&acme.stack.url).await, App::register(&acme.stack.url).await);
    let first = app.connect(&acme.admin.browser, &[]).await;
    for token in [first.text("access_token"), first.text("refresh_token"), "unknown"] {
        assert_eq!(other.revoke(token).await.status, 200);
    }
    assert!(is_let_in(&app.agent(&first)).await);

    assert_eq!(app.revoke(first.text("access_token")).await.status, 200);
    assert!(!is_let_in(&app.agent(&first)).await);

    let second = app.refresh(&first, &[]).await;
    assert!(is_let_in(&app.agent(&second)).await);
    app.revoke(second.text("refresh_token")).await;
    assert!(!is_let_in(&app.agent(&second)).await);
    assert_eq!(app.refresh(&second, &[]).await.refusal(), (400, "invalid_grant"));
    recorded(&acme, "token.revoked", 2).await;
}
