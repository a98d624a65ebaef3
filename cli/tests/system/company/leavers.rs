//! What SCIM does to access.

use domain::Role;
use reqwest::Method;
use serde_json::json;

use super::{directory::Directory, provider::Company, text};
use crate::{
    harness::Agent,
    oauth::{Front, app::App, is_let_in, recorded},
    people::Visitor,
};

#[tokio::test]
async fn each_kind_of_deactivation_bites_on_the_very_next_call_to_either_replica() {
    let acme = Company::new().await;
    let (app, other) = (App::register(&acme.stack.url).await, Front::start(acme.stack, &[]).await);
    let here = Directory::of(&acme).await;
    let there = Directory { url: other.url.clone(), ..here.clone() };

    for (way, scim) in [("entra", &here), ("okta", &there), ("put", &here), ("delete", &there)] {
        let path = format!("/Users/{}", scim.user(way, way).await);
        let browser = acme.sign_in(way, json!({})).await;
        let tokens = app.connect(&browser.console(), &[]).await;
        let agents: [Agent; 2] = [app.agent(&tokens), app.at(&other.url).agent(&tokens)];
        assert!(is_let_in(&agents[0]).await && is_let_in(&agents[1]).await);

        match way {
            "entra" => {
                scim.patch(&path, json!([{"op": "Replace", "path": "active", "value": "False"}]))
                    .await
            }
            "okta" => {
                scim.patch(&path, json!([{"op": "replace", "value": {"active": false}}])).await
            }
            "put" => scim.send(Method::PUT, &path, json!({"userName": way, "active": false})).await,
            _ => scim.send(Method::DELETE, &path, "").await,
        };

        assert!(!is_let_in(&agents[0]).await && !is_let_in(&agents[1]).await, "{way}");
        assert!(!browser.is_signed_in().await);
        assert_eq!(app.refresh(&tokens, &[]).await.status, 400);
        assert_eq!(acme.refusal(way, json!({})).await, "deactivated", "{way}");
    }
    assert!(
        recorded(&acme, "member.removed", 4)
            .await
            .iter()
            .all(|record| record.facts["via"] == "scim")
    );
}

#[tokio::test]
async fn a_reactivated_person_is_the_same_member_but_their_old_tokens_stay_dead() {
    let acme = Company::new().await;
    let scim = Directory::of(&acme).await;
    let agent = acme.agent("analyst", json!({})).await;
    let (before, user) = (acme.person("analyst").await, scim.user("analyst", "analyst").await);

    scim.set_active(&user, false).await;
    let silent = json!({"userName": "analyst", "externalId": "analyst"});
    assert_eq!(
        scim.send(Method::PUT, &format!("/Users/{user}"), silent).await.json["active"],
        false
    );
    scim.set_active(&user, true).await;

    acme.sign_in("analyst", json!({})).await;
    assert_eq!(acme.person("analyst").await["person_id"], before["person_id"]);
    assert!(!is_let_in(&agent).await);
}

#[tokio::test]
async fn an_address_gives_no_groups_and_no_way_into_a_local_account() {
    let acme = Company::with("", json!({"groups_claim": null})).await;
    let (scim, local) = (Directory::of(&acme).await, acme.member(Role::Controller).await);
    let by_address = scim.user(&acme.email("analyst"), "a-nickname").await;
    scim.group("staff", &[&by_address, &scim.user(&local.email, "other").await]).await;

    assert_eq!(acme.refusal("analyst", json!({})).await, "no_role");
    assert_eq!(acme.refusal("other", json!({"email": local.email})).await, "address_taken");
    assert_eq!(
        acme.api.get(&format!("/members/{}", local.id)).await.unwrap()["role"],
        "controller"
    );

    scim.patch(
        &format!("/Users/{by_address}"),
        json!([{"op": "Replace", "path": "externalId", "value": "analyst"}]),
    )
    .await;
    acme.sign_in("analyst", json!({})).await;
    assert_eq!(acme.api.get("/scim").await.unwrap()["linked_users"], 1);
}

#[tokio::test]
async fn an_address_is_enough_to_end_access_even_after_a_rename_and_only_in_its_tenant() {
    let (acme, globex) = (Company::new().await, Company::new().await);
    let (scim, local) = (Directory::of(&acme).await, acme.member(Role::Accountant).await);
    let mut users = Vec::new();
    for address in [&acme.email("analyst"), &local.email.to_uppercase(), &globex.admin.email] {
        users.push(scim.user(address, &format!("nickname-{}", users.len())).await);
    }
    let agent = acme.agent("analyst", json!({})).await;
    assert_eq!(acme.api.get("/scim").await.unwrap()["uncovered_members"], 1);

    for user in &users {
        // Entra renames a user whom it deletes.
        scim.patch(
            &format!("/Users/{user}"),
            json!([{"op": "Replace", "path": "userName", "value": user}]),
        )
        .await;
        scim.set_active(user, false).await;
    }

    assert!(!is_let_in(&agent).await && !is_let_in(&local.agent).await);
    assert_eq!(
        Visitor::new(&acme.stack.url).sign_in(&local.email, &local.password).await.status,
        401
    );
    assert_eq!(acme.refusal("analyst", json!({})).await, "deactivated");
    assert!(is_let_in(&globex.admin.agent).await);
}

#[tokio::test]
async fn a_leavers_record_does_not_touch_the_newcomer_who_gets_their_address() {
    let acme = Company::new().await;
    let scim = Directory::of(&acme).await;
    let (address, leaver) =
        (json!({"email": acme.email("desk")}), scim.user(&acme.email("desk"), "leaver").await);
    acme.sign_in("leaver", address.clone()).await;
    scim.set_active(&leaver, false).await;

    let agent = acme.agent("newcomer", address).await;
    scim.set_active(&leaver, false).await;
    scim.send(Method::DELETE, &format!("/Users/{leaver}"), "").await;

    assert!(is_let_in(&agent).await);
}

