use domain::{Peer, Role};
use reqwest::Method;

use super::*;
use crate::harness::{Stack, eventually};

#[tokio::test]
async fn a_missing_unknown_or_expired_token_gets_401_on_every_request() {
    let acme = Stack::shared().await.tenant().await;
    let lapsed = acme.member(Role::Viewer).await;
    let expire = "update auth.tokens set expires_at = now() - interval '1 second'
                   where connection_id in (select id from auth.connections where person_id = $1)";
    alter(&acme, &lapsed, expire).await;
    let endpoint = format!("{}/mcp", acme.stack.url);

    for token in [None, Some("cf_mcp_unknown"), Some(&lapsed.token)] {
        let post = |body: Value| http().post(&endpoint).json(&body);
        for request in [
            post(message(WITH_HANDSHAKE[0], "initialize", hello(WITH_HANDSHAKE[0]))),
            post(message(LATEST, "server/discover", json!({}))),
            post(message(WITH_HANDSHAKE[0], "tools/list", json!({}))),
            post(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})),
            http().get(&endpoint),
            http().delete(&endpoint),
        ] {
            let reply = Reply::of(token.iter().fold(request, RequestBuilder::bearer_auth)).await;
            assert_eq!(reply.status, 401);
            assert_eq!(reply.challenge().contains(r#"error="invalid_token""#), token.is_some());
        }
    }
}

