use domain::{Code, EventKind, Role};
use reqwest::Method;
use serde_json::{Value, json};

use super::{
    app::{App, returned},
    is_let_in, recorded,
};
use crate::harness::{Stack, Tenant};

const ALLOW: &[(&str, &str)] = &[("decision", "allow"), ("scope", "finance:market:read")];

pub async fn change_policy(tenant: &Tenant<'_>, change: Value) -> Value {
    tenant.api.send(Method::PATCH, "/app-policy", Some(change)).await.unwrap()
}

pub async fn connection_of(tenant: &Tenant<'_>, app: &App) -> Value {
    let listed = tenant.api.get("/connections").await.unwrap();
    let mut connections = listed["connections"].as_array().unwrap().iter();
    connections.find(|connection| connection["client_id"] == app.id).unwrap().clone()
}

#[tokio::test]
async fn a_person_sees_and_disconnects_their_own_app_and_nobody_elses() {
    let acme = Stack::shared().await.tenant().await;
    let (analyst, viewer) = (acme.member(Role::Analyst).await, acme.member(Role::Viewer).await);
    let app = App::register(&acme.stack.url).await;
    let tokens = app.connect(&analyst.browser, &[]).await;
    let id = connection_of(&acme, &app).await["id"].clone();
    let disconnect = format!("/console/apps/{}/disconnect", id.as_str().unwrap());

    let own = analyst.browser.get("/console/apps").await;
    assert!(
        ["Ledger Helper", "app.example", &disconnect].iter().all(|text| own.html.contains(text))
    );
    assert!(!viewer.browser.get("/console/apps").await.html.contains("Ledger Helper"));
    viewer.browser.post(&disconnect, &[]).await;
    assert!(is_let_in(&app.agent(&tokens)).await);

    analyst.browser.post(&disconnect, &[]).await;

    assert!(!is_let_in(&app.agent(&tokens)).await);
    assert_eq!(app.refresh(&tokens, &[]).await.refusal(), (400, "invalid_grant"));
    assert!(!analyst.browser.get("/console/apps").await.html.contains("Ledger Helper"));
    assert_eq!(recorded(&acme, "app.disconnected", 1).await[0].facts["connection_id"], id);
}

#[tokio::test]
async fn only_an_admin_of_that_organisation_sees_and_ends_others_connections() {
    let stack = Stack::shared().await;
    let (acme, globex) = (stack.tenant().await, stack.tenant().await);
    let (app, controller) = (App::register(&stack.url).await, acme.member(Role::Controller).await);
    let tokens = app.connect(&controller.browser, &[]).await;
    let connection = connection_of(&acme, &app).await;
    let path = format!("/connections/{}", connection["id"].as_str().unwrap());

    assert_eq!(connection["person_email"], controller.email);
    let every_scope = connection_of(&acme, &App::new(&stack.url, "operator")).await;
    assert!(!every_scope["scopes"].to_string().contains("approve"), "it shows what is in force");
    assert!(acme.admin.browser.get("/console/app-access").await.html.contains("Ledger Helper"));
    assert_eq!(controller.browser.get("/console/app-access").await.status, 403);
    assert_eq!(
        controller.browser.post("/console/app-access/rules", &[("cut_off", "true")]).await.status,
        403
    );
    assert_eq!(globex.api.delete(&path).await.unwrap_err().code, Code::NotFound);
    assert!(is_let_in(&app.agent(&tokens)).await);

    acme.api.delete(&path).await.unwrap();
    assert!(!is_let_in(&app.agent(&tokens)).await);
}

#[tokio::test]
async fn a_long_list_of_connections_comes_in_pages() {
    let acme = Stack::shared().await.tenant().await;
    let copies = sqlx::query(
        "with made as (
           insert into auth.connections
             (tenant_id, id, person_id, channel, client_id, app_name, purpose, scopes, created_at)
           select $1, gen_random_uuid(), $2, 'agent', 'app', 'App', 'Work', '', now()
             from generate_series(1, 149) returning id)
         insert into auth.tokens (tenant_id, hash, connection_id, expires_at)
         select $1, sha256(id::text::bytea), id, now() + interval '1 hour' from made",
    );
    copies.bind(acme.id).bind(acme.admin.id).execute(&mut acme.stack.sql().await).await.unwrap();

    let first = acme.api.get("/connections").await.unwrap();
    let cursor = first["next_cursor"].as_str().unwrap();
    let second = acme.api.get(&format!("/connections?cursor={cursor}")).await.unwrap();

    let lengths = [&first, &second].map(|page| page["connections"].as_array().unwrap().len());
    assert_eq!((lengths, &second["next_cursor"]), ([100, 50], &Value::Null));
}

