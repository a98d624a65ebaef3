//! Granting or recovering the right to approve needs a second admin, and holds payments for a day.

use chrono::TimeDelta;
use domain::{Clock, Peer, Role, Timestamp};
use serde_json::{Value, json};

use super::{NEW_PASSWORD, Visitor, age, invite, member, recorded, reset_link, text};
use crate::harness::{Member, Stack, Tenant};

async fn two_admins() -> (Tenant<'static>, Member) {
    let acme = Stack::shared().await.tenant().await;
    let second = acme.member(Role::Admin).await;
    (acme, second)
}

async fn set_role(tenant: &Tenant<'_>, person: &Member, role: &str) -> Value {
    tenant.api.put(&format!("/members/{}/role", person.id), json!({"role": role})).await.unwrap()
}

async fn decide(by: &Member, asked: &Value, decision: &str) {
    let path = format!("/console/pending-grants/{}/{decision}", text(&asked["pending_grant_id"]));
    by.browser.post(&path, &[]).await;
}

async fn redeem(tenant: &Tenant<'_>, link: &Value) -> u16 {
    Visitor::new(&tenant.stack.url).redeem(link, NEW_PASSWORD).await.status
}

/// As another service reads it.
async fn is_held_for_a_day(tenant: &Tenant<'_>, email: &str) -> bool {
    let mut recon = tenant.stack.sql_as(Peer::Recon).await;
    let enter = sqlx::query("select set_config('counterfoil.tenant', $1::text, false)");
    enter.bind(tenant.id).execute(&mut recon).await.unwrap();
    let mark =
        sqlx::query_scalar("select payments_held_until from auth.current_members where email = $1");
    let until: Option<Timestamp> = mark.bind(email).fetch_one(&mut recon).await.unwrap();
    until.is_some_and(|until| until - Clock::System.now() > TimeDelta::hours(23))
}

#[tokio::test]
async fn a_sole_admin_grants_at_once_but_payments_still_wait() {
    let acme = Stack::shared().await.tenant().await;
    let analyst = acme.member(Role::Analyst).await;
    assert!(!is_held_for_a_day(&acme, &analyst.email).await);

    let path = format!("/console/people/{}/role", analyst.id);
    acme.admin.browser.post(&path, &[("role", "approver")]).await;

    assert_eq!(member(&acme, &analyst.email).await["role"], "approver");
    assert!(is_held_for_a_day(&acme, &analyst.email).await);
}

#[tokio::test]
async fn a_sole_admins_api_token_only_asks_and_the_admin_confirms_in_person() {
    let acme = Stack::shared().await.tenant().await;
    let (analyst, approver) = (acme.member(Role::Analyst).await, acme.member(Role::Approver).await);
    let email = format!("admin-to-be@{}.example", acme.slug);

    let role = set_role(&acme, &analyst, "controller").await;
    assert_eq!(member(&acme, &analyst.email).await["role"], "analyst");
    decide(&acme.admin, &role, "approve").await;
    assert_eq!(member(&acme, &analyst.email).await["role"], "controller");

    for link in [reset_link(&acme, approver.id).await, invite(&acme, &email, "admin").await] {
        assert_eq!(redeem(&acme, &link).await, 409);
        decide(&acme.admin, &link, "approve").await;
        assert_eq!(redeem(&acme, &link).await, 303);
    }
}

#[tokio::test]
async fn a_role_waits_for_the_second_admin_and_is_taken_away_without_one() {
    let (acme, second) = two_admins().await;
    let (analyst, controller) =
        (acme.member(Role::Analyst).await, acme.member(Role::Controller).await);

    let asked = set_role(&acme, &analyst, "controller").await;
    assert_eq!(set_role(&acme, &analyst, "controller").await, asked, "asking twice is asking once");
    decide(&acme.admin, &asked, "approve").await;
    decide(&controller, &asked, "approve").await;
    decide(&acme.stack.tenant().await.admin, &asked, "approve").await;
    assert_eq!(member(&acme, &analyst.email).await["role"], "analyst");

    decide(&second, &asked, "approve").await;
    assert_eq!(member(&acme, &analyst.email).await["role"], "controller");
    assert!(is_held_for_a_day(&acme, &analyst.email).await);
    assert_eq!(
        recorded(&acme, "grant.approved", 1).await.remove(0).actor.unwrap().person,
        second.id
    );

    assert!(set_role(&acme, &analyst, "admin").await["pending_grant_id"].is_string());
    set_role(&acme, &analyst, "viewer").await;
    let demoted = member(&acme, &analyst.email).await;
    assert_eq!((&demoted["role"], &demoted["pending_role"]), (&json!("viewer"), &json!(null)));
}

