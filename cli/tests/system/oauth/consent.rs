use std::collections::BTreeMap;

use counterfoil::dev::Provisioner;
use domain::{Code, Role, Scopes};
use reqwest::{Method, RequestBuilder, header};
use serde_json::json;

use super::{
    app::{Answer, App, REDIRECT, boxes, register, returned},
    recorded,
};
use crate::harness::{Browser, Page, Stack, http};

#[tokio::test]
async fn an_omitted_scope_means_read_only() {
    let acme = Stack::shared().await.tenant().await;
    let app = App::register(&acme.stack.url).await;

    let tokens = app.connect(&acme.admin.browser, &[]).await;

    assert_eq!(tokens.text("scope"), Scopes::READ_ONLY.to_string());
}

#[tokio::test]
async fn the_page_ticks_what_was_asked_and_offers_the_rest_of_what_the_role_allows() {
    let acme = Stack::shared().await.tenant().await;
    let (app, clerk) = (App::register(&acme.stack.url).await, acme.member(Role::ApClerk).await);

    let page = app.ask(&clerk.browser, &[("scope", "finance:ap:write finance:audit:read")]).await;

    assert_eq!(
        boxes(&page, true),
        ["finance:ap:read", "finance:ap:write", "finance:approvals:read"]
    );
    assert_eq!(
        boxes(&page, false),
        ["finance:market:read", "finance:treasury:read", "finance:text:read"]
    );
    let nothing_allowed = app.connect(&clerk.browser, &[("scope", "finance:audit:read")]).await;
    assert!(nothing_allowed.text("scope").split(' ').all(|scope| scope.ends_with(":read")));
}

#[tokio::test]
async fn a_person_grants_more_than_a_client_asked_for_so_it_needs_no_step_up() {
    let acme = Stack::shared().await.tenant().await;
    let (app, accountant) =
        (App::register(&acme.stack.url).await, acme.member(Role::Accountant).await);
    let beyond_the_role = [("scope", "finance:audit:read"), ("scope", "console:import")];
    let fields =
        [&[("decision", "allow"), ("scope", "finance:recon:write")][..], &beyond_the_role].concat();

    let back = app.answer(&accountant.browser, &fields).await;

    let tokens = app.redeem(&returned(&back)["code"], &[]).await;
    assert_eq!(
        tokens.text("scope"),
        "finance:recon:read finance:recon:write finance:approvals:read"
    );
    let unticked = app.agent(&tokens).call("get_fx_rates", json!({"as_of": "2026-01-05"})).await;
    assert_eq!(unticked.unwrap_err().code, Code::InsufficientScope);
}

#[tokio::test]
async fn every_audit_record_carries_the_purpose_that_the_person_stated() {
    let acme = Stack::shared().await.tenant().await;
    let app = App::register(&acme.stack.url).await;
    let fields =
        [("decision", "allow"), ("scope", "finance:audit:read"), ("purpose", " March close ")];
    let tokens =
        app.redeem(&returned(&app.answer(&acme.admin.browser, &fields).await)["code"], &[]).await;

    app.agent(&tokens).call("query_audit", json!({})).await.unwrap();

    for action in ["token.issued", "query_audit"] {
        let actor = recorded(&acme, action, 1).await.remove(0).actor.unwrap();
        assert_eq!((actor.purpose.as_str(), actor.person), ("March close", acme.admin.id));
        assert_eq!((actor.app_name.as_str(), &actor.client_id), ("Ledger Helper", &app.id));
    }
}

#[tokio::test]
async fn a_form_with_no_scope_or_an_overlong_purpose_is_shown_again() {
    let acme = Stack::shared().await.tenant().await;
    let (app, long) = (App::register(&acme.stack.url).await, "x".repeat(201));

    let none =
        app.answer(&acme.admin.browser, &[("decision", "allow"), ("purpose", "Close")]).await;
    let fields = [("decision", "allow"), ("scope", "finance:ar:read"), ("purpose", &long)];
    let wordy = app.answer(&acme.admin.browser, &fields).await;

    assert!(
        none.status == 400
            && none.html.contains("at least one")
            && none.field("purpose") == "Close"
    );
    assert!(wordy.html.contains("200 characters") && boxes(&wordy, true) == ["finance:ar:read"]);
}

#[tokio::test]
async fn no_code_is_issued_without_consent_even_to_a_client_that_had_it_before() {
    let acme = Stack::shared().await.tenant().await;
    let app = App::register(&acme.stack.url).await;
    app.connect(&acme.admin.browser, &[]).await;

    let silently = app.ask(&acme.admin.browser, &[("prompt", "none"), ("decision", "allow")]).await;
    let undecided = app.answer(&acme.admin.browser, &[("scope", "finance:ar:read")]).await;

    assert_eq!((silently.status, silently.location.as_str()), (200, ""));
    assert_eq!(returned(&undecided)["error"], "access_denied");
    recorded(&acme, "consent.granted", 1).await;
    recorded(&acme, "consent.denied", 1).await;
}

