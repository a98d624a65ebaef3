//! `counterfoil mcp stdio` on raw lines. The official clients and the browser sign-in are under
//! `tests/clients`.

use std::process::Stdio;

use domain::Role;
use tokio::io::AsyncWriteExt;

use super::*;
use crate::harness::{Stack, counterfoil};

/// The exit code and the replies, once the input has ended.
async fn bridge(env: &[(&str, &str)], lines: &[String]) -> (i32, Vec<Value>) {
    let mut command = tokio::process::Command::from(counterfoil());
    command.args(["mcp", "stdio"]).envs(env.iter().copied());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, lines) = (child.stdin.take().unwrap(), lines.join("\n"));
    tokio::spawn(async move { input.write_all(lines.as_bytes()).await });
    let output = child.wait_with_output().await.unwrap();
    let replies = String::from_utf8(output.stdout).unwrap();
    let replies = replies.lines().map(|line| serde_json::from_str(line).unwrap());
    (output.status.code().unwrap(), replies.collect())
}

fn line(id: impl Into<Value>, revision: &str, method: &str, params: Value) -> String {
    let mut request = message(revision, method, params);
    request["id"] = id.into();
    request.to_string()
}

#[track_caller]
fn reply_to(replies: &[Value], id: impl Into<Value>) -> &Value {
    let id = id.into();
    replies.iter().find(|reply| reply["id"] == id).unwrap_or_else(|| panic!("{id}: {replies:?}"))
}

#[tokio::test]
async fn every_revision_gets_an_answer_to_each_of_many_requests_at_once() {
    let acme = Stack::shared().await.tenant().await;
    let endpoint = format!("{}/mcp", acme.stack.url);
    let env = [("COUNTERFOIL_URL", &*endpoint), ("COUNTERFOIL_TOKEN", &acme.admin.token)];
    for revision in revisions() {
        let mut lines = match revision {
            LATEST => vec![line("start", revision, "server/discover", json!({}))],
            _ => vec![
                line("start", revision, "initialize", hello(revision)),
                json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string(),
            ],
        };
        let call = |id| {
            let arguments = json!({"instruments": [format!("N{id}")], "as_of": "2026-12-01"});
            line(id, revision, "tools/call", json!({"name": "get_quotes", "arguments": arguments}))
        };
        lines.extend((0..40).map(call));
        lines.push(line("read", revision, "resources/read", json!({"uri": "recon://policy"})));

        let (code, replies) = bridge(&env, &lines).await;

        assert_eq!((code, replies.len()), (0, 42));
        assert!(reply_to(&replies, "start")["result"].to_string().contains(revision));
        assert_eq!(reply_to(&replies, "read")["result"]["contents"][0]["uri"], "recon://policy");
        for id in 0..40 {
            let quotes = &reply_to(&replies, id)["result"]["structuredContent"];
            assert_eq!(quotes["denied"][0]["instrument"], format!("N{id}"));
        }
    }
}

#[tokio::test]
async fn a_service_account_signs_in_once_and_every_failure_is_a_json_rpc_error() {
    let acme = Stack::shared().await.tenant().await;
    let (id, secret) = service_account(&acme, &["finance:audit:read"]).await;
    let env = |secret| {
        [
            ("COUNTERFOIL_URL", &*acme.stack.url),
            ("COUNTERFOIL_TOKEN", ""),
            ("COUNTERFOIL_CLIENT_ID", &id),
            ("COUNTERFOIL_CLIENT_SECRET", secret),
        ]
    };
    let call = |id, tool: &str| line(id, LATEST, "tools/call", json!({"name": tool}));
    let lines = [
        "{".into(),
        "x".repeat(5 << 20),
        String::new(),
        format!("[{}]", call("batch", "query_audit")),
        call("scope", "get_quotes"),
        call("accent", "écrire"),
        call("fine", "query_audit"),
    ];

    let (code, replies) = bridge(&env(&secret), &lines).await;

    assert_eq!((code, replies.len()), (0, 6));
    for words in ["Parse error", "4 MiB", "batches"] {
        let mut unnamed = replies.iter().filter(|reply| reply["id"].is_null());
        assert!(unnamed.any(|reply| reply["error"]["message"].to_string().contains(words)));
    }
    assert_eq!(reply_to(&replies, "scope")["error"]["data"]["error"], "insufficient_scope");
    assert_eq!(reply_to(&replies, "accent")["error"]["data"]["error"], "unknown_tool");
    assert_eq!(reply_to(&replies, "fine")["result"]["isError"], false);
    acme.admin.agent.call("propose_match", json!({})).await.unwrap_err();
    assert_eq!(acme.log().await.iter().filter(|record| record.action == "token.issued").count(), 1);

    let (_, replies) = bridge(&env("wrong"), &[call("fine", "query_audit")]).await;
    assert!(replies[0]["error"]["message"].to_string().contains("invalid_client"), "{replies:?}");
}

#[tokio::test]
async fn a_dead_token_or_a_stopped_server_is_an_error_for_the_request_alone() {
    let acme = Stack::shared().await.tenant().await;
    let viewer = acme.member(Role::Viewer).await;
    acme.api.delete(&format!("/members/{}", viewer.id)).await.unwrap();
    // It holds its port without listening, so every connection is refused.
    let stopped = tokio::net::TcpSocket::new_v4().unwrap();
    stopped.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let stopped_url = format!("http://{}", stopped.local_addr().unwrap());

    for (url, words) in [(&acme.stack.url, "revoked"), (&stopped_url, "cannot reach")] {
        let env = [("COUNTERFOIL_URL", &**url), ("COUNTERFOIL_TOKEN", &viewer.token)];
        let (code, replies) = bridge(&env, &[line(7, LATEST, "tools/list", json!({}))]).await;
        assert!(code == 0 && reply_to(&replies, 7)["error"]["message"].to_string().contains(words));
    }
}

#[tokio::test]
async fn it_does_not_start_on_plain_http_or_half_a_service_account() {
    for setting in [("COUNTERFOIL_URL", "http://finance.example"), ("COUNTERFOIL_CLIENT_ID", "svc")]
    {
        assert_eq!(bridge(&[setting], &[]).await, (2, vec![]));
    }
}
