//! A person is their connection, issuer and subject.

use domain::Role;
use serde_json::json;

use super::{
    provider::{Company, Trip},
    text,
};
use crate::{
    harness::Member,
    oauth::is_let_in,
    people::{Visitor, code},
};

const LINK: &str = "/sign-in/company/link";

#[tokio::test]
async fn asserting_the_address_of_a_member_gains_nothing() {
    let acme = Company::new().await;
    acme.sign_in("analyst", json!({})).await;
    for address in
        [acme.admin.email.clone(), acme.admin.email.to_uppercase(), acme.email("analyst")]
    {
        assert_eq!(
            acme.refusal("other", json!({"email": address, "email_verified": true})).await,
            "address_taken"
        );
    }
    assert_eq!(acme.refusal("other", json!({"email_verified": false})).await, "no_address");
}

#[tokio::test]
async fn asserting_another_tenants_address_and_subject_gains_nothing_there() {
    let (acme, globex) = (Company::new().await, Company::new().await);
    globex.sign_in("analyst", json!({})).await;

    for (subject, address) in
        [("analyst", globex.email("analyst")), ("admin", globex.admin.email.clone())]
    {
        let mut browser = acme.sign_in(subject, json!({"email": address})).await;

        let choice = browser.get("/organisations").await;
        assert!(
            choice.html.contains(&acme.id.to_string())
                && !choice.html.contains(&globex.id.to_string())
        );
        assert_ne!(browser.choose(&choice, globex.id).await.status, 303);
        assert_eq!(browser.get("/console/people").await.status, 403);
    }
    let members = globex.api.get("/members").await.unwrap();
    assert_eq!(members["members"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_subject_stays_the_same_person_whatever_address_comes_with_it() {
    let acme = Company::new().await;
    acme.sign_in("analyst", json!({})).await;
    let mut browser = acme.sign_in("analyst", json!({"email": acme.admin.email})).await;
    let account = browser.get("/console/account").await.html;
    assert!(account.contains(&acme.email("analyst")) && !account.contains(&acme.admin.email));
}

#[tokio::test]
async fn the_same_subject_at_a_new_issuer_is_a_new_person() {
    let mut acme = Company::new().await;
    let agent = acme.agent("analyst", json!({})).await;
    let before = acme.person("analyst").await;

    acme.path.push_str("/next");
    acme.publish(json!({}));
    acme.set_provider(json!({})).await.unwrap();

    assert!(!is_let_in(&agent).await);
    acme.sign_in("analyst", json!({})).await;
    assert_ne!(acme.person("analyst").await["person_id"], before["person_id"]);
}

#[tokio::test]
async fn a_person_on_entra_is_known_by_their_object_id_and_may_have_no_email_claim() {
    let acme = Company::on_entra().await;
    let claims =
        json!({"oid": "object-1", "email": null, "preferred_username": acme.email("analyst")});
    acme.sign_in("pairwise-1", claims.clone()).await;
    acme.sign_in("pairwise-2", claims).await;
    assert_eq!(acme.role("analyst").await, Some(Role::Analyst));
    assert_eq!(acme.refusal("analyst", json!({"oid": "object-2"})).await, "address_taken");
}

#[tokio::test]
async fn a_person_whom_an_admin_removed_stays_out_until_let_back_in() {
    let acme = Company::new().await;
    acme.sign_in("analyst", json!({})).await;
    let id = text(&acme.person("analyst").await["person_id"]).to_owned();

    acme.api.delete(&format!("/members/{id}")).await.unwrap();
    assert_eq!(acme.refusal("analyst", json!({})).await, "removed");
    assert_eq!(acme.api.get("/company-sign-in").await.unwrap()["barred"][0]["person_id"], id);

    acme.api.post(&format!("/company-sign-in/people/{id}/readmit"), json!({})).await.unwrap();
    acme.sign_in("analyst", json!({})).await;
    let person = acme.person("analyst").await;
    assert_eq!([&person["person_id"], &person["role"]], [&id, "analyst"]);
}

async fn begin_link(acme: &Company, member: &Member, step: u64) -> Trip {
    let mut browser = Visitor::signed_in(&acme.stack.url, &member.email, &member.password).await;
    let confirm = browser.get(LINK).await.location;
    let asked = browser.get(&confirm).await;
    browser.give_code(&asked, &code(&member.totp_secret, step)).await;
    let form = browser.get(LINK).await;
    let sent = browser.submit(&form, LINK, &[]).await;
    Trip::new(browser, &sent)
}

#[tokio::test]
async fn a_member_links_their_company_account_by_signing_in_to_both() {
    let acme = Company::new().await;
    let auditor = acme.member(Role::Auditor).await;
    for (member, subject, password_status) in
        [(&auditor, "first", 401), (&acme.admin, "second", 303)]
    {
        let mut trip = begin_link(&acme, member, 0).await;
        assert!(acme.vouch(&mut trip, subject, json!({})).await.location.starts_with(LINK));

        let account = acme.sign_in(subject, json!({})).await.get("/console/account").await;
        assert!(account.html.contains(&member.email));
        let by_password =
            Visitor::new(&acme.stack.url).sign_in(&member.email, &member.password).await;
        assert_eq!(by_password.status, password_status);
    }
    assert_eq!(acme.api.get(&format!("/members/{}", auditor.id)).await.unwrap()["role"], "auditor");
}

#[tokio::test]
async fn a_linked_admin_keeps_their_password_only_while_they_are_an_admin() {
    let acme = Company::new().await;
    let (linked, local) = (acme.member(Role::Admin).await, acme.member(Role::Admin).await);
    acme.vouch(&mut begin_link(&acme, &linked, 0).await, "linked", json!({})).await;

    for (admin, status) in [(&linked, 401), (&local, 303)] {
        let path = format!("/members/{}/role", admin.id);
        acme.api.put(&path, json!({"role": "controller"})).await.unwrap();
        let page = Visitor::new(&acme.stack.url).sign_in(&admin.email, &admin.password).await;
        assert_eq!(page.status, status);
    }
    acme.sign_in("linked", json!({})).await;
}

#[tokio::test]
async fn linking_needs_a_fresh_sign_in_that_lasts_and_an_unused_company_account() {
    let acme = Company::new().await;
    let auditor = acme.member(Role::Auditor).await;
    assert!(auditor.browser.get(LINK).await.location.starts_with("/sign-in/second-factor"));

    acme.sign_in("analyst", json!({})).await;
    let mut trip = begin_link(&acme, &auditor, 0).await;
    let token = acme.key.sign(&acme.claims(&trip, "analyst", json!({})));
    assert_eq!(acme.refusal_of(&mut trip, &token).await, "already_linked");

    let mut trip = begin_link(&acme, &auditor, 1).await;
    trip.browser.console().post("/sign-out", &[]).await;
    let token = acme.key.sign(&acme.claims(&trip, "auditor", json!({})));
    assert_eq!(acme.refusal_of(&mut trip, &token).await, "state");
}
