use domain::Role;
use futures::future::join_all;
use serde_json::json;
use sqlx::Connection;

use super::*;
use crate::harness::{Stack, eventually};

#[tokio::test]
async fn asking_at_once_makes_one_request_and_approving_at_once_executes_it_once() {
    let acme = Stack::shared().await.tenant().await;
    let (maker, approver) =
        (acme.member(Role::Accountant).await, acme.member(Role::Approver).await);
    let proposed = &propose(&acme, &maker, &["120.00"]).await[0];

    let requests = join_all((0..6).map(|_| ask(&acme, &maker, proposed))).await;
    assert!(requests.iter().all(|request| request.id == requests[0].id));
    let people = [&acme.admin, &approver].repeat(3);
    let outcomes = join_all(people.into_iter().map(|person| requests[0].approve(person))).await;

    let refusals: Vec<_> = outcomes.into_iter().filter_map(Result::err).collect();
    assert_eq!(refusals, ["This request was already approved."; 5]);
    assert_eq!(count_in_log(&acme, "approval.requested").await, 1);
    assert_eq!(count_in_log(&acme, "approval.approved").await, 1);
}

#[tokio::test]
async fn an_edit_or_a_decline_that_races_an_approval_leaves_one_outcome() {
    let acme = Stack::shared().await.tenant().await;
    let (maker, approver) =
        (acme.member(Role::Accountant).await, acme.member(Role::Approver).await);
    let amounts = ["1.00", "2.00", "3.00", "4.00", "5.00", "6.00", "7.00", "8.00"];
    for (round, proposed) in propose(&acme, &maker, &amounts).await.iter().enumerate() {
        let request = ask(&acme, &maker, proposed).await;
        let rival = async {
            let rejection = json!({"match_id": proposed, "reason": "Wrong line"});
            match round % 2 {
                0 => maker
                    .agent
                    .call("reject_match", rejection)
                    .await
                    .map(|_| ("void", "rejected"))
                    .ok(),
                _ => request
                    .decide(&approver, "decline", "No")
                    .await
                    .map(|_| ("declined", "proposed"))
                    .ok(),
            }
        };

        let (approved, rival) = tokio::join!(request.approve(&acme.admin), rival);

        assert_ne!(approved.is_ok(), rival.is_some(), "{approved:?}");
        let ended = (request.status(&acme).await, match_status(&acme, proposed).await);
        assert_eq!((&*ended.0, &*ended.1), rival.unwrap_or(("approved", "confirmed")));
    }
}

#[tokio::test]
async fn of_two_policies_approved_at_once_one_is_adopted() {
    let acme = Stack::shared().await.tenant().await;
    let (second, third) = (acme.member(Role::Admin).await, acme.member(Role::Admin).await);
    let low = propose_policy(&acme, "materiality: {amount: 1}").await;
    let high = propose_policy(&acme, "materiality: {amount: 2}").await;

    let (one, other) = tokio::join!(low.approve(&second), high.approve(&third));

    assert_ne!(one.is_ok(), other.is_ok());
    assert!(one.and(other).unwrap_err().contains("void"));
    assert_eq!(acme.api.get("/policy").await.unwrap()["about"]["version"], 1);
}

#[tokio::test]
async fn an_approver_who_is_removed_while_their_approval_is_under_way_approves_nothing() {
    let acme = Stack::shared().await.tenant().await;
    let (maker, approver) =
        (acme.member(Role::Accountant).await, acme.member(Role::Approver).await);
    let proposed = &propose(&acme, &maker, &["120.00"]).await[0];
    let request = ask(&acme, &maker, proposed).await;
    let (mut holder, mut watcher) = (acme.stack.sql().await, acme.stack.sql().await);
    let mut hold = holder.begin().await.unwrap();
    let lock =
        sqlx::query_scalar("select pg_backend_pid() from recon.approvals where id = $1 for update");
    let holder_pid: i32 = lock.bind(request.key()).fetch_one(&mut *hold).await.unwrap();

    let (approved, ()) = tokio::join!(request.approve(&approver), async {
        eventually("the approval to wait for its lock", async || {
            let blocked =
                sqlx::query("select from pg_stat_activity where $1 = any (pg_blocking_pids(pid))");
            blocked.bind(holder_pid).fetch_optional(&mut watcher).await.unwrap()
        })
        .await;
        acme.api.delete(&format!("/members/{}", approver.id)).await.unwrap();
        hold.rollback().await.unwrap();
    });

    assert!(approved.unwrap_err().contains("takes the role of"));
    assert_eq!(match_status(&acme, proposed).await, "proposed");
}
