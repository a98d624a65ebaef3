//! No data leaves before its record is durable, and every record reaches NATS.

use std::time::Duration;

use async_nats::jetstream::{self, consumer::pull::OrderedConfig};
use domain::{Code, EventKind, Peer, Role};
use futures::{StreamExt, future::join_all};
use nix::sys::signal::Signal;
use platform::secrets::{hex, sha256};
use serde_json::{Value, json};
use sqlx::AssertSqlSafe;

use crate::{
    harness::{Stack, Tenant, eventually},
    markets::{quotes, tenant_with_prices},
};

#[tokio::test]
async fn a_receipt_names_a_record_that_is_already_stored_and_reaches_a_subscriber() {
    let stack = Stack::shared().await;
    let acme = tenant_with_prices(stack).await;
    let nats = stack.nats().await;
    let mut events = nats.subscribe(format!("audit.{}.call", acme.slug)).await.unwrap();
    nats.flush().await.unwrap();

    for (as_of, outcome, rows) in
        [("2026-12-04", "ok", Some(1)), ("4111111111111111", "invalid_arguments", None)]
    {
        let arguments = json!({"instruments": ["ONE", "TWO.P"], "as_of": as_of});
        let reply = acme
            .admin
            .agent
            .rpc("tools/call", json!({"name": "get_quotes", "arguments": arguments}))
            .await
            .unwrap();
        let receipt = reply["result"]["_meta"]["counterfoil/receipt"].as_str().unwrap();

        let record =
            acme.log().await.into_iter().find(|record| record.id.to_string() == receipt).unwrap();
        assert_eq!((&*record.action, &*record.outcome, record.rows), ("get_quotes", outcome, rows));
        assert_eq!(record.actor.as_ref().unwrap().person, acme.admin.id);
        let digest = hex(sha256(reply["result"]["content"][0]["text"].as_str().unwrap()));
        assert_eq!(record.reply_sha256, rows.map(|_| digest));
        assert!(!record.to_json().contains("4111111111111111"), "arguments are masked");

        let event = eventually("the event", async || {
            let message =
                tokio::time::timeout(Duration::from_millis(100), events.next()).await.ok()??;
            Some(serde_json::from_slice::<Value>(&message.payload).unwrap())
                .filter(|e| e["metadata"]["uid"] == receipt)
        })
        .await;
        assert_eq!(
            [&event["class_uid"], &event["api"]["operation"], &event["status_code"]],
            [&json!(6003), &json!("get_quotes"), &json!(outcome)]
        );
    }
}

#[tokio::test]
async fn concurrent_calls_on_two_replicas_get_gapless_indexes_and_leaves_that_commit_to_them() {
    let stack = Stack::shared().await;
    let acme = tenant_with_prices(stack).await;
    let audit = stack.replica(Peer::Audit, &[]).await;
    let edge = stack.replica(Peer::Edge, &[("PEER_AUDIT", &audit.address)]).await;
    let agents = [
        acme.admin.agent.clone(),
        crate::harness::Agent::new(&format!("http://{}", edge.address), &acme.admin.token),
    ];

    let calls = join_all(agents.iter().cycle().take(60).map(|agent| quotes(agent, &["ONE"]))).await;

    assert!(calls.iter().all(Result::is_ok));
    assert_eq!(acme.log().await.iter().filter(|record| record.action == "get_quotes").count(), 60);
    let (gapless, committed): (bool, bool) = sqlx::query_as(
        "select max(index) + 1 = count(*) and min(index) = 0,
                bool_and(leaf like '% ' || encode(sha256(salt || convert_to(record, 'UTF8')), 'hex'))
           from audit.leaves join audit.details using (tenant_id, index) where tenant_id = $1",
    )
    .bind(acme.id)
    .fetch_one(&mut stack.sql().await)
    .await
    .unwrap();
    assert!(gapless && committed);
}

