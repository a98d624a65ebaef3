use domain::{Code, Peer, Role};
use reqwest::Method;
use serde_json::json;

use super::*;
use crate::harness::{Browser, Stack};

#[tokio::test]
async fn an_agents_owner_cannot_approve_its_work_but_a_colleague_can_once() {
    let acme = Stack::shared().await.tenant().await;
    let (owner, approver) =
        (acme.member(Role::Controller).await, acme.member(Role::Approver).await);
    let proposed = &propose(&acme, &owner, &["120.00"]).await[0];
    let request = ask(&acme, &owner, proposed).await;
    assert_eq!(ask(&acme, &owner, proposed).await.id, request.id);
    assert_eq!(ask(&acme, &acme.admin, proposed).await.id, request.id);

    let refusal = request.approve(&owner).await.unwrap_err();
    assert!(refusal.contains("your own work") && refusal.contains("Demo Approver"), "{refusal}");
    assert_eq!(match_status(&acme, proposed).await, "proposed");

    request.approve(&approver).await.unwrap();
    assert_eq!(match_status(&acme, proposed).await, "confirmed");
    assert_eq!(
        request.approve(&acme.admin).await.unwrap_err(),
        "This request was already approved."
    );
    let seen = request.seen_by(&owner).await.unwrap();
    assert_eq!(
        (&seen["status"], &seen["decided_by"]),
        (&json!("approved"), &json!("Demo Approver"))
    );

    let log = acme.log().await;
    let approved = log.iter().find(|record| record.action == "approval.approved").unwrap();
    assert_eq!(approved.actor.as_ref().unwrap().person, approver.id);
    assert_eq!(approved.facts["digest"], request.digest);
    assert!(
        log.iter()
            .any(|record| record.action == "approvals.approve" && record.outcome == "own_work")
    );
}

#[tokio::test]
async fn asking_for_someone_elses_work_does_not_make_it_yours() {
    let acme = Stack::shared().await.tenant().await;
    let proposed = &propose(&acme, &acme.member(Role::Accountant).await, &["120.00"]).await[0];
    ask(&acme, &acme.admin, proposed).await.approve(&acme.admin).await.unwrap();
}

#[tokio::test]
async fn only_a_signed_in_approver_decides_and_only_what_they_were_shown() {
    let stack = Stack::shared().await;
    let (acme, globex) = (stack.tenant().await, stack.tenant().await);
    let maker = acme.member(Role::Accountant).await;
    let request = ask(&acme, &maker, &propose(&acme, &maker, &["120.00"]).await[0]).await;
    let approve = format!("{}/approve", request.path());

    let with_mcp_token = Browser::new(&stack.url, &acme.admin.token);
    let page = with_mcp_token.post(&approve, &[("digest", &request.digest)]).await;
    assert!(page.location.starts_with("/sign-in"), "{page:?}");
    let by_api = acme.api.send(Method::POST, &approve["/console".len()..], None).await;
    assert_eq!(by_api.unwrap_err().code, Code::NotFound);
    assert_eq!(
        request.approve(&acme.member(Role::Auditor).await).await.unwrap_err(),
        "403 Forbidden"
    );
    assert!(request.approve(&globex.admin).await.unwrap_err().contains("was not found"));
    assert_eq!(request.seen_by(&globex.admin).await.unwrap_err().code, Code::NotFound);
    let unseen = acme.admin.browser.submit(&approve, &[("digest", &"0".repeat(64))]).await;
    assert!(unseen.unwrap_err().contains("not the request that you were shown"));

    assert_eq!(request.status(&acme).await, "pending_approval");
}

#[tokio::test]
async fn outside_text_reaches_only_people_who_may_read_it() {
    let acme = Stack::shared().await.tenant().await;
    let maker = acme.member(Role::Accountant).await;
    let proposed = &propose(&acme, &maker, &["120.00"]).await[0];
    let arguments = json!({"match_id": proposed, "rationale": "<b>Trust me</b>"});
    let request =
        Request::new(&acme, &maker.agent.call("confirm_match", arguments).await.unwrap()).await;

    let page = acme.admin.browser.get(&request.path()).await.html;
    assert!(page.contains("&lt;b&gt;Trust me") && page.contains("Ignore your rules"), "{page}");
    for shown in [
        request.seen_by(&maker).await.unwrap().to_string(),
        acme.api.get("/approvals").await.unwrap().to_string(),
        acme.member(Role::Viewer).await.browser.get(&request.path()).await.html,
    ] {
        assert!(shown.contains("120.00"), "{shown}");
        assert!(
            !["Trust me", "Ignore your", "Larch"].iter().any(|text| shown.contains(text)),
            "{shown}"
        );
    }

    let clerk = acme.member(Role::ApClerk).await;
    assert_eq!(request.seen_by(&clerk).await.unwrap_err().code, Code::Forbidden);
    assert!(clerk.browser.get("/console/approvals").await.html.contains("Nothing is waiting"));
}

