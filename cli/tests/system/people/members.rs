use counterfoil::dev::Provisioner;
use domain::{Code, Peer, Role};
use serde_json::json;

use super::{NEW_PASSWORD, Visitor, invite, member, recorded, text};
use crate::harness::{Agent, Stack};

#[tokio::test]
async fn a_role_change_and_a_removal_bite_on_the_next_call_on_every_replica() {
    let stack = Stack::shared().await;
    let acme = stack.tenant().await;
    let auditor = acme.member(Role::Auditor).await;
    let auth = stack.replica(Peer::Auth, &[]).await;
    let edge = stack.replica(Peer::Edge, &[("PEER_AUTH", &auth.address)]).await;
    let agents =
        [auditor.agent.clone(), Agent::new(&format!("http://{}", edge.address), &auditor.token)];
    let refusals = async || {
        let refusal =
            async |agent: &Agent| agent.call("query_audit", json!({})).await.err().map(|e| e.code);
        [refusal(&agents[0]).await, refusal(&agents[1]).await]
    };
    assert_eq!(refusals().await, [None, None]);

    acme.api
        .put(&format!("/members/{}/role", auditor.id), json!({"role": "viewer"}))
        .await
        .unwrap();
    assert_eq!(refusals().await, [Some(Code::Forbidden); 2]);

    acme.api.delete(&format!("/members/{}", auditor.id)).await.unwrap();
    assert_eq!(refusals().await, [Some(Code::InvalidToken); 2]);
    assert_eq!(auditor.browser.get("/console/account").await.status, 303);
    assert_eq!(
        Visitor::new(&stack.url).sign_in(&auditor.email, &auditor.password).await.status,
        401
    );
    let changed = recorded(&acme, "member.role_changed", 1).await.remove(0);
    assert_eq!(
        (&changed.facts["from"], &changed.facts["to"]),
        (&json!("auditor"), &json!("viewer"))
    );
    assert_eq!(
        recorded(&acme, "member.removed", 1).await.remove(0).actor.unwrap().person,
        acme.admin.id
    );
}

#[tokio::test]
async fn someone_invited_back_gets_none_of_their_old_access() {
    let acme = Stack::shared().await.tenant().await;
    let analyst = acme.member(Role::Analyst).await;
    acme.api.delete(&format!("/members/{}", analyst.id)).await.unwrap();

    let mut browser = Visitor::new(&acme.stack.url);
    browser.redeem(&invite(&acme, &analyst.email, "viewer").await, NEW_PASSWORD).await;

    assert!(browser.is_signed_in().await);
    assert_eq!(member(&acme, &analyst.email).await["has_second_factor"], false);
    assert_eq!(
        analyst.agent.rpc("tools/list", json!({})).await.unwrap_err().code,
        Code::InvalidToken
    );
}

#[tokio::test]
async fn the_last_admin_cannot_go_even_if_two_remove_each_other_at_once() {
    let acme = Stack::shared().await.tenant().await;
    let own = format!("/members/{}", acme.admin.id);
    assert_eq!(acme.api.delete(&own).await.unwrap_err().code, Code::Conflict);
    let demotion = acme.api.put(&format!("{own}/role"), json!({"role": "controller"})).await;
    assert_eq!(demotion.unwrap_err().code, Code::Conflict);

    let second = acme.member(Role::Admin).await;
    let [remove_first, remove_second] =
        [acme.admin.id, second.id].map(|id| format!("/console/people/{id}/remove"));
    tokio::join!(
        second.browser.post(&remove_first, &[]),
        acme.admin.browser.post(&remove_second, &[])
    );

    let admins =
        sqlx::query_scalar("select count(*) from auth.current_members where tenant_id = $1");
    let admins: i64 = admins.bind(acme.id).fetch_one(&mut acme.stack.sql().await).await.unwrap();
    assert_eq!(admins, 1);
}

#[tokio::test]
async fn only_an_admin_of_the_same_organisation_manages_a_member() {
    let stack = Stack::shared().await;
    let (acme, globex) = (stack.tenant().await, stack.tenant().await);
    let (viewer, controller) =
        (acme.member(Role::Viewer).await, acme.member(Role::Controller).await);
    let path = format!("/members/{}", viewer.id);

    for refused in [
        globex.api.get(&path).await,
        globex.api.put(&format!("{path}/role"), json!({"role": "analyst"})).await,
        globex.api.post(&format!("{path}/reset-link"), json!({})).await,
        globex.api.delete(&path).await,
    ] {
        assert_eq!(refused.unwrap_err().code, Code::NotFound);
    }
    for action in ["role", "reset", "remove"] {
        let path = format!("/console/people/{}/{action}", viewer.id);
        assert_eq!(controller.browser.post(&path, &[("role", "analyst")]).await.status, 403);
    }
    assert_eq!(acme.api.get(&path).await.unwrap()["role"], "viewer");
}

#[tokio::test]
async fn a_long_list_of_members_comes_in_pages() {
    let acme = Stack::shared().await.tenant().await;
    let provisioner = Provisioner::connect(&acme.stack.dir).await.unwrap();
    for number in 0..104 {
        provisioner
            .add(acme.id, &format!("viewer-{number:03}@paged.example"), Role::Viewer, None)
            .await
            .unwrap();
    }

    let first = acme.api.get("/members?search=PAGED").await.unwrap();
    let rest = acme
        .api
        .get(&format!("/members?search=PAGED&cursor={}", text(&first["next_cursor"])))
        .await
        .unwrap();

    let sizes = [&first, &rest].map(|page| page["members"].as_array().unwrap().len());
    assert_eq!(sizes, [100, 4]);
    assert_eq!(rest["members"][0]["email"], "viewer-100@paged.example");
    assert!(rest["next_cursor"].is_null());
}
