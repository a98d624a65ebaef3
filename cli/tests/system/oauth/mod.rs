//! The OAuth server, and what people and admins do with the apps that it lets in.

mod api_tokens;
pub mod app;
mod assertions;
mod authorization;
mod codes;
mod connected_apps;
mod consent;
mod discovery;
mod documents;
mod refresh;
mod registration;
mod replicas;
pub mod service_accounts;
pub mod storage;
pub mod website;

use domain::{Code, Peer, Record};
use serde_json::json;

use crate::harness::{Agent, Replica, Stack, Tenant, eventually};

/// Another edge, in front of an auth replica that serves it alone.
pub struct Front {
    pub url: String,
    _processes: [Replica; 2],
}

impl Front {
    pub async fn start(stack: &Stack, auth_settings: &[(&str, &str)]) -> Self {
        let auth = stack.replica(Peer::Auth, auth_settings).await;
        let edge = stack.replica(Peer::Edge, &[("PEER_AUTH", &auth.address)]).await;
        Self { url: format!("http://{}", edge.address), _processes: [edge, auth] }
    }
}

/// Whether the endpoint takes the agent's token. Any refusal but a 401 fails the test.
pub async fn is_let_in(agent: &Agent) -> bool {
    let refusal = agent.rpc("tools/list", json!({})).await.err();
    refusal.inspect(|error| assert_eq!(error.code, Code::InvalidToken)).is_none()
}

/// The tenant's records of an action, once there are `count` of them.
pub async fn recorded(tenant: &Tenant<'_>, action: &str, count: usize) -> Vec<Record> {
    let records = eventually(action, async || {
        let mut log = tenant.log().await;
        log.retain(|record| record.action == action);
        (log.len() >= count).then_some(log)
    });
    let records = records.await;
    assert_eq!(records.len(), count, "records of {action}");
    records
}

/// Runs a statement on the rows of the tenant `$1`, to stand in for the passing of time.
async fn backdate(tenant: &Tenant<'_>, statement: &'static str) {
    let done = sqlx::query(statement).bind(tenant.id).execute(&mut tenant.stack.sql().await).await;
    assert!(done.unwrap().rows_affected() > 0);
}