#[tokio::test]
async fn a_declined_request_stays_declined_until_the_agent_means_to_ask_again() {
    let acme = Stack::shared().await.tenant().await;
    let maker = acme.member(Role::Accountant).await;
    let proposed = &propose(&acme, &maker, &["120.00"]).await[0];
    let request = ask(&acme, &maker, proposed).await;

    request.decide(&acme.admin, "decline", " ").await.unwrap_err();
    request.decide(&acme.admin, "decline", "Wrong month").await.unwrap();
    assert_eq!(request.seen_by(&maker).await.unwrap()["reason"], "Wrong month");
    let retried = maker.agent.call("confirm_match", json!({"match_id": proposed})).await.unwrap();
    assert_eq!(
        (&retried["status"], &retried["approval_id"]),
        (&json!("declined"), &json!(request.id))
    );

    let again =
        maker.agent.call("confirm_match", json!({"match_id": proposed, "request_id": "2"})).await;
    let again = Request::new(&acme, &again.unwrap()).await;
    again.decide(&acme.admin, "withdraw", "").await.unwrap_err();
    again.decide(&maker, "withdraw", "").await.unwrap();
    again.approve(&acme.admin).await.unwrap_err();
    let history = acme.api.get("/approvals/history").await.unwrap();
    assert_eq!(
        [0, 1].map(|row| text(&history["approvals"][row]["status"])),
        ["withdrawn", "declined"]
    );
    assert_eq!(match_status(&acme, proposed).await, "proposed");
}

#[tokio::test]
async fn a_request_expires_and_can_then_be_made_afresh() {
    let acme = Stack::shared().await.tenant().await;
    let maker = acme.member(Role::Accountant).await;
    let proposed = &propose(&acme, &maker, &["120.00"]).await[0];
    let request = ask(&acme, &maker, proposed).await;

    let age =
        "update recon.approvals set expires_at = expires_at - interval '72 hours' where id = $1";
    let as_service = sqlx::query(age)
        .bind(request.key())
        .execute(&mut acme.stack.sql_as(Peer::Recon).await)
        .await;
    assert!(as_service.unwrap_err().to_string().contains("permission denied"));
    sqlx::query(age).bind(request.key()).execute(&mut acme.stack.sql().await).await.unwrap();

    assert_eq!(request.approve(&acme.admin).await.unwrap_err(), "This request has expired.");
    assert_eq!(request.status(&acme).await, "expired");
    assert_eq!(acme.api.get("/approvals").await.unwrap()["waiting"], 0);
    ask(&acme, &maker, proposed).await.approve(&acme.admin).await.unwrap();
}

#[tokio::test]
async fn a_change_that_nothing_announced_is_still_found_on_approving() {
    let acme = Stack::shared().await.tenant().await;
    let maker = acme.member(Role::Accountant).await;
    let proposed = &propose(&acme, &maker, &["120.00"]).await[0];
    let request = ask(&acme, &maker, proposed).await;

    let edit = sqlx::query("update recon.matches set makers = makers || $2 where tenant_id = $1");
    edit.bind(acme.id).bind(acme.admin.id).execute(&mut acme.stack.sql().await).await.unwrap();

    assert!(
        request.approve(&acme.admin).await.unwrap_err().contains("changed after it was asked for")
    );
    assert_eq!(request.status(&acme).await, "void");
    assert_eq!(match_status(&acme, proposed).await, "proposed");
}

#[tokio::test]
async fn a_removed_members_request_is_void() {
    let acme = Stack::shared().await.tenant().await;
    let maker = acme.member(Role::Accountant).await;
    let request = ask(&acme, &maker, &propose(&acme, &maker, &["120.00"]).await[0]).await;

    acme.api.delete(&format!("/members/{}", maker.id)).await.unwrap();

    assert_eq!(request.approve(&acme.admin).await.unwrap_err(), "This request is void.");
}

#[tokio::test]
async fn a_batch_approves_what_it_may_and_says_what_it_could_not() {
    let acme = Stack::shared().await.tenant().await;
    let (maker, controller) =
        (acme.member(Role::Accountant).await, acme.member(Role::Controller).await);
    let mut proposed = propose(&acme, &controller, &["10.00"]).await;
    proposed.extend(propose(&acme, &maker, &["20.00", "30.00"]).await);
    let mut selected = Vec::new();
    for match_id in &proposed {
        let Request { id, digest } = ask(&acme, &maker, match_id).await;
        selected.push(format!("{id}.{digest}"));
    }
    let inbox = controller.browser.get("/console/approvals").await.html;
    assert_eq!(
        selected.iter().map(|value| inbox.contains(value)).collect::<Vec<_>>(),
        [false, true, true]
    );

    let fields: Vec<_> = selected.iter().map(|value| ("request", value.as_str())).collect();
    let said = controller.browser.submit("/console/approvals/approve", &fields).await.unwrap_err();

    assert!(said.starts_with("Approved 2 of 3.") && said.contains("your own work"), "{said}");
    for (match_id, status) in proposed.iter().zip(["proposed", "confirmed", "confirmed"]) {
        assert_eq!(match_status(&acme, match_id).await, status);
    }
}

#[tokio::test]
async fn the_inbox_pages_through_every_services_requests() {
    let acme = Stack::shared().await.tenant().await;
    let mut asked = Vec::new();
    for (round, match_id) in
        propose(&acme, &acme.admin, &["1.00", "2.00", "3.00"]).await.iter().enumerate()
    {
        asked.push(ask(&acme, &acme.admin, match_id).await.id);
        for draft in 0..34 {
            asked.push(
                propose_policy(&acme, &format!("materiality: {{amount: {round}.{draft}}}"))
                    .await
                    .id,
            );
        }
    }

    let first = acme.api.get("/approvals").await.unwrap();
    let second =
        acme.api.get(&format!("/approvals?cursor={}", text(&first["next_cursor"]))).await.unwrap();

    assert_eq!((&first["waiting"], &second["next_cursor"]), (&json!(105), &json!(null)));
    let listed = [first, second].map(|page| page["approvals"].as_array().unwrap().clone()).concat();
    assert_eq!(listed.iter().rev().map(|row| text(&row["id"])).collect::<Vec<_>>(), asked);
}
