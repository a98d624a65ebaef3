//! Groups give roles, and take them away.

use domain::{Code, Role};
use serde_json::json;

use super::{directory::Directory, provider::Company, text};
use crate::oauth::{is_let_in, recorded};

#[tokio::test]
async fn a_person_in_no_mapped_group_is_refused_unless_there_is_a_default_role() {
    let acme = Company::new().await;
    for groups in [json!(["sales"]), json!(["Staff"]), json!(null)] {
        assert_eq!(acme.refusal("seller", json!({"groups": groups})).await, "no_role");
    }
    assert_eq!(acme.role("seller").await, None);

    acme.set_provider(json!({"default_role": "viewer"})).await.unwrap();
    acme.sign_in("seller", json!({"groups": "sales"})).await;
    assert_eq!(acme.role("seller").await, Some(Role::Viewer));
}

#[tokio::test]
async fn losing_a_group_takes_effect_at_the_next_sign_in() {
    let acme = Company::new().await;
    acme.map("books", Role::Accountant).await;
    let agent = acme.agent("clerk", json!({"groups": ["staff", "books"]})).await;
    assert_eq!(acme.role("clerk").await, Some(Role::Accountant));

    acme.sign_in("clerk", json!({})).await;
    assert_eq!(acme.role("clerk").await, Some(Role::Analyst));
    assert!(is_let_in(&agent).await);

    assert_eq!(acme.refusal("clerk", json!({"groups": null})).await, "no_role");
    assert!(!is_let_in(&agent).await);

    acme.sign_in("clerk", json!({})).await;
    assert_eq!(acme.role("clerk").await, Some(Role::Analyst));
    assert!(!is_let_in(&agent).await);
}

#[tokio::test]
async fn removing_a_mapping_takes_its_role_away_at_once() {
    let acme = Company::new().await;
    let mapping = acme.map("audit", Role::Auditor).await;
    let agent = acme.agent("auditor", json!({"groups": ["audit"]})).await;
    agent.call("query_audit", json!({})).await.unwrap();

    acme.api.delete(&format!("/group-mappings/{}", text(&mapping["id"]))).await.unwrap();

    assert!(!is_let_in(&agent).await);
}

#[tokio::test]
async fn an_admins_choice_of_role_stands_until_the_groups_give_another() {
    let acme = Company::new().await;
    acme.map("audit", Role::Auditor).await;
    acme.sign_in("analyst", json!({})).await;
    let path = format!("/members/{}/role", text(&acme.person("analyst").await["person_id"]));
    acme.api.put(&path, json!({"role": "viewer"})).await.unwrap();

    acme.sign_in("analyst", json!({})).await;
    assert_eq!(acme.role("analyst").await, Some(Role::Viewer));
    acme.sign_in("analyst", json!({"groups": ["audit"]})).await;
    assert_eq!(acme.role("analyst").await, Some(Role::Auditor));
}

#[tokio::test]
async fn a_person_in_too_many_entra_groups_is_told_so_unless_scim_knows_them() {
    let acme = Company::on_entra().await;
    let sources = json!({"src1": {"endpoint": acme.serve("member-objects", &json!({}))}});
    let overage = json!({"oid": "analyst", "groups": null, "_claim_names": {"groups": "src1"}, "_claim_sources": sources});
    assert_eq!(acme.refusal("analyst", overage.clone()).await, "group_overage");

    let scim = Directory::of(&acme).await;
    scim.group("staff", &[&scim.user(&acme.email("analyst"), "analyst").await]).await;
    acme.sign_in("analyst", overage).await;
    assert_eq!(acme.role("analyst").await, Some(Role::Analyst));
    assert_eq!(acme.site.fetches(&format!("{}/member-objects", acme.path)), 0);
}

#[tokio::test]
async fn the_last_admin_cannot_be_unmapped_but_is_locked_out_on_losing_the_group() {
    let acme = Company::new().await;
    let (mapping, in_group) =
        (acme.map_to_approve("admins", Role::Admin).await, json!({"groups": ["admins"]}));
    let mut browser = acme.sign_in("boss", in_group.clone()).await;
    browser.console_form(&format!("/console/people/{}/remove", acme.admin.id), &[]).await;
    assert_eq!(acme.api.get("/me").await.unwrap_err().code, Code::InvalidToken);

    for path in [format!("groups/{}/remove", text(&mapping["id"])), "disconnect".to_owned()] {
        let page = browser.console_form(&format!("/console/company-sign-in/{path}"), &[]).await;
        assert!(page.html.contains("Make someone else an admin first"), "{path}");
    }

    assert_eq!(acme.refusal("boss", json!({})).await, "last_admin");
    assert!(!browser.is_signed_in().await);
    recorded(&acme, "last_admin_locked_out", 1).await;
    assert_eq!(acme.sign_in("boss", in_group).await.get("/console/people").await.status, 200);
}

#[tokio::test]
async fn a_promotion_by_hand_outlasts_a_new_default_or_a_new_group_but_not_a_lost_group() {
    let acme = Company::with("", json!({"default_role": "viewer"})).await;
    acme.sign_in("boss", json!({"groups": []})).await;
    let path = format!("/console/people/{}/role", text(&acme.person("boss").await["person_id"]));
    acme.admin.browser.post(&path, &[("role", "controller")]).await;

    acme.set_provider(json!({"default_role": "auditor"})).await.unwrap();
    acme.sign_in("boss", json!({})).await;
    assert_eq!(acme.role("boss").await, Some(Role::Controller));

    acme.sign_in("boss", json!({"groups": []})).await;
    assert_eq!(acme.role("boss").await, Some(Role::Auditor));
}
