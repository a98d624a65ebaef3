//! The controls that every console page and admin API route passes through.

use domain::{Code, Role};
use reqwest::{Method, header::CONTENT_TYPE};
use wire::session::csrf_token;

use super::*;
use crate::harness::{Api, Browser, Page, Stack, http};

async fn upload(browser: &Browser, csrf: &str) -> Page {
    let part = |name, value| {
        format!("--x\r\nContent-Disposition: form-data; name={name}\r\n\r\n{value}\r\n")
    };
    let file = part("\"file\"; filename=\"march.sta\"", mt940(2, 100, 10, 110));
    let body = part("\"csrf\"", csrf.to_owned())
        + &part("\"kind\"", "statement".into())
        + &file
        + "--x--\r\n";
    let request = browser.request(Method::POST, "/console/imports");
    Page::of(request.header(CONTENT_TYPE, "multipart/form-data; boundary=x").body(body)).await
}

async fn last_call(tenant: &Tenant<'_>) -> String {
    let last = tenant.log().await.pop().unwrap();
    format!("{} {}", last.action, last.outcome)
}

#[tokio::test]
async fn a_form_needs_its_sessions_token_and_the_right_role_and_each_refusal_is_recorded() {
    let acme = Stack::shared().await.tenant().await;
    let accountant = acme.member(Role::Accountant).await.browser;
    let auditor = acme.member(Role::Auditor).await.browser;
    for browser in [&accountant, &auditor] {
        assert_eq!(upload(browser, &csrf_token(&auditor.session)).await.status, 403);
        assert_eq!(last_call(&acme).await, "imports.upload forbidden");
    }

    let page = upload(&accountant, &csrf_token(&accountant.session)).await.location;
    let commit = format!("{page}/commit");
    let bare = accountant.request(Method::POST, &commit).form(&[("skip_rejected", "false")]);
    assert_eq!((Page::of(bare).await.status, held(&acme).await), (403, (0, 0)));
    accountant.post(&commit, &[]).await;
    crate::harness::eventually("the commit", async || {
        (held(&acme).await == (1, 1000)).then_some(())
    })
    .await;

    assert!(auditor.get(&page).await.html.contains("Invoice 2"));
    let viewer = acme.member(Role::Viewer).await.browser;
    assert_eq!(viewer.get(&page).await.status, 403);
    assert!(!viewer.get("/console/accounts").await.html.contains("href=\"/console/imports\""));
}

#[tokio::test]
async fn each_credential_opens_only_its_own_door() {
    let acme = Stack::shared().await.tenant().await;
    for token in [&acme.admin.token, &acme.api.0.token] {
        let page = Browser::new(&acme.stack.url, token).get("/console/imports?before=x").await;
        assert_eq!(page.location, "/sign-in?next=%2Fconsole%2Fimports%3Fbefore%3Dx");
    }
    let described = http().get(format!("{}/api/v1/openapi.json", acme.stack.url)).send().await;
    let described: Value = described.unwrap().json().await.unwrap();
    assert!(described["paths"]["/api/v1/imports"]["post"].is_object());
    for token in [&acme.admin.token, &acme.admin.browser.session] {
        let stranger = Api(counterfoil::remote::Remote::new(&acme.stack.url, token));
        for (path, operations) in described["paths"].as_object().unwrap() {
            for method in operations.as_object().unwrap().keys() {
                let (method, path) =
                    (method.to_uppercase().parse().unwrap(), &path["/api/v1".len()..]);
                let refusal = stranger.send(method, path, None).await.unwrap_err();
                assert_eq!(refusal.code, Code::InvalidToken, "{path}");
            }
        }
    }
}

#[tokio::test]
async fn malformed_oversized_and_misdirected_requests_get_a_json_error() {
    let acme = Stack::shared().await.tenant().await;
    for (method, path, body, code) in [
        (Method::POST, "/accounts", "{".to_owned(), Code::InvalidRequest),
        (Method::POST, "/accounts", r#"{"colour": 1}"#.to_owned(), Code::InvalidRequest),
        (Method::POST, "/accounts", " ".repeat((2 << 20) + 1), Code::TooLarge),
        (Method::POST, "/imports?kind=poems", "x".to_owned(), Code::InvalidArguments),
        (Method::POST, "/imports?kind=ledger&colour=red", "x".to_owned(), Code::InvalidArguments),
        (Method::GET, "/imports/1", String::new(), Code::InvalidArguments),
        (Method::PUT, "/accounts", String::new(), Code::InvalidRequest),
        (Method::GET, "/nothing", String::new(), Code::NotFound),
    ] {
        let request = acme.api.0.request(method, &format!("/api/v1{path}"));
        let reply = request.header(CONTENT_TYPE, "application/json").body(body).send().await;
        assert_eq!(reply.unwrap().json::<Error>().await.unwrap().code, code, "{path}");
    }
    assert_eq!(last_call(&acme).await, "api.unknown not_found");
    assert_eq!(acme.admin.browser.get("/console/nothing").await.status, 404);
}

#[tokio::test]
async fn with_the_audit_log_down_nothing_is_shown_or_changed() {
    let stack = Stack::start().await;
    let acme = stack.tenant().await;
    let stored = preview(&acme, csv(&["2026-03-02,-4.50,Coffee"])).await;
    stack.signal("audit", nix::sys::signal::Signal::SIGKILL);
    assert_eq!(commit(&acme, &stored).await.unwrap_err().code, Code::Unavailable);
    let page = acme.admin.browser.get(&format!("/console{}", path(&stored))).await;
    assert!(page.status == 503 && !page.html.contains("Coffee"));
    assert_eq!(held(&acme).await, (0, 0));
}
