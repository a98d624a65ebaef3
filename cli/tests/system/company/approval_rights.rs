//! Approval rights that come through a company need a second admin, and hold payments for a day.

use chrono::TimeDelta;
use domain::{Clock, Role, Timestamp};
use serde_json::{Value, json};

use super::{directory::Directory, provider::Company, text};
use crate::harness::Member;

async fn approve(by: &Member, kind: &str, waiting: &Value) {
    let path = format!("/console/company-sign-in/{kind}/{}/approve", text(&waiting["id"]));
    by.browser.post(&path, &[]).await;
}

async fn approve_person(acme: &Company, by: &Member) {
    let waiting = acme.api.get("/pending-grants").await.unwrap()["pending_grants"][0].take();
    assert_eq!(waiting["kind"], "group_mapping");
    by.browser
        .post(
            &format!("/console/pending-grants/{}/approve", text(&waiting["pending_grant_id"])),
            &[],
        )
        .await;
}

fn is_held_for_a_day(person: &Value) -> bool {
    let until: Timestamp = text(&person["payments_held_until"]).parse().unwrap();
    until - Clock::System.now() > TimeDelta::hours(23)
}

#[tokio::test]
async fn a_sole_admins_mapping_works_at_once_but_its_rights_release_no_payment_for_a_day() {
    let acme = Company::new().await;
    let mapping = [("group", "approvers"), ("role", "approver")];
    acme.admin.browser.post("/console/company-sign-in/groups", &mapping).await;
    acme.sign_in("approver", json!({"groups": ["approvers"]})).await;
    let person = acme.person("approver").await;
    assert!(person["role"] == "approver" && is_held_for_a_day(&person));
}

#[tokio::test]
async fn a_sole_admins_api_token_cannot_choose_which_group_or_provider_makes_approvers() {
    let acme = Company::new().await;
    let mapping = acme.map("approvers", Role::Approver).await;
    assert_eq!(acme.refusal("approver", json!({"groups": ["approvers"]})).await, "no_role");
    approve(&acme.admin, "groups", &mapping).await;

    let change = acme.set_provider(json!({"groups_claim": "teams"})).await.unwrap();
    let in_team = json!({"groups": [], "teams": ["approvers"]});
    assert_eq!(acme.refusal("approver", in_team.clone()).await, "no_role");

    approve(&acme.admin, "changes", &change).await;
    acme.sign_in("approver", in_team).await;
    assert_eq!(acme.role("approver").await, Some(Role::Approver));
}

#[tokio::test]
async fn a_mapping_and_then_each_person_waits_for_the_second_admin() {
    let acme = Company::new().await;
    let second = acme.member(Role::Admin).await;
    assert_eq!(acme.map("audit", Role::Auditor).await["pending"], false);
    let mapping = acme.map("approvers", Role::Approver).await;
    assert_eq!(mapping["pending"], true);
    let in_group = json!({"groups": ["approvers"]});

    approve(&acme.admin, "groups", &mapping).await;
    approve(&acme.member(Role::Controller).await, "groups", &mapping).await;
    assert_eq!(acme.refusal("approver", in_group.clone()).await, "no_role");

    approve(&second, "groups", &mapping).await;
    acme.sign_in("approver", in_group.clone()).await;
    approve_person(&acme, &acme.admin).await;
    acme.sign_in("approver", in_group).await;
    let person = acme.person("approver").await;
    assert_eq!([&person["role"], &person["pending_role"]], ["viewer", "approver"]);

    approve_person(&acme, &second).await;
    let person = acme.person("approver").await;
    assert!(person["role"] == "approver" && is_held_for_a_day(&person));
}

#[tokio::test]
async fn a_lost_group_goes_at_once_while_a_wider_role_waits_and_its_request_goes_with_it() {
    let acme = Company::new().await;
    acme.map_to_approve("approvers", Role::Approver).await;
    acme.map_to_approve("admins", Role::Admin).await;
    acme.sign_in("approver", json!({"groups": ["approvers"]})).await;
    acme.member(Role::Admin).await;

    acme.sign_in("approver", json!({"groups": ["admins", "staff"]})).await;
    let person = acme.person("approver").await;
    assert_eq!([&person["role"], &person["pending_role"]], ["analyst", "admin"]);

    acme.sign_in("approver", json!({})).await;
    assert_eq!(acme.person("approver").await["pending_role"], Value::Null);
}

#[tokio::test]
async fn removing_the_second_admin_does_not_lift_the_rule_that_day() {
    let acme = Company::new().await;
    let second = acme.member(Role::Admin).await;
    acme.api.delete(&format!("/members/{}", second.id)).await.unwrap();

    let mapping = acme.map("approvers", Role::Approver).await;
    approve(&acme.admin, "groups", &mapping).await;

    assert_eq!(acme.refusal("approver", json!({"groups": ["approvers"]})).await, "no_role");
}

#[tokio::test]
async fn a_change_of_provider_waits_for_the_second_admin_who_approves_what_they_were_shown() {
    let acme = Company::new().await;
    let second = acme.member(Role::Admin).await;
    let claim = async || {
        let status = acme.api.get("/company-sign-in").await.unwrap();
        text(&status["provider"]["settings"]["groups_claim"]).to_owned()
    };
    assert_eq!(
        acme.set_provider(json!({"client_secret": "a new one"})).await.unwrap()["pending"],
        false
    );

    let shown = acme.set_provider(json!({"groups_claim": "teams"})).await.unwrap();
    let swapped =
        acme.set_provider(json!({"groups_claim": "roles", "client_secret": null})).await.unwrap();
    approve(&second, "changes", &shown).await;
    approve(&acme.admin, "changes", &swapped).await;
    assert_eq!(claim().await, "groups");

    approve(&second, "changes", &swapped).await;
    assert_eq!(claim().await, "roles");
    acme.sign_in("analyst", json!({"groups": null, "roles": ["staff"]})).await;
}

#[tokio::test]
async fn the_maker_of_a_scim_token_cannot_approve_the_rights_that_it_brings_or_brings_back() {
    let acme = Company::with("", json!({"groups_claim": null})).await;
    let second = acme.member(Role::Admin).await;
    second
        .browser
        .post("/console/company-sign-in/groups", &[("group", "approvers"), ("role", "approver")])
        .await;
    approve(&acme.admin, "groups", &acme.api.get("/company-sign-in").await.unwrap()["mappings"][0])
        .await;
    let scim = Directory::of(&acme).await;
    let user = scim.user(&acme.email("approver"), "approver").await;
    scim.group("approvers", &[&user]).await;

    for _ in ["granted", "recovered"] {
        acme.sign_in("approver", json!({})).await;
        approve_person(&acme, &acme.admin).await;
        assert_eq!(acme.role("approver").await, Some(Role::Viewer));
        approve_person(&acme, &second).await;
        assert_eq!(acme.role("approver").await, Some(Role::Approver));

        scim.set_active(&user, false).await;
        scim.set_active(&user, true).await;
    }
}