#[tokio::test]
async fn an_approval_covers_only_the_role_that_was_shown() {
    let (acme, second) = two_admins().await;
    let analyst = acme.member(Role::Analyst).await;
    let shown = set_role(&acme, &analyst, "approver").await;
    let swapped = set_role(&acme, &analyst, "admin").await;

    decide(&second, &shown, "approve").await;
    age(&acme, "update auth.pending_grants set expires_at = asked_at where tenant_id = $1").await;
    decide(&second, &swapped, "approve").await;

    assert_eq!(member(&acme, &analyst.email).await["role"], "analyst");
}

#[tokio::test]
async fn an_invitation_to_approve_works_only_once_the_second_admin_agrees() {
    let (acme, second) = two_admins().await;
    let email = format!("approver@{}.example", acme.slug);
    assert_eq!(redeem(&acme, &invite(&acme, &format!("v-{email}"), "viewer").await).await, 303);

    let declined = invite(&acme, &email, "approver").await;
    assert_eq!(redeem(&acme, &declined).await, 409);
    decide(&second, &declined, "decline").await;
    assert_eq!(redeem(&acme, &declined).await, 404);

    let link = invite(&acme, &email, "approver").await;
    decide(&acme.admin, &link, "approve").await;
    assert_eq!(redeem(&acme, &link).await, 409);
    decide(&second, &link, "approve").await;
    assert_eq!(redeem(&acme, &link).await, 303);
    assert!(is_held_for_a_day(&acme, &email).await);
}

#[tokio::test]
async fn resetting_an_approver_needs_the_second_admin_and_holds_their_payments() {
    let (acme, second) = two_admins().await;
    let approver = acme.member(Role::Approver).await;

    let link = reset_link(&acme, approver.id).await;
    assert_eq!(redeem(&acme, &link).await, 409);
    assert_eq!(redeem(&acme, &reset_link(&acme, second.id).await).await, 409);
    assert!(!is_held_for_a_day(&acme, &approver.email).await);

    decide(&second, &link, "approve").await;
    assert_eq!(redeem(&acme, &link).await, 303);
    assert!(is_held_for_a_day(&acme, &approver.email).await);
}

#[tokio::test]
async fn a_reset_link_made_for_a_viewer_does_not_open_the_approver_they_become() {
    let (acme, second) = two_admins().await;
    let viewer = acme.member(Role::Viewer).await;
    let kept = reset_link(&acme, viewer.id).await;

    decide(&second, &set_role(&acme, &viewer, "approver").await, "approve").await;

    assert_eq!(redeem(&acme, &kept).await, 404);
}

#[tokio::test]
async fn resetting_someone_who_waits_for_a_role_does_not_win_that_role() {
    let (acme, second) = two_admins().await;
    let viewer = acme.member(Role::Viewer).await;
    let asked = set_role(&acme, &viewer, "approver").await;

    assert_eq!(redeem(&acme, &reset_link(&acme, viewer.id).await).await, 303);
    decide(&second, &asked, "approve").await;

    assert_eq!(member(&acme, &viewer.email).await["role"], "viewer");
}

#[tokio::test]
async fn removing_or_demoting_the_second_admin_lifts_the_rule_only_after_a_day() {
    for remove in [true, false] {
        let (acme, second) = two_admins().await;
        let analyst = acme.member(Role::Analyst).await;
        if remove {
            acme.api.delete(&format!("/members/{}", second.id)).await.unwrap();
        } else {
            set_role(&acme, &second, "controller").await;
        }
        assert_ne!(second.browser.get("/console/people").await.status, 200);

        let asked = set_role(&acme, &analyst, "approver").await;
        age(&acme, "update auth.members set admin_until = admin_until - interval '23 hours' where tenant_id = $1").await;
        decide(&acme.admin, &asked, "approve").await;
        let waiting = acme.api.get("/pending-grants").await.unwrap();
        assert!(text(&waiting["pending_grants"][0]["blocked"]).contains("You can approve it from"));

        age(&acme, "update auth.members set admin_until = admin_until - interval '1 hour' where tenant_id = $1").await;
        decide(&acme.admin, &asked, "approve").await;
        assert_eq!(member(&acme, &analyst.email).await["role"], "approver");
    }
}

#[tokio::test]
async fn what_an_admin_had_under_way_goes_with_them() {
    let (acme, second) = two_admins().await;
    let analyst = acme.member(Role::Analyst).await;
    let link = invite(&acme, "friend@leaver.example", "accountant").await;
    let asked = set_role(&acme, &analyst, "admin").await;

    second.browser.post(&format!("/console/people/{}/remove", acme.admin.id), &[]).await;

    assert_eq!(redeem(&acme, &link).await, 404);
    decide(&second, &asked, "approve").await;
    assert_eq!(analyst.browser.get("/console/people").await.status, 403);
}
