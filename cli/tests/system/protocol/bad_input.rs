use super::*;
use crate::harness::Stack;

/// Each request must be refused with these words and leave one record, and none may change a thing.
async fn refused(acme: &Tenant<'_>, cases: Vec<(RequestBuilder, u16, &str, &str)>) -> Vec<Reply> {
    // A write's record waits for the changes before it, so this brings the log up to date.
    let changes = async || {
        acme.admin.agent.call("propose_match", json!({})).await.unwrap_err();
        count(acme, EventKind::Change).await
    };
    let (before, mut replies) = (changes().await, Vec::new());
    for (request, status, outcome, words) in cases {
        let calls = count(acme, EventKind::Call).await;
        let reply = Reply::of(request).await;
        assert!(reply.status == status && reply.text.contains(words), "{words}: {reply:?}");
        assert_eq!(reply.record(acme).await.outcome, outcome, "{words}");
        assert_eq!(count(acme, EventKind::Call).await, calls + 1, "{words}");
        replies.push(reply);
    }
    assert_eq!(changes().await, before);
    replies
}

#[tokio::test]
async fn a_body_that_is_no_single_json_request_is_refused_and_recorded() {
    let acme = Stack::shared().await.tenant().await;
    let client = Client::of(&acme, &acme.admin);
    // It would record an exposure, if it ran.
    let call = json!({"name": "query_audit", "arguments": {"with_text": true}});
    let call = message(WITH_HANDSHAKE[0], "tools/call", call).to_string();
    let typed = |kind, body: String| client.post().header("content-type", kind).body(body);
    let json = |body| typed("application/json", body);
    let nested = call.replace("true", &format!("{}{}", "[".repeat(100_000), "]".repeat(100_000)));
    let breach = "invalid_request";

    let replies = refused(
        &acme,
        vec![
            (json(call[..call.len() - 1].into()), 400, breach, "Parse error"),
            (json(String::new()), 400, breach, "Parse error"),
            (json(nested), 400, breach, "recursion limit"),
            (json("7".into()), 400, breach, "Invalid request"),
            (json(call.replace("2.0", "1.0")), 400, breach, "Invalid request"),
            (json(format!(" [{call},{call}]")), 400, breach, "batches are not supported"),
            (typed("text/plain", call.clone()), 415, breach, "must be application/json"),
            (json(call.clone()).header("mcp-protocol-version", "1999"), 400, breach, "1999"),
            (json(call.clone() + &" ".repeat(1 << 20)), 413, "too_large", "1 MiB"),
        ],
    )
    .await;

    let codes: Vec<_> = replies[..8].iter().map(|reply| &reply.json["error"]["code"]).collect();
    assert_eq!(
        json!(codes),
        json!([-32700, -32700, -32700, -32600, -32600, -32600, -32600, -32600])
    );
}

#[tokio::test]
async fn an_unknown_or_malformed_request_is_named_and_recorded_in_every_revision() {
    let acme = Stack::shared().await.tenant().await;
    let client = Client::of(&acme, &acme.admin);
    for revision in revisions() {
        let ask = |method, params| client.request(revision, method, params);
        let call =
            |arguments| ask("tools/call", json!({"name": "query_audit", "arguments": arguments}));
        let (breach, no_method) = ("invalid_request", if revision == LATEST { 404 } else { 200 });
        let cases = vec![
            (ask("tools/call", json!({"name": "run_sql"})), 200, "unknown_tool", "`run_sql`"),
            (call(json!({"with_text": true, "tenant": "x"})), 200, "invalid_arguments", "`tenant`"),
            (call(json!({"with_text": true, "limit": -1})), 200, "invalid_arguments", "`limit`"),
            (call(json!([1])), 200, breach, "tools/call: invalid type: sequence"),
            (ask("tools/call", json!({})), 200, breach, "tools/call: missing field `name`"),
            (ask("resources/read", json!({})), 200, breach, "needs a uri"),
            (ask("resources/read", json!({"uri": "recon://x"})), 200, "not_found", "not found"),
            (ask("prompts/get", json!({"name": "x"})), 200, breach, "no such prompt"),
            (ask("tools/run", json!({})), no_method, breach, "no method named `tools/run`"),
        ];
        let replies = refused(&acme, cases).await;
        assert!(replies.iter().all(|reply| reply.json["id"] == 1));
    }
}