#[tokio::test]
async fn losing_a_group_through_scim_takes_effect_at_once_wherever_it_came_from() {
    for claim in [json!("groups"), json!(null)] {
        let acme = Company::with("", json!({"groups_claim": claim})).await;
        let scim = Directory::of(&acme).await;
        acme.map("AAAAAAAA-0000-0000-0000-000000000001", Role::Accountant).await;
        let (user, object_id) =
            (scim.user("clerk", "clerk").await, "aaaaaaaa-0000-0000-0000-000000000001");
        let books =
            json!({"displayName": "Books", "externalId": object_id, "members": [{"value": user}]});
        let books = format!("/Groups/{}", scim.post("/Groups", books).await.text("id"));
        let staff = scim.group("staff", &[&user]).await;
        let agent = acme.agent("clerk", json!({"groups": ["staff", object_id]})).await;
        assert_eq!(acme.role("clerk").await, Some(Role::Accountant));

        scim.patch(
            &books,
            json!([{"op": "Remove", "path": "members", "value": [{"value": user}]}]),
        )
        .await;
        assert_eq!(acme.role("clerk").await, Some(Role::Analyst));

        scim.patch(&books, json!([{"op": "Add", "path": "members", "value": [{"value": user}]}]))
            .await;
        let gained = if claim.is_null() { Role::Accountant } else { Role::Analyst };
        assert_eq!(acme.role("clerk").await, Some(gained));

        scim.send(Method::DELETE, &books, "").await;
        scim.send(Method::DELETE, &format!("/Groups/{staff}"), "").await;
        assert!(!is_let_in(&agent).await);
    }
}

#[tokio::test]
async fn the_last_admin_loses_their_access_too_and_an_alert_says_so() {
    let acme = Company::new().await;
    let scim = Directory::of(&acme).await;

    scim.set_active(&scim.user(&acme.admin.email, "admin").await, false).await;

    assert!(!is_let_in(&acme.admin.agent).await);
    assert_eq!(
        Visitor::new(&acme.stack.url).sign_in(&acme.admin.email, &acme.admin.password).await.status,
        401
    );
    assert_eq!(scim.get("/Users").await.status, 401);
    recorded(&acme, "last_admin_locked_out", 1).await;
}

#[tokio::test]
async fn a_token_opens_one_tenants_scim_alone_until_it_is_revoked_or_its_maker_steps_down() {
    let (acme, globex) = (Company::new().await, Company::new().await);
    let (first, second, theirs) =
        (Directory::of(&acme).await, Directory::of(&acme).await, Directory::of(&globex).await);
    let user = first.user("clerk", "clerk").await;

    assert_eq!(theirs.send(Method::DELETE, &format!("/Users/{user}"), "").await.status, 404);
    assert_eq!(theirs.get("/Users").await.json["totalResults"], 0);
    let group = theirs.group("staff", &[&user]).await;
    assert_eq!(theirs.get(&format!("/Groups/{group}")).await.json["members"], json!([]));
    assert!(!is_let_in(&Agent::new(&acme.stack.url, &first.token)).await);
    let refused =
        Directory { token: acme.admin.token.clone(), ..first.clone() }.get("/Users").await;
    assert!(refused.status == 401 && refused.headers["www-authenticate"] == "Bearer");

    let listed = acme.api.get("/scim").await.unwrap()["tokens"].take();
    assert!(listed[0]["used_at"].is_string() && listed[1]["used_at"].is_null());
    let revoke = format!("/scim/tokens/{}", text(&listed[0]["id"]));
    globex.api.delete(&revoke).await.unwrap_err();
    acme.api.delete(&revoke).await.unwrap();
    assert_eq!([first.get("/Users").await.status, second.get("/Users").await.status], [401, 200]);

    let other = acme.member(Role::Admin).await;
    other
        .browser
        .post(&format!("/console/people/{}/role", acme.admin.id), &[("role", "viewer")])
        .await;
    assert_eq!(second.get("/Users").await.status, 401);
    assert!(
        other.browser.get("/console/company-sign-in/scim").await.html.contains("No token works")
    );
}

#[tokio::test]
async fn a_leaver_with_a_local_account_besides_loses_both() {
    let acme = Company::new().await;
    let (scim, local) = (Directory::of(&acme).await, acme.member(Role::Accountant).await);
    let user = scim.user(&local.email, "alias").await;
    let agent = acme.agent("alias", json!({})).await;

    scim.set_active(&user, false).await;

    assert!(!is_let_in(&agent).await && !is_let_in(&local.agent).await);
}

#[tokio::test]
async fn an_open_invitation_is_no_way_back_for_someone_who_was_removed_or_has_left() {
    let acme = Company::new().await;
    let scim = Directory::of(&acme).await;
    let mut links = Vec::new();
    for (name, status) in [("removed", 404), ("leaver", 404), ("newcomer", 303)] {
        let new = json!({"email": acme.email(name), "role": "accountant"});
        links.push((acme.api.post("/invitations", new).await.unwrap(), status));
    }

    acme.sign_in("removed", json!({})).await;
    let person = acme.person("removed").await;
    acme.api.delete(&format!("/members/{}", text(&person["person_id"]))).await.unwrap();
    scim.set_active(&scim.user(&acme.email("leaver"), "leaver").await, false).await;

    for (link, status) in links {
        let page = Visitor::new(&acme.stack.url).redeem(&link, "ledger otter umbrella").await;
        assert_eq!(page.status, status, "{link}");
    }
}
