//! The ways in which real clients differ, apart from those of OAuth.

use domain::Role;

use super::*;
use crate::harness::Stack;

#[tokio::test]
async fn people_who_share_a_session_id_and_request_id_get_their_own_answers() {
    let stack = Stack::shared().await;
    let tenants = [stack.tenant().await, stack.tenant().await];
    let calls = tenants.iter().cycle().take(20).map(async |tenant| {
        let call = Client::of(tenant, &tenant.admin).request(
            "2025-11-25",
            "tools/call",
            json!({"name": "query_audit"}),
        );
        Reply::of(call.header("mcp-session-id", "shared")).await.record(tenant).await.id
    });

    let receipts = futures::future::join_all(calls).await;

    assert_eq!(std::collections::HashSet::<_>::from_iter(receipts).len(), 20);
}

#[tokio::test]
async fn any_accept_header_gets_json() {
    let acme = Stack::shared().await.tenant().await;
    for accept in ["*/*", "application/json", "text/event-stream, application/json"] {
        let call = Client::of(&acme, &acme.admin).calling("query_audit", json!({}));
        let reply = Reply::of(call.header("accept", accept)).await;
        assert_eq!(reply.headers["content-type"], "application/json");
        assert_eq!(reply.result()["isError"], false);
    }
}

#[tokio::test]
async fn approval_is_an_ordinary_result_with_a_link_even_where_a_client_could_elicit() {
    let acme = Stack::shared().await.tenant().await;
    let client = Client::of(&acme, &acme.admin);
    let proposed = client.call("propose_match", unmatched_pair(&acme).await).await.text_block();
    let call = json!({"name": "confirm_match", "arguments": {"match_id": proposed["match_id"]}});

    for revision in revisions() {
        let mut answered = call.clone();
        answered["inputResponses"] = json!({"approve": {"action": "accept"}});
        let reply = client.ask(revision, "tools/call", answered).await;
        let pending = &reply.result()["structuredContent"];
        assert_eq!(pending["status"], "pending_approval");
        let link = pending["url"].as_str().unwrap();
        assert!(link.starts_with(&format!("{}/console/approvals/", acme.stack.url)));
    }
}

fn assert_flat(path: &str, schema: &Value) {
    assert!(schema["type"].is_string(), "{path} needs exactly one type");
    for keyword in ["$ref", "$defs", "anyOf", "oneOf", "allOf", "exclusiveMinimum"] {
        assert!(schema.get(keyword).is_none(), "{path} uses {keyword}");
    }
    if schema["type"] == "array" {
        assert_flat(path, &schema["items"]);
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        assert_flat(&format!("{path}.{name}"), property);
    }
}

#[tokio::test]
async fn tools_have_flat_schemas_short_names_and_short_descriptions_and_lists_follow_the_role() {
    let acme = Stack::shared().await.tenant().await;
    let list = async |role| {
        let reply =
            Client::of(&acme, &acme.member(role).await).ask(LATEST, "tools/list", json!({})).await;
        reply.result()["tools"].as_array().unwrap().clone()
    };
    let (all, viewers) = (list(Role::Controller).await, list(Role::Viewer).await);

    for tool in &all {
        let name = tool["name"].as_str().unwrap();
        assert!(name.len() <= 32 && tool["description"].as_str().unwrap().len() <= 2048, "{name}");
        for schema in [&tool["inputSchema"], &tool["outputSchema"]] {
            assert_eq!(schema["type"], "object", "{name}");
            assert_flat(name, schema);
        }
    }
    assert!(!viewers.is_empty() && viewers.len() < all.len());
    assert!(viewers.iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));
}

#[tokio::test]
async fn a_long_result_stays_under_40_kb_and_its_cursor_leads_to_the_rest() {
    let acme = Stack::shared().await.tenant().await;
    let client = Client::of(&acme, &acme.admin);
    for _ in 0..70 {
        client.call("get_quotes", json!({"padding": "word ".repeat(200)})).await;
    }
    let mut arguments = json!({"action": "get_quotes", "limit": 100, "with_text": true});
    let mut pages = Vec::new();
    loop {
        let page = client.call("query_audit", arguments.clone()).await.text_block();
        assert!(page.to_string().len() <= 40_000);
        pages.push(page["rows"].as_array().unwrap_or_else(|| panic!("{page}")).len());
        let Some(cursor) = page.get("next_cursor") else { break };
        arguments["cursor"] = cursor.clone();
    }
    assert!(pages.len() > 1 && pages.iter().sum::<usize>() == 70, "{pages:?}");
}

#[tokio::test]
async fn numbers_and_arrays_may_come_as_strings() {
    let acme = Stack::shared().await.tenant().await;
    let client = Client::of(&acme, &acme.admin);

    let quotes = json!({"instruments": "[\"ONE\", \"TWO\"]", "asOf": "2026-12-01"});
    let quotes = client.call("get_quotes", quotes).await.text_block();
    assert_eq!(quotes["denied"][1]["instrument"], "TWO");
    let page = client.call("query_audit", json!({"limit": "1"})).await.text_block();
    assert_eq!(page["rows"].as_array().unwrap().len(), 1);
    let lossy = client.call("query_audit", json!({"limit": "1.5"})).await.text_block();
    assert_eq!(lossy["error"], "invalid_arguments");
}

#[tokio::test]
async fn a_result_is_the_same_in_both_forms_and_a_refusal_is_text_alone() {
    let acme = Stack::shared().await.tenant().await;
    let client = Client::of(&acme, &acme.admin);
    for revision in revisions() {
        let done = client.ask(revision, "tools/call", json!({"name": "query_audit"})).await;
        assert_eq!(done.result()["structuredContent"], done.text_block());

        let refused = client.ask(revision, "tools/call", json!({"name": "get_quotes"})).await;
        assert_eq!(refused.result()["isError"], true);
        assert_eq!(refused.result().get("structuredContent"), None);
        assert_eq!(refused.text_block()["error"], "invalid_arguments");
    }
}
