use domain::Role;
use reqwest::Method;

use super::*;
use crate::harness::Stack;

#[tokio::test]
async fn a_2025_client_shakes_hands_and_gets_no_session() {
    let acme = Stack::shared().await.tenant().await;
    let client = Client::of(&acme, &acme.admin);
    for revision in WITH_HANDSHAKE {
        let agreed = client.ask(revision, "initialize", hello(revision)).await;
        assert_eq!(agreed.result()["protocolVersion"], revision);
        let capabilities = json!({"prompts": {}, "resources": {}, "tools": {}});
        assert_eq!(agreed.result()["capabilities"], capabilities);
        assert_eq!(agreed.headers["content-type"], "application/json");
        assert!(!agreed.headers.contains_key("mcp-session-id"));

        let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        let ready = client.post().header("mcp-protocol-version", revision).json(&ready);
        let ready = Reply::of(ready).await;
        assert_eq!((ready.status, &*ready.text), (202, ""));
        assert_eq!(client.ask(revision, "ping", json!({})).await.result(), &json!({}));
    }
    for unknown in ["2024-11-05", "2099-01-01"] {
        let offered = client.ask(WITH_HANDSHAKE[0], "initialize", hello(unknown)).await;
        assert_eq!(offered.result()["protocolVersion"], "2025-11-25");
    }
    assert_eq!(count(&acme, EventKind::Call).await, 0, "a handshake is no refusal");
}

#[tokio::test]
async fn there_is_no_stream_to_open_and_no_session_to_end() {
    let acme = Stack::shared().await.tenant().await;
    let client = Client::of(&acme, &acme.admin);
    for method in [Method::GET, Method::DELETE] {
        let request = http().request(method, &client.endpoint).bearer_auth(&client.token);
        let reply = Reply::of(request.header("accept", "text/event-stream")).await;
        assert_eq!((reply.status, reply.headers["allow"].to_str().unwrap()), (405, "POST"));
    }
    assert_eq!(count(&acme, EventKind::Call).await, 0);
}

#[tokio::test]
async fn a_2026_client_discovers_the_server_and_is_told_of_a_revision_that_it_lacks() {
    let acme = Stack::shared().await.tenant().await;
    let client = Client::of(&acme, &acme.admin);
    let all = json!(revisions().collect::<Vec<_>>());

    let found = client.ask(LATEST, "server/discover", json!({})).await;
    assert_eq!(found.result()["supportedVersions"], all);
    assert_eq!(
        found.result()["_meta"]["io.modelcontextprotocol/serverInfo"]["name"],
        "counterfoil"
    );

    let future = message(LATEST, "tools/list", json!({})).to_string().replace(LATEST, "2099-01-01");
    let request = client.post().header("mcp-protocol-version", "2099-01-01");
    let request = request.header("mcp-method", "tools/list");
    let refused = Reply::of(request.header("content-type", "application/json").body(future)).await;
    assert_eq!((refused.status, &refused.json["error"]["data"]["supported"]), (400, &all));
}

#[tokio::test]
async fn headers_must_agree_with_the_body() {
    let acme = Stack::shared().await.tenant().await;
    let client = Client::of(&acme, &acme.admin);
    let body = message(LATEST, "tools/call", json!({"name": "query_audit"}));
    let right = [
        ("mcp-protocol-version", LATEST),
        ("mcp-method", "tools/call"),
        ("mcp-name", "query_audit"),
    ];

    for (changed, wrong) in ["2025-11-25", "tools/list", "get_quotes"].into_iter().enumerate() {
        for sent in [Some(wrong), None] {
            let mut request = client.post().json(&body);
            for (index, (name, value)) in right.into_iter().enumerate() {
                if let Some(value) = if index == changed { sent } else { Some(value) } {
                    request = request.header(name, value);
                }
            }
            let reply = Reply::of(request).await;
            assert_eq!((reply.status, &reply.json["error"]["code"]), (400, &json!(-32020)));
            assert_eq!(reply.record(&acme).await.outcome, "invalid_request");
        }
    }
}

#[tokio::test]
async fn an_older_client_is_authorised_by_its_body_whatever_its_headers_name() {
    let acme = Stack::shared().await.tenant().await;
    let viewer = Client::of(&acme, &acme.member(Role::Viewer).await);
    let call = viewer.request("2025-11-25", "tools/call", json!({"name": "query_audit"}));

    let reply = Reply::of(call.header("mcp-name", "get_quotes")).await;

    assert_eq!(reply.text_block()["error"], "forbidden");
}

#[tokio::test]
async fn claude_code_finds_private_cache_hints_on_every_list_and_read() {
    let acme = Stack::shared().await.tenant().await;
    let client = Client::of(&acme, &acme.admin);
    for (method, params, ttl_ms) in [
        ("server/discover", json!({}), 0),
        ("tools/list", json!({}), 60_000),
        ("prompts/list", json!({}), 60_000),
        ("resources/list", json!({}), 60_000),
        ("resources/templates/list", json!({}), 0),
        ("resources/read", json!({"uri": "recon://policy"}), 0),
    ] {
        let reply = client.ask(LATEST, method, params).await;
        let hints = ["resultType", "ttlMs", "cacheScope"].map(|name| &reply.result()[name]);
        assert_eq!(json!(hints), json!(["complete", ttl_ms, "private"]), "{method}");
    }
}

#[tokio::test]
async fn every_revision_calls_tools_reads_resources_and_gets_prompts() {
    let acme = Stack::shared().await.tenant().await;
    let client = Client::of(&acme, &acme.admin);
    for revision in revisions() {
        let ask = async |method, params| {
            let reply = client.ask(revision, method, params).await;
            let kind = reply.result()["resultType"].as_str();
            assert_eq!(kind, (revision == LATEST).then_some("complete"), "{revision} {method}");
            assert!(!reply.headers.contains_key("mcp-session-id"));
            reply
        };
        let called = ask("tools/call", json!({"name": "query_audit"})).await;
        assert_eq!(called.record(&acme).await.outcome, "ok");

        let resources = ask("resources/list", json!({})).await;
        let uri = &resources.result()["resources"][0]["uri"];
        let read = ask("resources/read", json!({"uri": uri})).await;
        let contents = &read.result()["contents"][0];
        assert_eq!((&contents["uri"], &contents["mimeType"]), (uri, &json!("application/json")));
        assert_eq!(read.record(&acme).await.action, *uri);

        let prompts = ask("prompts/list", json!({})).await;
        let prompt =
            ask("prompts/get", json!({"name": prompts.result()["prompts"][0]["name"]})).await;
        assert_eq!(prompt.result()["messages"][0]["role"], "user");

        let missing = client.ask(revision, "resources/read", json!({"uri": "recon://none"})).await;
        assert_eq!(missing.json["error"]["code"], if revision == LATEST { -32602 } else { -32002 });
    }
}
