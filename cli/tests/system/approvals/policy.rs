use domain::{Code, Role};
use serde_json::json;

use super::*;
use crate::harness::{Stack, eventually};

const SMALL_TEAM: &str = "small_team: {reason: We are two}";

#[tokio::test]
async fn a_policy_change_needs_the_second_admin_and_every_version_is_kept() {
    let acme = Stack::shared().await.tenant().await;
    adopt(&acme, SMALL_TEAM).await;
    let history = acme.api.get("/approvals/history").await.unwrap();
    assert_eq!(history["approvals"][0]["exception"], "sole_admin");

    let (second, controller) =
        (acme.member(Role::Admin).await, acme.member(Role::Controller).await);
    let request = propose_policy(&acme, "materiality: {amount: 250}").await;
    assert!(request.approve(&acme.admin).await.unwrap_err().contains("your own work"));
    assert!(request.approve(&controller).await.unwrap_err().contains("role of admin"));
    assert_eq!(acme.api.get("/policy").await.unwrap()["yaml"], SMALL_TEAM);
    request.approve(&second).await.unwrap();

    let in_force = acme.api.get("/policy").await.unwrap();
    assert_eq!(in_force["about"]["approval_id"], request.id);
    assert_eq!(
        in_force["changes"],
        json!([
            {"setting": "materiality.amount", "before": "10000", "after": "250"},
            {"setting": "small_team.reason", "before": "We are two", "after": null},
        ])
    );
    assert_eq!(acme.api.get("/policy/versions/1").await.unwrap()["yaml"], SMALL_TEAM);
    assert_eq!(acme.api.get("/policy/versions/3").await.unwrap_err().code, Code::NotFound);
    assert_eq!(count_in_log(&acme, "policy.adopted").await, 2);
    let globex = acme.stack.tenant().await;
    assert_eq!(globex.api.get("/policy").await.unwrap()["about"]["version"], 0);
}

#[tokio::test]
async fn removing_the_second_admin_is_no_quick_way_round_them() {
    let acme = Stack::shared().await.tenant().await;
    let while_alone = propose_policy(&acme, SMALL_TEAM).await;
    let second = acme.member(Role::Admin).await;
    assert!(while_alone.approve(&acme.admin).await.unwrap_err().contains("void"));

    acme.api.delete(&format!("/members/{}", second.id)).await.unwrap();
    let blocked = propose_policy(&acme, SMALL_TEAM).await;
    let refusal = blocked.approve(&acme.admin).await.unwrap_err();
    assert!(refusal.contains("Nobody can approve it"), "{refusal}");

    let wait = "update auth.members set admin_until = admin_until - interval '24 hours' where person_id = $1";
    sqlx::query(wait).bind(second.id).execute(&mut acme.stack.sql().await).await.unwrap();
    adopt(&acme, SMALL_TEAM).await;
    assert_eq!(
        blocked.seen_by(&acme.admin).await.unwrap()["reason"],
        "What it covers changed after it was asked for."
    );
}

#[tokio::test]
async fn a_bad_or_stale_draft_is_refused_and_nothing_typed_is_lost() {
    let acme = Stack::shared().await.tenant().await;
    adopt(&acme, "materiality: {amount: 5}").await;
    for (draft, cause) in [
        (json!({"yaml": "materialty: {amount: 1}"}), "materialty"),
        (json!({"yaml": "materiality: {amount: 5.00} # the same"}), "changes no setting"),
        (json!({"yaml": "materiality: {amount: 6}", "based_on": 0}), "version 1 is in force"),
        (json!({"yaml": "sensitive_accounts: [\"a\\0b\"]"}), "control character"),
    ] {
        let refusal = acme.api.post("/policy/proposals", draft).await.unwrap_err();
        assert!(refusal.message.contains(cause), "{refusal}");
    }
    assert_eq!(acme.api.get("/approvals").await.unwrap()["waiting"], 0);

    let form = [("yaml", "write_off_limit: {amount: lots}"), ("based_on", "1")];
    let page = acme.admin.browser.post("/console/policy/propose", &form).await;
    assert!(page.status == 400 && page.html.contains(form[0].1), "{page:?}");
    let controller = acme.member(Role::Controller).await;
    assert_eq!(controller.browser.post("/console/policy/propose", &form).await.status, 403);
}

