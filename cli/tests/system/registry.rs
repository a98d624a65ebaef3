//! Walks everything that the registry offers, so that a new tool is tested by being added.

use domain::{Code, EventKind, Role};
use serde_json::{Value, json};

use crate::harness::{Agent, Stack, Tenant};

/// The method and parameters that reach each tool and resource, by name.
async fn everything(agent: &Agent) -> Vec<(String, &'static str, Value)> {
    let tools = agent.rpc("tools/list", json!({})).await.unwrap();
    let resources = agent.rpc("resources/list", json!({})).await.unwrap();
    let tools = tools["result"]["tools"].as_array().unwrap().iter().map(|tool| {
        let params = json!({"name": tool["name"], "arguments": example(&tool["inputSchema"])});
        (tool["name"].as_str().unwrap().to_owned(), "tools/call", params)
    });
    let resources = resources["result"]["resources"].as_array().unwrap().iter().map(|resource| {
        (
            resource["uri"].as_str().unwrap().to_owned(),
            "resources/read",
            json!({"uri": resource["uri"]}),
        )
    });
    tools.chain(resources).collect()
}

/// The least that a schema accepts, so that most calls get as far as their tool.
fn example(schema: &Value) -> Value {
    let id_prefix =
        schema["pattern"].as_str().and_then(|pattern| pattern.strip_suffix("[0-9a-f]{32}$"));
    match (schema["type"].as_str().unwrap(), id_prefix) {
        ("object", _) => (schema["required"].as_array().into_iter().flatten())
            .map(|name| name.as_str().unwrap())
            .map(|name| (name, example(&schema["properties"][name])))
            .collect(),
        ("array", _) => json!([example(&schema["items"])]),
        (_, Some(prefix)) => json!(format!("{}{}", &prefix[1..], "a".repeat(32))),
        ("string", _) if schema["format"] == "date" => json!("2026-12-01"),
        ("string", _) if schema["enum"].is_array() => schema["enum"][0].clone(),
        ("boolean", _) => json!(false),
        _ => json!("1"),
    }
}

/// Makes the request, and returns the outcome of the one call record that it must have left.
async fn recorded_outcome(
    tenant: &Tenant<'_>,
    agent: &Agent,
    (name, method, params): &(String, &str, Value),
) -> String {
    let calls = async || {
        let records = tenant.log().await.into_iter();
        records
            .filter(|record| record.kind == EventKind::Call && record.action == *name)
            .collect::<Vec<_>>()
    };
    let before = calls().await.len();
    let reply = match agent.rpc(method, params.clone()).await {
        Ok(reply) => reply,
        Err(refusal) => json!(refusal),
    };
    let [record] = &calls().await[before..] else {
        panic!("{name} must leave exactly one call record")
    };
    assert!(reply.to_string().contains(&record.id.to_string()), "{name} gave no receipt: {reply}");
    let has_data =
        ["structuredContent", "contents"].iter().any(|key| !reply["result"][key].is_null());
    assert_eq!(has_data, record.outcome == "ok", "{name}: {reply}");
    record.outcome.clone()
}

#[tokio::test]
async fn everything_is_recorded_and_needs_its_scope_and_a_budget() {
    let stack = Stack::shared().await;
    let acme = stack.tenant().await;
    let (controller, unscoped) =
        (acme.member(Role::Controller).await, acme.member(Role::Controller).await);
    let ungrant = sqlx::query("update auth.connections set scopes = '' where person_id = $1");
    ungrant.bind(unscoped.id).execute(&mut stack.sql().await).await.unwrap();
    let requests = everything(&controller.agent).await;
    assert!(requests.len() >= 7 && everything(&unscoped.agent).await.is_empty());

    for request in &requests {
        assert_eq!(
            recorded_outcome(&acme, &unscoped.agent, request).await,
            "insufficient_scope",
            "{}",
            request.0
        );
    }
    let mut admitted = Vec::new();
    for request in &requests {
        let outcome = recorded_outcome(&acme, &controller.agent, request).await;
        assert!(
            ["ok", "not_found", "conflict", "invalid_arguments"].contains(&&*outcome),
            "{}: {outcome}",
            request.0
        );
        admitted.extend((outcome != "invalid_arguments").then_some(request));
    }
    acme.api
        .put("/budgets", json!({"meter": "calls", "period": "day", "allowance": 0}))
        .await
        .unwrap();
    for request in admitted {
        assert_eq!(
            recorded_outcome(&acme, &controller.agent, request).await,
            "quota_exhausted",
            "{}",
            request.0
        );
    }
}

