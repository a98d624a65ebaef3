//! Services meet only over gRPC, and each RPC only from the peers that it names.

use std::process::Command;

use domain::{Caller, Channel, Code, ConnectionId, Error, EventId, Peer, Role, Scopes};
use platform::Context;
use serde_json::Value;
use wire::{audit::audit_client::AuditClient, entitlement::licences_client::LicencesClient};

use crate::harness::{Stack, http};

#[test]
fn dependencies_run_from_the_cli_to_services_to_crates() {
    let metadata =
        Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output();
    let metadata: Value = serde_json::from_slice(&metadata.unwrap().stdout).unwrap();
    let root = metadata["workspace_root"].as_str().unwrap();
    let folder =
        |path: &Value| Some(path.as_str()?.strip_prefix(root)?.split('/').nth(1)?.to_owned());
    let mut checked = 0;
    for package in metadata["packages"].as_array().unwrap() {
        for dependency in package["dependencies"].as_array().unwrap() {
            if let (Some(from), Some(to)) =
                (folder(&package["manifest_path"]), folder(&dependency["path"]))
            {
                assert!(
                    from == "cli" || to == "crates",
                    "{} uses {}",
                    package["name"],
                    dependency["name"]
                );
                checked += 1;
            }
        }
    }
    assert!(checked > 20);
}

#[tokio::test]
async fn a_service_checks_the_peer_the_channel_and_the_scope_again() {
    let stack = Stack::shared().await;
    let acme = stack.tenant().await;
    let caller = |role, channel| Caller {
        call: EventId::generate(),
        tenant: acme.id,
        person: acme.admin.id,
        email: acme.admin.email.clone(),
        service_account: None,
        role,
        channel,
        connection: ConnectionId::generate(),
        granted: Scopes::ALL,
        client_id: String::new(),
        app_name: String::new(),
        purpose: String::new(),
        source_ip: None,
    };
    let link = |from, to| wire::link(&Context::new(stack.settings(from)).unwrap(), to).unwrap();
    let query = async |from, role, channel| {
        let request = wire::as_caller(&caller(role, channel), Default::default());
        AuditClient::new(link(from, Peer::Audit))
            .query(request)
            .await
            .map(drop)
            .map_err(|e| Error::from(e).code)
    };

    assert_eq!(query(Peer::Edge, Role::Admin, Channel::Agent).await, Ok(()));
    assert_eq!(query(Peer::Edge, Role::Viewer, Channel::Agent).await, Err(Code::Forbidden));
    assert_eq!(query(Peer::Edge, Role::Admin, Channel::Console).await, Err(Code::Forbidden));
    assert_eq!(query(Peer::Quota, Role::Admin, Channel::Console).await, Err(Code::Forbidden));
    let without_caller = LicencesClient::new(link(Peer::Console, Peer::Entitlement)).list(()).await;
    assert_eq!(Error::from(without_caller.unwrap_err()).code, Code::Forbidden);
}

#[tokio::test]
async fn the_public_origin_opens_no_rpc() {
    let url =
        format!("{}/counterfoil.auth.v1.Authentication/Authenticate", Stack::shared().await.url);
    let request = http().post(url).header("content-type", "application/grpc").body(vec![0; 5]);
    assert_eq!(request.send().await.unwrap().status(), 404);
}