#[tokio::test]
async fn a_draft_shows_what_it_would_have_done_and_adopting_it_voids_what_waits() {
    let acme = Stack::shared().await.tenant().await;
    let (maker, approver) =
        (acme.member(Role::Accountant).await, acme.member(Role::Approver).await);
    let proposed = propose(&acme, &maker, &["20.00", "700.00"]).await;
    ask(&acme, &maker, &proposed[0]).await;
    let earlier = ask(&acme, &maker, &proposed[1]).await;
    let yaml = "materiality: {amount: 500}\nsensitive_accounts: [Payrol]\napprovals: {material_roles: [admin]}";

    let preview = acme.api.post("/policy/preview", json!({"yaml": yaml})).await.unwrap();
    let rehearsal = &preview["rehearsal"];
    assert_eq!(
        (&rehearsal["decisions"], &rehearsal["unseen_names"]),
        (&json!(2), &json!(["Payrol"]))
    );
    assert_eq!(rehearsal["shifts"][0]["after"], "Material: waits for approval (admin)");
    assert_eq!(rehearsal["shifts"][0]["largest"], json!([{"amount": "700.00", "currency": "EUR"}]));
    assert_eq!(earlier.status(&acme).await, "pending_approval");

    adopt(&acme, yaml).await;
    assert_eq!(earlier.approve(&approver).await.unwrap_err(), "This request is void.");
    assert_eq!(
        earlier.seen_by(&maker).await.unwrap()["reason"],
        "The policy changed after it was asked for."
    );

    let request = ask(&acme, &maker, &proposed[1]).await;
    let clause = text(&request.seen_by(&maker).await.unwrap()["policy_clause"]);
    assert!(clause.ends_with("at or above the materiality of 500.00 EUR."), "{clause}");
    assert!(request.approve(&approver).await.unwrap_err().contains("role of admin"));
    request.approve(&acme.admin).await.unwrap();
}

#[tokio::test]
async fn the_small_team_exception_is_marked_and_lapses_when_the_team_grows() {
    let acme = Stack::shared().await.tenant().await;
    adopt(&acme, SMALL_TEAM).await;
    let proposed = propose(&acme, &acme.admin, &["20.00", "30.00"]).await;
    let (first, second) =
        (ask(&acme, &acme.admin, &proposed[0]).await, ask(&acme, &acme.admin, &proposed[1]).await);

    first.approve(&acme.admin).await.unwrap();

    assert_eq!(first.seen_by(&acme.admin).await.unwrap()["exception"], "small_team");
    for path in [&first.path(), "/console/approvals/history", "/console/policy"] {
        assert!(acme.admin.browser.get(path).await.html.contains("Small-team exception"), "{path}");
    }
    let log = acme.log().await;
    let mut changes =
        log.iter().filter(|record| record.facts.get("exception") == Some(&json!("small_team")));
    assert!(changes.any(|record| record.action == "approval.approved") && changes.next().is_some());

    for _ in 0..3 {
        acme.member(Role::Approver).await;
    }
    assert!(second.approve(&acme.admin).await.unwrap_err().contains("your own work"));
}

#[tokio::test]
async fn a_draft_shows_which_matches_the_engine_would_have_left_to_a_person() {
    let acme = Stack::shared().await.tenant().await;
    adopt(&acme, "confirm_after_import: true").await;
    let file = "date,amount,currency,counterparty,reference
2026-11-02,81.17,EUR,Larch Studio,INV-70481
2026-11-03,912.43,EUR,Osprey Freight,INV-93126\n";
    for kind in ["statement", "ledger"] {
        acme.import(kind, &[("account", "Operating")], file).await;
    }

    let rehearsal = eventually("the engine's pass", async || {
        let draft = json!({"yaml": "materiality: {amount: 500}"});
        let rehearsal = acme.api.post("/policy/preview", draft).await.unwrap()["rehearsal"].take();
        (rehearsal["decisions"] != 0).then_some(rehearsal)
    })
    .await;

    let shift = &rehearsal["shifts"][0];
    assert_eq!((&rehearsal["decisions"], &shift["count"]), (&json!(2), &json!(1)));
    assert_eq!(shift["before"], "Confirmed by the engine");
    assert_eq!(shift["clause"]["text"], "912.43 EUR is at or above the materiality of 500.00 EUR.");
}