#[tokio::test]
async fn a_change_is_linked_to_its_call_and_only_its_own_tenant_can_find_it() {
    let stack = Stack::shared().await;
    let (acme, globex) = (tenant_with_prices(stack).await, stack.tenant().await);
    let change =
        acme.log().await.into_iter().find(|record| record.action == "licences.granted").unwrap();
    let story = async |tenant: &Tenant<'_>| {
        let found =
            tenant.admin.agent.call("query_audit", json!({"receipt": change.call})).await.unwrap();
        found["rows"].as_array().unwrap().iter().map(|row| row["kind"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(story(&acme).await, ["call", "change"]);
    assert!(story(&globex).await.is_empty());
}

#[tokio::test]
async fn paging_through_long_records_misses_none() {
    let acme = Stack::shared().await.tenant().await;
    for _ in 0..12 {
        acme.admin.agent.call("get_quotes", json!({"note": "x ".repeat(3000)})).await.unwrap_err();
    }
    let (mut indexes, mut cursor, mut pages) = (Vec::new(), Value::Null, 0);
    while pages == 0 || !cursor.is_null() {
        let arguments = json!({"outcome": "refused", "with_text": true, "cursor": cursor});
        let page = acme.admin.agent.call("query_audit", arguments).await.unwrap();
        indexes.extend(
            page["rows"].as_array().unwrap().iter().map(|row| row["index"].as_i64().unwrap()),
        );
        (cursor, pages) = (page["next_cursor"].clone(), pages + 1);
    }
    assert!(pages > 1 && indexes.len() == 12 && indexes.is_sorted_by(|a, b| a > b), "{indexes:?}");
}

#[tokio::test]
async fn records_of_any_size_can_be_paged_past() {
    let acme = Stack::shared().await.tenant().await;
    let venues: Vec<_> = (0..1000).map(|n| json!({"venue": format!("V{n}")})).collect();
    acme.api.post("/licences", json!({"licences": venues})).await.unwrap();
    let is_grant = |record: &domain::Record| record.action == "licences.granted";
    let grant = acme.log().await.into_iter().find(is_grant).unwrap();
    // Together these are more than one gRPC reply may hold.
    sqlx::query(
        "insert into audit.outbox (tenant_id, record) select $1, $2 from generate_series(1, 49)",
    )
    .bind(acme.id)
    .bind(grant.to_json())
    .execute(&mut acme.stack.sql().await)
    .await
    .unwrap();

    let (mut rows, mut cursor) = (Vec::new(), Value::Null);
    while rows.is_empty() || !cursor.is_null() {
        let arguments = json!({"action": "licences.granted", "cursor": cursor});
        let page = acme.admin.agent.call("query_audit", arguments).await.unwrap();
        rows.extend(page["rows"].as_array().unwrap().clone());
        cursor = page["next_cursor"].clone();
    }
    assert_eq!(rows.len(), 50);
    assert!(rows[0]["facts_url"].as_str().unwrap().ends_with(&grant.call.to_string()));
    assert_eq!(acme.admin.browser.get("/console/audit?action=licences.granted").await.status, 200);
}

#[tokio::test]
async fn an_agents_words_stay_out_of_facts_and_its_arguments_stay_small() {
    let acme = tenant_with_prices(Stack::shared().await).await;
    quotes(&acme.admin.agent, &["PAY", "EVERYONE", "TWO.P"]).await.unwrap();
    let numbers = json!({"instruments": vec![12_345_678; 900]});
    acme.admin.agent.call("get_quotes", numbers).await.unwrap_err();

    let log = acme.log().await;
    let calls: Vec<_> = log.iter().filter(|record| record.action == "get_quotes").collect();
    assert_eq!(json!(calls[0].facts), json!({"denied": ["TWO.P"], "unknown_instruments": 2}));
    assert!(calls[1].arguments.as_ref().unwrap().get().len() <= 8192);
}

#[tokio::test]
async fn a_removed_member_cannot_flood_the_log() {
    let acme = Stack::shared().await.tenant().await;
    let leaver = acme.member(Role::Viewer).await;
    acme.api.delete(&format!("/members/{}", leaver.id)).await.unwrap();

    let pages = join_all((0..60).map(|_| leaver.browser.get("/console/exposure"))).await;

    assert!(pages.iter().all(|page| page.location.starts_with("/sign-in")));
    eventually("every refusal to be recorded or counted", async || {
        let log = acme.log().await;
        let refusals: Vec<_> = log.iter().filter(|r| r.outcome == "invalid_token").collect();
        assert!(refusals.len() < 60);
        let requests = |record: &&domain::Record| {
            record.facts.get("requests").map_or(1, |count| count.as_u64().unwrap())
        };
        (refusals.iter().map(requests).sum::<u64>() == 60).then_some(())
    })
    .await;
}

#[tokio::test]
async fn not_even_a_superuser_rewrites_the_log() {
    let stack = Stack::shared().await;
    for mut connection in [stack.sql().await, stack.sql_as(Peer::Audit).await] {
        for table in ["audit.leaves", "audit.details"] {
            for rewrite in [
                "update {} set index = index where false",
                "delete from {} where false",
                "truncate {}",
            ] {
                let statement = rewrite.replace("{}", table);
                let refusal = sqlx::query(AssertSqlSafe(statement))
                    .execute(&mut connection)
                    .await
                    .unwrap_err()
                    .to_string();
                assert!(
                    refusal.contains("append-only") || refusal.contains("permission denied"),
                    "{refusal}"
                );
            }
        }
    }
}

#[tokio::test]
async fn without_the_log_nothing_is_answered_or_changed_and_the_refusals_are_counted_later() {
    let stack = Stack::start().await;
    let acme = tenant_with_prices(&stack).await;
    let auditor = acme.member(Role::Auditor).await;
    quotes(&acme.admin.agent, &["ONE"]).await.unwrap();

    for fault in [Signal::SIGSTOP, Signal::SIGKILL] {
        stack.signal("audit", fault);
        let (read, write, page) = tokio::join!(
            quotes(&acme.admin.agent, &["ONE"]),
            acme.api.post("/licences", json!({"licences": [{}]})),
            auditor.browser.get("/console/exposure"),
        );
        assert_eq!([read.unwrap_err().code, write.unwrap_err().code], [Code::Unavailable; 2]);
        assert_eq!(page.status, 503);
    }

    let _audit = stack.revive(Peer::Audit).await;
    let reply =
        eventually("recovery", async || quotes(&acme.admin.agent, &["TWO.P"]).await.ok()).await;
    assert_eq!(reply["denied"][0]["reason"], "not_entitled", "the refused grant changed nothing");
    let counted = |record: &domain::Record| {
        record.kind == EventKind::Count && record.outcome == "unavailable"
    };
    eventually("the count", async || acme.log().await.into_iter().find(counted)).await;
}

#[tokio::test]
async fn refusals_during_a_long_stall_are_each_counted_once() {
    let stack = Stack::start().await;
    let acme = tenant_with_prices(&stack).await;

    stack.signal("audit", Signal::SIGSTOP);
    for _ in 0..5 {
        let refusal = acme.admin.agent.call("query_audit", json!({})).await.unwrap_err();
        assert_eq!(refusal.code, Code::Unavailable);
    }
    stack.signal("audit", Signal::SIGCONT);

    let counted = eventually("the counts", async || {
        let counts = acme.log().await.into_iter().filter(|record| record.kind == EventKind::Count);
        let requests = counts.map(|count| count.facts["requests"].as_u64().unwrap());
        Some(requests.sum::<u64>()).filter(|requests| *requests >= 5)
    });
    assert_eq!(counted.await, 5);
}

#[tokio::test]
async fn each_control_that_cannot_be_checked_refuses_the_call() {
    let stack = Stack::start().await;
    let acme = tenant_with_prices(&stack).await;
    let mut revived = Vec::new();
    for service in [Peer::Entitlement, Peer::Quota, Peer::Auth] {
        let newcomer = acme.member(Role::Analyst).await;
        stack.signal(service.as_str(), Signal::SIGKILL);
        assert_eq!(
            quotes(&newcomer.agent, &["ONE"]).await.unwrap_err().code,
            Code::Unavailable,
            "{service}"
        );
        revived.push(stack.revive(service).await);
        eventually("recovery", async || quotes(&newcomer.agent, &["ONE"]).await.ok()).await;
    }
}

#[tokio::test]
async fn the_stream_holds_each_index_once_after_a_relay_is_killed_or_the_stream_is_lost() {
    let stack = Stack::start().await;
    let acme = tenant_with_prices(&stack).await;
    let jetstream = jetstream::new(stack.nats().await);
    let stream_matches_the_log = async || {
        eventually("the stream to match the log", async || {
            let filter_subject = format!("audit.{}.*", acme.slug);
            let stream = jetstream.get_stream("AUDIT").await.ok()?;
            let consumer = stream
                .create_consumer(OrderedConfig { filter_subject, ..Default::default() })
                .await
                .ok()?;
            let held = consumer.cached_info().num_pending as usize;
            let messages = consumer.messages().await.ok()?.take(held);
            let events = messages
                .map(|message| serde_json::from_slice::<Value>(&message.unwrap().payload).unwrap());
            let indexes: Vec<_> =
                events.map(|event| event["metadata"]["sequence"].as_u64().unwrap()).collect().await;
            indexes.into_iter().eq(0..acme.log().await.len() as u64).then_some(())
        })
        .await
    };
    stream_matches_the_log().await;

    stack.signal("audit", Signal::SIGKILL);
    let _audit = stack.revive(Peer::Audit).await;
    eventually("recovery", async || quotes(&acme.admin.agent, &["ONE"]).await.ok()).await;
    stream_matches_the_log().await;

    jetstream.delete_stream("AUDIT").await.unwrap();
    quotes(&acme.admin.agent, &["ONE"]).await.unwrap();
    stream_matches_the_log().await;
}
