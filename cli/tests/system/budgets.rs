//! A budget is a hard stop.

use domain::{Code, Peer, Role};
use futures::future::join_all;
use nix::sys::signal::Signal;
use serde_json::json;

use crate::{
    harness::{Agent, Stack, eventually},
    markets::{quotes, tenant_with_prices},
};

#[tokio::test]
async fn only_permitted_instruments_cost_a_unit_and_a_spent_budget_says_when_it_resets() {
    let acme = tenant_with_prices(Stack::shared().await).await;
    let analyst = acme.member(Role::Analyst).await;
    let budget =
        json!({"person_id": analyst.id, "meter": "units", "period": "month", "allowance": 3});
    acme.api.put("/budgets", budget).await.unwrap();

    for _ in 0..3 {
        quotes(&analyst.agent, &["ONE", "TWO.P", "NONE"]).await.unwrap();
    }
    let refusal = quotes(&analyst.agent, &["ONE"]).await.unwrap_err();

    assert_eq!(refusal.code, Code::QuotaExhausted);
    assert_eq!(
        refusal.details["budget"],
        json!({"holder": "person", "meter": "units", "period": "month", "allowance": 3, "remaining": 0})
    );
    assert!(refusal.details["resets_at"].as_str().unwrap().ends_with("-01T00:00:00Z"));
    assert!(quotes(&acme.admin.agent, &["ONE"]).await.is_ok(), "a colleague is unaffected");
}

#[tokio::test]
async fn a_new_budget_bites_at_once_and_counts_only_what_was_really_used() {
    let acme = tenant_with_prices(Stack::shared().await).await;
    let analyst = acme.member(Role::Analyst).await;
    // Enough calls for both to be holding large leases.
    for _ in 0..12 {
        quotes(&analyst.agent, &["ONE"]).await.unwrap();
        quotes(&acme.admin.agent, &["ONE"]).await.unwrap();
    }
    acme.api
        .put("/budgets", json!({"meter": "calls", "period": "month", "allowance": 26}))
        .await
        .unwrap();

    let mut outcomes = Vec::new();
    for _ in 0..3 {
        outcomes.push(quotes(&analyst.agent, &["ONE"]).await.map(drop).map_err(|e| e.code));
    }
    assert_eq!(outcomes, [Ok(()), Ok(()), Err(Code::QuotaExhausted)]);
}

#[tokio::test]
async fn replicas_racing_for_one_budget_spend_all_of_it_and_no_more() {
    let stack = Stack::shared().await;
    let acme = tenant_with_prices(stack).await;
    acme.api
        .put("/budgets", json!({"meter": "units", "period": "month", "allowance": 300}))
        .await
        .unwrap();
    let quota = stack.replica(Peer::Quota, &[]).await;
    let edge = stack.replica(Peer::Edge, &[("PEER_QUOTA", &quota.address)]).await;
    let agents = [
        acme.admin.agent.clone(),
        Agent::new(&format!("http://{}", edge.address), &acme.admin.token),
    ];

    let mut served = 0;
    let mut race = async || {
        let calls =
            join_all(agents.iter().cycle().take(20).map(|agent| quotes(agent, &["ONE"]))).await;
        served += calls.iter().filter(|call| call.is_ok()).count();
        served
    };
    eventually("the budget to be spent", async || (race().await >= 300).then_some(())).await;
    assert_eq!(race().await, 300);
}

#[tokio::test]
async fn a_killed_edge_cannot_make_a_budget_last_longer() {
    let stack = Stack::start().await;
    let acme = tenant_with_prices(&stack).await;
    acme.api
        .put("/budgets", json!({"meter": "units", "period": "month", "allowance": 100}))
        .await
        .unwrap();
    for _ in 0..20 {
        quotes(&acme.admin.agent, &["ONE"]).await.unwrap();
    }

    stack.signal("edge", Signal::SIGKILL);
    let _edge = stack.revive(Peer::Edge).await;

    let mut served = 20;
    while quotes(&acme.admin.agent, &["ONE"]).await.is_ok() {
        served += 1;
        assert!(served <= 100);
    }
    assert!(served >= 90, "a crash wastes one small lease, but {served} were served");
}
