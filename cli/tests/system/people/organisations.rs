//! One address in several organisations.

use domain::Role;
use serde_json::json;

use super::{NEW_PASSWORD, Visitor, code, invite, member, recorded, reset_link, text};
use crate::harness::{Member, Stack, Tenant};

/// Two organisations, and a member of the first who joined the second with this password.
async fn in_both(password: Option<&str>) -> (Tenant<'static>, Tenant<'static>, Member) {
    let stack = Stack::shared().await;
    let (acme, globex) = (stack.tenant().await, stack.tenant().await);
    let person = acme.member(Role::Analyst).await;
    let link = invite(&globex, &person.email, "viewer").await;
    let joined = Visitor::new(&stack.url).redeem(&link, password.unwrap_or(&person.password)).await;
    assert_eq!(joined.status, 303);
    (acme, globex, person)
}

async fn is_in(browser: &Visitor, tenant: &Tenant<'_>) -> bool {
    browser.console().get("/console/account").await.html.contains(&format!(" at {}<", tenant.slug))
}

#[tokio::test]
async fn a_person_chooses_an_organisation_and_switches_to_the_other() {
    let (acme, globex, person) = in_both(None).await;
    let mut browser = Visitor::new(&acme.stack.url);

    let choice = browser.sign_in(&person.email, &person.password).await;
    assert!(!browser.is_signed_in().await);
    assert_eq!(Visitor::new(&acme.stack.url).choose(&choice, acme.id).await.status, 401);
    browser.choose(&choice, globex.id).await;
    assert!(is_in(&browser, &globex).await);
    assert_eq!(browser.choose(&choice, acme.id).await.status, 401, "the Back button gives nothing");

    let before = browser.clone();
    let choice = browser.get("/organisations?next=/console/account").await;
    assert_eq!(browser.choose(&choice, acme.id).await.location, "/console/account");
    assert!(is_in(&browser, &acme).await && !before.is_signed_in().await);

    let choice = browser.get("/organisations").await;
    browser.console_form("/sign-out", &[]).await;
    assert_eq!(browser.choose(&choice, globex.id).await.status, 401);
}

#[tokio::test]
async fn an_admin_who_invites_an_outsiders_address_gains_and_learns_nothing() {
    let (acme, globex, person) = in_both(Some("the admin's own choice")).await;
    let id = member(&globex, &person.email).await["person_id"].take();
    assert_ne!(id, json!(person.id));
    assert_eq!(member(&globex, &person.email).await["has_second_factor"], false);

    let url = &acme.stack.url;
    Visitor::new(url).redeem(&reset_link(&globex, text(&id)).await, NEW_PASSWORD).await;
    let mut admin = Visitor::signed_in(url, &person.email, NEW_PASSWORD).await;
    let change = [("current", NEW_PASSWORD), ("new", "yet another password")];
    admin.console_form("/console/account/password", &change).await;
    let choice = admin.get("/organisations").await;
    assert!(!choice.html.contains(&acme.id.to_string()));
    assert_eq!(admin.choose(&choice, acme.id).await.status, 401);
    assert!(is_in(&admin, &globex).await);

    assert_eq!(person.browser.get("/console/account").await.status, 200);
    assert!(is_in(&Visitor::signed_in(url, &person.email, &person.password).await, &acme).await);
    assert_eq!(recorded(&acme, "sign_in", 1).await.len(), 1);
    assert!(recorded(&globex, "sign_in", 3).await.iter().all(|record| record.outcome == "ok"));
}

#[tokio::test]
async fn setting_passwords_in_one_organisation_is_no_free_way_to_guess_at_another() {
    let (_, globex, person) = in_both(Some("the admin's own choice")).await;
    let id = member(&globex, &person.email).await["person_id"].take();
    let mut browser = Visitor::new(&globex.stack.url);

    let mut guesses = 1;
    while browser
        .redeem(&reset_link(&globex, text(&id)).await, &format!("guess number {guesses}"))
        .await
        .status
        == 303
    {
        guesses += 1;
        assert!(guesses <= 60);
    }
    assert_eq!(guesses, 60);
}

#[tokio::test]
async fn renaming_a_member_to_an_outsiders_address_is_no_free_way_to_guess() {
    let globex = Stack::shared().await.tenant().await;
    let outsider = format!("outsider@not-{}.example", globex.slug);
    let rename = sqlx::query("update auth.members set email = $2 where tenant_id = $1");
    rename.bind(globex.id).bind(&outsider).execute(&mut globex.stack.sql().await).await.unwrap();
    let mut browser = Visitor::new(&globex.stack.url);

    for _ in 0..60 {
        assert_eq!(browser.sign_in(&outsider, &globex.admin.password).await.status, 303);
    }
    assert_eq!(browser.sign_in(&outsider, &globex.admin.password).await.status, 429);
}

#[tokio::test]
async fn a_reset_or_a_removal_closes_the_switch() {
    for remove in [false, true] {
        let (acme, globex, person) = in_both(None).await;
        let mut browser = Visitor::new(&acme.stack.url);
        let choice = browser.sign_in(&person.email, &person.password).await;
        browser.choose(&choice, globex.id).await;
        let choice = browser.get("/organisations").await;

        if remove {
            acme.api.delete(&format!("/members/{}", person.id)).await.unwrap();
        } else {
            Visitor::new(&acme.stack.url)
                .redeem(&reset_link(&acme, person.id).await, NEW_PASSWORD)
                .await;
        }

        assert_eq!(browser.choose(&choice, acme.id).await.status, 401);
        assert!(is_in(&browser, &globex).await);
    }
}

#[tokio::test]
async fn a_new_password_applies_wherever_the_old_one_was_enough() {
    let (acme, globex, person) = in_both(None).await;
    let mut browser = Visitor::new(&acme.stack.url);
    let choice = browser.sign_in(&person.email, &person.password).await;
    browser.choose(&choice, globex.id).await;

    let change = [("current", person.password.as_str()), ("new", NEW_PASSWORD)];
    browser.console_form("/console/account/password", &change).await;
    assert_eq!(
        Visitor::new(&acme.stack.url).sign_in(&person.email, &person.password).await.status,
        401
    );

    acme.api.put("/sign-in-policy", json!({"require_second_factor": true})).await.unwrap();
    let change = [("current", NEW_PASSWORD), ("new", "yet another password")];
    let done = browser.console_form("/console/account/password", &change).await;
    assert!(done.html.contains(&format!("The old one still opens {}:", acme.slug)));

    let choice = browser.get("/organisations").await;
    let asked = browser.choose(&choice, acme.id).await;
    assert!(is_in(&browser, &globex).await, "switching waits for the second factor");
    browser.give_code(&asked, &code(&person.totp_secret, 0)).await;
    assert!(is_in(&browser, &acme).await);
}