#[tokio::test]
async fn the_challenge_names_the_metadata_and_the_read_scopes_but_not_offline_access() {
    let url = &Stack::shared().await.url;

    let reply = Reply::of(http().post(format!("{url}/mcp"))).await;

    let metadata = format!("{url}/.well-known/oauth-protected-resource/mcp");
    let start = format!(r#"Bearer resource_metadata="{metadata}", scope=""#);
    let scopes = reply.challenge().strip_prefix(&start).unwrap().strip_suffix('"').unwrap();
    assert!(
        scopes.split(' ').all(|scope| scope.starts_with("finance:") && scope.ends_with(":read"))
    );
}

#[tokio::test]
async fn a_token_in_the_query_string_is_refused_even_beside_a_good_header() {
    let acme = Stack::shared().await.tenant().await;
    let client = Client::of(&acme, &acme.admin);
    let ping = message(WITH_HANDSHAKE[0], "ping", json!({}));
    for request in [http().post(&client.endpoint), client.post()] {
        let reply = Reply::of(request.query(&[("access_token", &client.token)]).json(&ping)).await;
        assert!(reply.status == 401 && reply.text.contains("not the URL"), "{reply:?}");
    }
}

#[tokio::test]
async fn a_token_for_another_audience_gets_401() {
    let acme = Stack::shared().await.tenant().await;
    let url = &acme.stack.url;
    let claims = json!({"sub": acme.admin.email, "aud": format!("{url}/mcp"), "exp": u32::MAX});
    let key = jsonwebtoken::EncodingKey::from_secret(&[7; 32]).unwrap();
    let providers = jsonwebtoken::encode(&jsonwebtoken::Header::default(), &claims, &key).unwrap();

    for token in [&acme.api.0.token, &acme.admin.browser.session, &providers] {
        assert_eq!(Client::new(url, token).call("query_audit", json!({})).await.status, 401);
    }
    let admin_api = http().get(format!("{url}/api/v1/service-accounts"));
    assert_eq!(Reply::of(admin_api.bearer_auth(&acme.admin.token)).await.status, 401);
}

#[tokio::test]
async fn a_missing_scope_gets_403_naming_all_that_is_needed_and_writing_implies_reading() {
    let acme = Stack::shared().await.tenant().await;
    let narrow = "update auth.connections set scopes = 'finance:recon:write' where person_id = $1";
    alter(&acme, &acme.admin, narrow).await;
    let client = Client::of(&acme, &acme.admin);

    for revision in revisions() {
        let call = json!({"name": "query_audit", "arguments": {"with_text": true}});
        let reply = client.ask(revision, "tools/call", call).await;
        assert_eq!(
            (reply.status, &*reply.record(&acme).await.outcome),
            (403, "insufficient_scope")
        );
        let challenge = reply.challenge();
        assert!(challenge.starts_with(r#"Bearer error="insufficient_scope", resource_metadata="#));
        assert!(challenge.ends_with(r#"scope="finance:audit:read finance:text:read""#));
    }
    client.ask(LATEST, "resources/read", json!({"uri": "recon://policy"})).await.result();
}

#[tokio::test]
async fn only_an_allowed_origin_and_host_may_call() {
    let acme = Stack::shared().await.tenant().await;
    let edge = acme.stack.replica(Peer::Edge, &[("ALLOWED_ORIGINS", "https://app.example")]).await;
    let client = Client::new(&format!("http://{}", edge.address), &acme.admin.token);
    let with =
        |name, value| Reply::of(client.calling("query_audit", json!({})).header(name, value));

    for origin in ["https://other.example", "https://app.example.other.example", "null"] {
        let reply = with("origin", origin).await;
        assert_eq!(reply.status, 403);
        assert!(!reply.headers.contains_key("access-control-allow-origin"));
    }
    assert_eq!(with("host", "other.example").await.status, 403);

    let allowed = with("origin", "https://app.example").await;
    assert_eq!(allowed.record(&acme).await.outcome, "ok");
    let preflight = http().request(Method::OPTIONS, &client.endpoint);
    let preflight = Reply::of(preflight.header("origin", "https://app.example")).await;
    for reply in [allowed, preflight] {
        assert_eq!(reply.headers["access-control-allow-origin"], "https://app.example");
    }
}

#[tokio::test]
async fn an_id_a_link_or_a_request_state_gives_another_person_nothing() {
    let stack = Stack::shared().await;
    let (acme, globex) = (stack.tenant().await, stack.tenant().await);
    let policy = json!({"yaml": "approvals:\n  expire_after_hours: 5\n"});
    let pending = acme.api.post("/policy/proposals", policy).await.unwrap();
    let arguments = json!({"approval_id": pending["approval_id"]});
    let own = Client::of(&acme, &acme.admin).call("get_approval", arguments.clone()).await;
    assert_eq!(own.text_block()["status"], "pending_approval");

    let state = &own.result()["_meta"]["counterfoil/receipt"];
    let call = json!({"name": "get_approval", "arguments": arguments, "requestState": state});
    let outsiders = Client::of(&globex, &globex.admin).ask(LATEST, "tools/call", call).await;
    assert_eq!(outsiders.text_block()["error"], "not_found");

    let link = pending["url"].as_str().unwrap();
    assert_eq!(globex.admin.browser.get(link.strip_prefix(&stack.url).unwrap()).await.status, 404);
    let with_agents_token = Reply::of(http().get(link).bearer_auth(&acme.admin.token)).await;
    assert!(with_agents_token.headers["location"].to_str().unwrap().starts_with("/sign-in"));
}

#[tokio::test]
async fn a_removed_members_next_call_is_a_recorded_401() {
    let acme = Stack::shared().await.tenant().await;
    let auditor = acme.member(Role::Auditor).await;
    acme.api.delete(&format!("/members/{}", auditor.id)).await.unwrap();

    let reply = Client::of(&acme, &auditor).call("query_audit", json!({})).await;

    let record = reply.record(&acme).await;
    assert_eq!((reply.status, &*record.outcome), (401, "invalid_token"));
    assert_eq!(record.actor.unwrap().person, auditor.id);
}

#[tokio::test]
async fn the_rate_cap_stops_one_connection_alone_and_its_refusals_are_counted() {
    let acme = Stack::shared().await.tenant().await;
    let edge = acme.stack.replica(Peer::Edge, &[("REQUESTS_A_SECOND", "1")]).await;
    let url = format!("http://{}", edge.address);
    let hasty = Client::new(&url, &acme.admin.token);
    let ping = async |client: &Client| client.ask("2025-11-25", "ping", json!({})).await;

    let replies = futures::future::join_all((0..60).map(|_| ping(&hasty))).await;

    let (capped, served): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 429);
    assert!(served.len() >= 10 && !capped.is_empty());
    assert_eq!(capped[0].headers["retry-after"], "1");
    ping(&Client::new(&url, &acme.member(Role::Viewer).await.token)).await.result();
    eventually("the count", async || {
        let counts = acme.log().await.into_iter().filter(|record| record.outcome == "rate_limited");
        let counted: u64 = counts.map(|record| record.facts["requests"].as_u64().unwrap()).sum();
        (counted == capped.len() as u64).then_some(())
    })
    .await;
}
