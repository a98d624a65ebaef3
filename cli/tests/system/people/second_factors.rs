use domain::Role;
use serde_json::json;

use super::{NEW_PASSWORD, Visitor, age, code, invite, member, recorded, reset_link};
use crate::harness::{Page, Stack, Tenant};

const APP: &str = "/console/account/authenticator";
const REMOVE: &str = "/console/account/remove-second-factor";
const ASK: &str = "/console/account/ask-second-factor";

pub fn offered_secret(page: &Page) -> String {
    let secret = page.html.split("<code title=\"").nth(1).and_then(|rest| rest.split('"').next());
    secret.unwrap_or_else(|| panic!("no secret in {}", page.html)).to_owned()
}

/// A new member with a password alone, signed in.
async fn newcomer(tenant: &Tenant<'_>) -> (String, Visitor) {
    let (email, mut browser) =
        (format!("new@{}.example", tenant.slug), Visitor::new(&tenant.stack.url));
    browser.redeem(&invite(tenant, &email, "viewer").await, NEW_PASSWORD).await;
    (email, browser)
}

#[tokio::test]
async fn enrolling_an_app_switches_asking_on_and_each_code_works_once() {
    let acme = Stack::shared().await.tenant().await;
    let (email, mut browser) = newcomer(&acme).await;

    let secret = offered_secret(&browser.get(APP).await);
    let again = browser.console_form(APP, &[("code", &code(&secret, 9))]).await;
    assert!(again.html.contains("That code is wrong") && offered_secret(&again) == secret);
    assert_eq!(member(&acme, &email).await["has_second_factor"], false);
    let (first, next) = (code(&secret, 0), code(&secret, 1));
    browser.console_form(APP, &[("code", &first)]).await;

    let (mut one, mut other) = (Visitor::new(&acme.stack.url), Visitor::new(&acme.stack.url));
    let (asked, also_asked) =
        (one.sign_in(&email, NEW_PASSWORD).await, other.sign_in(&email, NEW_PASSWORD).await);
    assert_eq!(one.give_code(&asked, &first).await.status, 400);
    tokio::join!(one.give_code(&asked, &next), other.give_code(&also_asked, &next));
    assert_ne!(one.is_signed_in().await, other.is_signed_in().await);
    recorded(&acme, "second_factor.added", 1).await;

    browser.console_form(ASK, &[("ask", "false")]).await;
    Visitor::signed_in(&acme.stack.url, &email, NEW_PASSWORD).await;
}

#[tokio::test]
async fn guessing_codes_is_throttled_however_often_the_password_is_given() {
    let acme = Stack::shared().await.tenant().await;
    acme.api.put("/sign-in-policy", json!({"require_second_factor": true})).await.unwrap();
    let attempt = async |steps_ahead| {
        let mut browser = Visitor::new(&acme.stack.url);
        let asked = browser.sign_in(&acme.admin.email, &acme.admin.password).await;
        browser.give_code(&asked, &code(&acme.admin.totp_secret, steps_ahead)).await.status
    };

    for wrong in 10..15 {
        assert_eq!(attempt(wrong).await, 400);
    }

    assert_eq!(attempt(0).await, 429);
    assert_eq!(recorded(&acme, "sign_in_throttled", 1).await[0].facts["factor"], "code");
}

#[tokio::test]
async fn where_one_is_required_a_person_with_none_sets_one_up_and_must_keep_it() {
    let acme = Stack::shared().await.tenant().await;
    let (email, _) = newcomer(&acme).await;
    acme.api.put("/sign-in-policy", json!({"require_second_factor": true})).await.unwrap();

    let (mut browser, mut other) = (Visitor::new(&acme.stack.url), Visitor::new(&acme.stack.url));
    let (setup, other_setup) =
        (browser.sign_in(&email, NEW_PASSWORD).await, other.sign_in(&email, NEW_PASSWORD).await);
    assert!(
        !browser.is_signed_in().await && offered_secret(&setup) != offered_secret(&other_setup)
    );
    assert_eq!(
        browser.give_code(&setup, &code(&offered_secret(&setup), 0)).await.location,
        "/console"
    );

    let late = other.give_code(&other_setup, &code(&offered_secret(&other_setup), 1)).await;
    assert_eq!(late.status, 400, "a setup that began earlier cannot replace it");
    assert!(browser.console_form(REMOVE, &[]).await.html.contains("Add another first"));
    assert_eq!(member(&acme, &email).await["has_second_factor"], true);
}

#[tokio::test]
async fn a_password_alone_cannot_replace_or_remove_a_second_factor() {
    let acme = Stack::shared().await.tenant().await;
    let analyst = acme.member(Role::Analyst).await;
    let mut browser = Visitor::new(&acme.stack.url);
    browser.redeem(&reset_link(&acme, analyst.id).await, NEW_PASSWORD).await;

    assert!(browser.is_signed_in().await, "they never switched asking on");
    assert_eq!(browser.get(APP).await.location, "/console/account");
    assert_eq!(browser.get("/console/account/passkey").await.location, "/console/account");
    browser.console_form(REMOVE, &[]).await;
    assert_eq!(member(&acme, &analyst.email).await["has_second_factor"], true);

    let asked = browser.get("/sign-in/second-factor?next=/console/account").await;
    browser.give_code(&asked, &code(&analyst.totp_secret, 0)).await;
    assert_eq!(browser.get(APP).await.status, 200);
    age(&acme, "update auth.sessions set second_factor_at = second_factor_at - interval '10 minutes' where tenant_id = $1").await;
    assert_eq!(browser.get(APP).await.status, 303);
}
