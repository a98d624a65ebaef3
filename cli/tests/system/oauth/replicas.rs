//! Two edges, each in front of its own auth replica. A change through one bites on the other.

use domain::{Code, Role};
use serde_json::json;

use super::{
    Front,
    app::App,
    connected_apps::{change_policy, connection_of},
    is_let_in,
};
use crate::harness::{Api, Member, Stack};

pub async fn set_role(api: &Api, member: &Member, role: Role) {
    api.put(&format!("/members/{}/role", member.id), json!({"role": role})).await.unwrap();
}

#[tokio::test]
async fn each_kind_of_revocation_bites_on_the_very_next_call_to_either_replica() {
    let acme = Stack::shared().await.tenant().await;
    let (here, other) = (App::register(&acme.stack.url).await, Front::start(acme.stack, &[]).await);
    let there = here.at(&other.url);

    for way in ["the app", "an admin", "a cut-off"] {
        let tokens = there.redeem(&here.code(&acme.admin.browser, &[]).await, &[]).await;
        let agents = [there.agent(&tokens), here.agent(&tokens)];
        assert!(is_let_in(&agents[0]).await && is_let_in(&agents[1]).await);

        match way {
            "the app" => drop(here.revoke(tokens.text("refresh_token")).await),
            "an admin" => {
                let id = connection_of(&acme, &here).await["id"].clone();
                acme.api.delete(&format!("/connections/{}", id.as_str().unwrap())).await.unwrap();
            }
            _ => drop(change_policy(&acme, json!({"cut_off": true})).await),
        }

        assert!(!is_let_in(&agents[0]).await && !is_let_in(&agents[1]).await, "by {way}");
    }
}

#[tokio::test]
async fn a_role_change_bites_on_the_very_next_call_to_either_replica() {
    let acme = Stack::shared().await.tenant().await;
    let (app, other) = (App::register(&acme.stack.url).await, Front::start(acme.stack, &[]).await);
    let auditor = acme.member(Role::Auditor).await;
    let tokens = app.connect(&auditor.browser, &[]).await;
    let agents = [app.at(&other.url).agent(&tokens), app.agent(&tokens)];

    for (role, refusal) in [(Role::Auditor, None), (Role::Viewer, Some(Code::Forbidden))].repeat(2)
    {
        set_role(&acme.api, &auditor, role).await;

        for agent in &agents {
            let outcome = agent.call("query_audit", json!({})).await;
            assert_eq!(outcome.err().map(|error| error.code), refusal);
            assert_eq!(agent.tool_names().await.contains(&"query_audit".into()), refusal.is_none());
        }
    }
}