#[tokio::test]
async fn consent_shows_the_client_as_text_the_scopes_and_the_redirect_host() {
    let acme = Stack::shared().await.tenant().await;
    let metadata =
        json!({"client_name": "<b>Books</b>\u{202E}\nhelper", "redirect_uris": [REDIRECT]});
    let app =
        App::new(&acme.stack.url, register(&acme.stack.url, metadata).await.text("client_id"));

    let page = app.ask(&acme.admin.browser, &[("scope", "finance:ar:read")]).await;

    for shown in
        ["&lt;b&gt;Books&lt;/b&gt; helper", "Read receivables", ">app.example<", &acme.slug]
    {
        assert!(page.html.contains(shown), "{shown} in {}", page.html);
    }
}

#[tokio::test]
async fn consent_needs_the_sessions_own_csrf_token() {
    let acme = Stack::shared().await.tenant().await;
    let (app, viewer) = (App::register(&acme.stack.url).await, acme.member(Role::Viewer).await);
    let anothers = app.ask(&viewer.browser, &[]).await.field("csrf");

    for csrf in ["", &anothers] {
        let form = [("decision", "allow"), ("scope", "finance:ar:read"), ("csrf", csrf)];
        let request = acme.admin.browser.request(Method::POST, &app.authorize_path(&[]));
        let page = Page::of(request.form(&form)).await;
        assert_eq!((page.status, page.location.as_str()), (403, ""));
    }
}

#[tokio::test]
async fn consent_cannot_be_framed_and_leaves_out_the_form_action_that_chrome_would_enforce() {
    let acme = Stack::shared().await.tenant().await;
    let app = App::register(&acme.stack.url).await;

    let consent = acme.admin.browser.request(Method::GET, &app.authorize_path(&[]));
    for request in [consent, http().get(format!("{}/sign-in", acme.stack.url))] {
        let page = Answer::of(request).await;
        let policy = page.headers["content-security-policy"].to_str().unwrap();
        assert_eq!((page.status, page.headers["x-frame-options"].to_str().unwrap()), (200, "DENY"));
        assert!(policy.contains("frame-ancestors 'none'") && !policy.contains("form-action"));
    }
}

/// A browser that starts signed out. It checks the attributes of every cookie that it is given.
#[derive(Default)]
struct Jar(BTreeMap<String, String>);

impl Jar {
    async fn send(&mut self, request: RequestBuilder) -> Page {
        let cookies: Vec<_> =
            self.0.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let response = request.header(header::COOKIE, cookies.join("; ")).send().await.unwrap();
        for cookie in response.headers().get_all(header::SET_COOKIE) {
            let (pair, attributes) = cookie.to_str().unwrap().split_once(';').unwrap();
            assert!(attributes.contains("HttpOnly") && attributes.contains("SameSite=Lax"));
            self.0.extend(pair.split_once('=').map(|(name, value)| (name.into(), value.into())));
        }
        let location =
            response.headers().get(header::LOCATION).map(|to| to.to_str().unwrap().into());
        let (status, location) = (response.status().as_u16(), location.unwrap_or_default());
        Page { status, location, html: response.text().await.unwrap() }
    }
}

#[tokio::test]
async fn a_person_signs_in_under_guarded_cookies_and_picks_the_organisation_to_connect() {
    let stack = Stack::shared().await;
    let (acme, globex) = (stack.tenant().await, stack.tenant().await);
    let (first, provisioner) = (&acme.admin, Provisioner::connect(&stack.dir).await.unwrap());
    let sign_in = Some((first.password.as_str(), first.totp_secret.as_str()));
    provisioner.add(globex.id, &first.email, Role::Viewer, sign_in).await.unwrap();
    let (app, mut jar) = (App::register(&stack.url).await, Jar::default());
    let (next, at) = (app.authorize_path(&[]), |path: &str| format!("{}{path}", stack.url));
    let choose = |page: &Page, organisation: String| {
        let form = [("csrf", page.field("csrf")), ("ticket", page.field("ticket"))];
        let choice = [("next", next.clone()), ("organisation", organisation)];
        http().post(at("/organisations")).form(&[form, choice].concat())
    };

    let sent_away = jar.send(http().get(at(&next))).await;
    let csrf = jar.send(http().get(at(&sent_away.location))).await.field("csrf");
    let form =
        [("csrf", &csrf), ("next", &next), ("email", &first.email), ("password", &first.password)];
    let choices = jar.send(http().post(at("/sign-in")).form(&form)).await;
    assert_eq!(jar.send(choose(&choices, acme.id.to_string())).await.location, next);
    let consent = jar.send(http().get(at(&next))).await;
    let change =
        consent.html.split("href=\"/organisations").nth(1).unwrap().split('"').next().unwrap();
    let choices = jar.send(http().get(at(&format!("/organisations{change}")))).await;
    assert_eq!(jar.send(choose(&choices, globex.id.to_string())).await.location, next);
    let tokens = app.connect(&Browser::new(&stack.url, &jar.0["counterfoil_session"]), &[]).await;

    assert!(!tokens.text("scope").contains("audit"), "a viewer there, though an admin here");
    assert_eq!(
        recorded(&globex, "token.issued", 1).await[0].actor.as_ref().unwrap().email,
        first.email
    );
}