#[tokio::test]
async fn blocking_an_app_ends_it_for_everyone_and_registering_again_does_not_help() {
    let stack = Stack::shared().await;
    let (acme, globex) = (stack.tenant().await, stack.tenant().await);
    let (app, analyst) = (App::register(&stack.url).await, acme.member(Role::Analyst).await);
    let tokens = app.connect(&analyst.browser, &[]).await;
    let unredeemed = app.code(&acme.admin.browser, &[]).await;
    let elsewhere = app.connect(&globex.admin.browser, &[]).await;
    let entry = connection_of(&acme, &app).await["policy_entry"].clone();

    let changed = change_policy(&acme, json!({"block": [entry]})).await;

    assert_eq!(
        (&changed["connections_ended"], &changed["policy"]["blocked"]),
        (&json!(2), &json!(["app.example"]))
    );
    assert!(!is_let_in(&app.agent(&tokens)).await);
    assert_eq!(app.redeem(&unredeemed, &[]).await.refusal(), (400, "invalid_grant"));
    assert!(is_let_in(&analyst.agent).await && is_let_in(&app.agent(&elsewhere)).await);
    let again = App::register(&stack.url).await;
    let refused = again.answer(&analyst.browser, ALLOW).await;
    assert!(refused.status == 403 && refused.html.contains("blocked this app"), "{refused:?}");
    recorded(&acme, "consent.refused", 1).await;

    change_policy(&acme, json!({"remove": ["app.example"], "block": [again.redirect]})).await;
    assert_eq!(again.answer(&analyst.browser, ALLOW).await.status, 403);
    change_policy(&acme, json!({"remove": [again.redirect]})).await;
    assert!(returned(&again.answer(&analyst.browser, ALLOW).await).contains_key("code"));
    assert!(!is_let_in(&app.agent(&tokens)).await, "what was revoked stays revoked");
}

#[tokio::test]
async fn an_admin_lets_in_only_allowed_apps_and_their_own_clients() {
    let acme = Stack::shared().await.tenant().await;
    let (url, browser) = (&acme.stack.url, &acme.admin.browser);
    let (allowed, other) =
        (App::register(url).await, App::returning_to(url, "http://localhost/cb").await);
    let new = json!({"name": "Desk Tool", "redirect_uris": [other.redirect]});
    let id = acme.api.post("/oauth-clients", new).await.unwrap()["client_id"].clone();
    let own = App { id: id.as_str().unwrap().into(), ..other.clone() };
    let (kept, ended) = (allowed.connect(browser, &[]).await, other.connect(browser, &[]).await);

    browser.post("/console/app-access/rules", &[("allow", "App.Example")]).await;
    browser.post("/console/app-access/rules", &[("only_allowed", "true")]).await;

    assert!(is_let_in(&allowed.agent(&kept)).await && !is_let_in(&other.agent(&ended)).await);
    let refused = other.ask(browser, &[]).await;
    assert!(refused.status == 403 && !refused.html.contains(">Allow<"), "{refused:?}");
    for app in [allowed, own] {
        assert!(is_let_in(&app.agent(&app.connect(browser, &[]).await)).await);
    }
}

#[tokio::test]
async fn an_admin_cuts_off_every_agent_at_once_and_can_still_work() {
    let stack = Stack::shared().await;
    let (acme, globex) = (stack.tenant().await, stack.tenant().await);
    let (app, analyst) = (App::register(&stack.url).await, acme.member(Role::Analyst).await);
    let tokens = app.connect(&analyst.browser, &[]).await;

    acme.admin.browser.post("/console/app-access/rules", &[("cut_off", "true")]).await;

    for agent in [&app.agent(&tokens), &analyst.agent, &acme.admin.agent] {
        assert!(!is_let_in(agent).await);
    }
    assert_eq!(app.refresh(&tokens, &[]).await.refusal(), (400, "invalid_grant"));
    assert_eq!(app.answer(&analyst.browser, ALLOW).await.status, 403);
    assert!(is_let_in(&globex.admin.agent).await);
    assert_eq!(recorded(&acme, "apps_cut_off", 1).await[0].kind, EventKind::Alert);

    change_policy(&acme, json!({"cut_off": false})).await;
    assert!(is_let_in(&app.agent(&app.connect(&analyst.browser, &[]).await)).await);
}