#[tokio::test]
async fn a_role_can_call_exactly_what_it_is_shown() {
    let acme = Stack::shared().await.tenant().await;
    let requests = everything(&acme.member(Role::Controller).await.agent).await;
    let mut matrix = String::new();
    let mut shown = Vec::new();
    for role in Role::ALL {
        let member = acme.member(*role).await;
        let names: Vec<_> =
            everything(&member.agent).await.into_iter().map(|request| request.0).collect();
        for request in requests.iter().filter(|request| !names.contains(&request.0)) {
            assert_eq!(
                recorded_outcome(&acme, &member.agent, request).await,
                "forbidden",
                "{role}"
            );
        }
        shown.push((role, names));
    }
    for (name, ..) in &requests {
        let roles =
            shown.iter().filter(|(_, names)| names.contains(name)).map(|(role, _)| role.as_str());
        matrix += &format!("{name:<26} {}\n", roles.collect::<Vec<_>>().join(" "));
    }
    insta::assert_snapshot!("roles", matrix);
}

#[tokio::test]
async fn an_agent_that_has_read_outside_text_can_only_read_propose_and_flag_until_its_person_clears_it()
 {
    let acme = Stack::shared().await.tenant().await;
    let controller = acme.member(Role::Controller).await;
    let agent = &controller.agent;
    agent.call("get_quotes", json!({"planted": "MARKER"})).await.unwrap_err();
    let confirm = async || {
        let arguments = json!({"match_id": format!("mat_{}", "a".repeat(32))});
        agent.call("confirm_match", arguments).await.unwrap_err().code
    };

    assert!(!agent.call("query_audit", json!({})).await.unwrap().to_string().contains("MARKER"));
    assert_eq!(confirm().await, Code::NotFound);
    assert!(
        agent
            .call("query_audit", json!({"withText": "true"}))
            .await
            .unwrap()
            .to_string()
            .contains("MARKER")
    );
    assert_eq!(confirm().await, Code::Exposed);
    assert!(agent.call("run_recon_pass", json!({})).await.is_ok());

    // What was read after the page was shown is not cleared with it.
    let clear = async |page: crate::harness::Page| {
        controller
            .browser
            .post("/console/exposure/clear", &[("seen_until", &page.field("seen_until"))])
            .await
    };
    let stale = controller.browser.get("/console/exposure").await;
    agent.call("query_audit", json!({"with_text": true})).await.unwrap();
    clear(stale).await;
    assert_eq!(confirm().await, Code::Exposed);
    clear(controller.browser.get("/console/exposure").await).await;
    assert_eq!(confirm().await, Code::NotFound);
}

#[tokio::test]
async fn outside_text_needs_a_right_of_its_own() {
    let acme = Stack::shared().await.tenant().await;
    let narrow = sqlx::query(
        "update auth.connections set scopes = 'finance:audit:read' where person_id = $1",
    );
    narrow.bind(acme.admin.id).execute(&mut acme.stack.sql().await).await.unwrap();

    let refusal =
        acme.admin.agent.call("query_audit", json!({"with_text": true})).await.unwrap_err();

    assert_eq!(refusal.code, Code::InsufficientScope);
    assert_eq!(refusal.details["scope"], "finance:audit:read finance:text:read");
}
