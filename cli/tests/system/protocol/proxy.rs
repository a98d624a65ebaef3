use domain::{Code, Peer, Role};

use super::*;
use crate::harness::{Replica, Stack};

const AUDIT: &str = "finance:audit:read";

/// A service account of the admin's, at an edge whose operator has switched proxy identity on.
struct Gateway {
    id: String,
    client: Client,
    edge: Replica,
}

impl Gateway {
    async fn new(acme: &Tenant<'_>, scopes: &[&str]) -> Self {
        let edge = acme.stack.replica(Peer::Edge, &[("PROXY_IDENTITY", "true")]).await;
        let url = format!("http://{}", edge.address);
        let (id, secret) = service_account(acme, scopes).await;
        let sign_in = http().post(format!("{url}/token")).basic_auth(&id, Some(secret));
        let tokens = Reply::of(sign_in.form(&[("grant_type", "client_credentials")])).await;
        Self { id, client: Client::new(&url, tokens.json["access_token"].as_str().unwrap()), edge }
    }

    async fn allowed(acme: &Tenant<'_>, scopes: &[&str]) -> Self {
        let gateway = Self::new(acme, scopes).await;
        acme.api.put(&gateway.path(), json!({"purpose": "Staff assistant"})).await.unwrap();
        gateway
    }

    fn path(&self) -> String {
        format!("/service-accounts/{}/proxy", self.id)
    }

    async fn call(&self, actor: &str, tool: &str, arguments: Value) -> Reply {
        Reply::of(self.client.calling(tool, arguments).header("x-actor-id", actor)).await
    }

    async fn audit_as(&self, actor: &str) -> Reply {
        self.call(actor, "query_audit", json!({})).await
    }
}

#[tokio::test]
async fn a_proxys_call_runs_as_the_member_and_is_recorded_with_both_and_its_purpose() {
    let acme = Stack::shared().await.tenant().await;
    let (auditor, gateway) =
        (acme.member(Role::Auditor).await, Gateway::allowed(&acme, &[AUDIT]).await);

    for name in [auditor.email.to_uppercase(), auditor.id.to_string()] {
        let record = gateway.audit_as(&name).await.record(&acme).await;
        let actor = record.actor.unwrap();
        assert_eq!((&*record.outcome, actor.person, actor.role), ("ok", auditor.id, Role::Auditor));
        assert_eq!((&actor.client_id, &*actor.purpose), (&gateway.id, "Staff assistant"));
        assert_eq!(actor.channel, domain::Channel::Agent);
    }
    let beyond_its_scopes = gateway.call(&auditor.email, "search_lines", json!({})).await;
    assert_eq!(beyond_its_scopes.json["error"], "insufficient_scope");

    alter(&acme, &auditor, "update auth.members set role = 'viewer' where person_id = $1").await;
    assert_eq!(gateway.audit_as(&auditor.email).await.text_block()["error"], "forbidden");
    acme.api.delete(&format!("/members/{}", auditor.id)).await.unwrap();
    assert_eq!(gateway.audit_as(&auditor.email).await.status, 403);
}

#[tokio::test]
async fn its_owners_role_bounds_a_proxy_too() {
    let acme = Stack::shared().await.tenant().await;
    let (auditor, gateway) =
        (acme.member(Role::Auditor).await, Gateway::allowed(&acme, &[AUDIT]).await);

    alter(&acme, &acme.admin, "update auth.members set role = 'viewer' where person_id = $1").await;

    assert_eq!(gateway.audit_as(&auditor.email).await.json["error"], "insufficient_scope");
}

#[tokio::test]
async fn it_takes_both_the_operator_and_an_admin_and_either_can_stop_it() {
    let acme = Stack::shared().await.tenant().await;
    let (controller, gateway) =
        (acme.member(Role::Controller).await, Gateway::new(&acme, &[AUDIT]).await);
    let page = format!("/console/apps{}", gateway.path());
    let refusal = async |reply: Reply| {
        assert_eq!((reply.status, &*reply.record(&acme).await.outcome), (403, "forbidden"));
        reply.text
    };
    assert!(refusal(gateway.audit_as(&controller.email).await).await.contains("No admin"));
    gateway.client.call("query_audit", json!({})).await.result();

    assert_eq!(controller.browser.post(&page, &[("purpose", "Mine")]).await.status, 403);
    let blank = acme.api.put(&gateway.path(), json!({"purpose": " "})).await;
    assert_eq!(blank.unwrap_err().code, Code::InvalidArguments);
    let globex = acme.stack.tenant().await;
    let foreign = globex.api.put(&gateway.path(), json!({"purpose": "Theirs"})).await;
    assert_eq!(foreign.unwrap_err().code, Code::NotFound);
    acme.admin.browser.post(&page, &[("purpose", "Staff assistant")]).await;
    gateway.audit_as(&controller.email).await.result();

    let by_default =
        Client::new(&acme.stack.url, &gateway.client.token).calling("query_audit", json!({}));
    let by_default = Reply::of(by_default.header("x-actor-id", &controller.email)).await;
    assert!(refusal(by_default).await.contains("switched off"));

    acme.api.delete(&gateway.path()).await.unwrap();
    refusal(gateway.audit_as(&controller.email).await).await;
}

#[tokio::test]
async fn a_proxy_must_name_exactly_one_member_of_its_own_organisation() {
    let stack = Stack::shared().await;
    let (acme, globex) = (stack.tenant().await, stack.tenant().await);
    let gateway = Gateway::allowed(&acme, &[AUDIT]).await;
    let own = &*acme.admin.email;

    for names in
        [&[][..], &[""], &[&globex.admin.email], &[&globex.admin.id.to_string()], &[own, own]]
    {
        let call = gateway.client.calling("query_audit", json!({}));
        let call = names.iter().fold(call, |call, name| call.header("x-actor-id", *name));
        assert_eq!(Reply::of(call).await.status, 403, "{names:?}");
    }
}

#[tokio::test]
async fn from_anyone_else_the_header_gains_nothing() {
    let acme = Stack::shared().await.tenant().await;
    let (viewer, gateway) =
        (acme.member(Role::Viewer).await, Gateway::allowed(&acme, &[AUDIT]).await);
    let url = format!("http://{}", gateway.edge.address);
    let as_admin =
        |request: RequestBuilder| Reply::of(request.header("x-actor-id", &acme.admin.email));

    let call = Client::new(&url, &viewer.token).calling("query_audit", json!({}));
    let record = as_admin(call).await.record(&acme).await;
    assert_eq!((&*record.outcome, record.actor.unwrap().person), ("forbidden", viewer.id));
    assert_eq!(as_admin(http().post(format!("{url}/mcp"))).await.status, 401);
    let admin_api = http().get(format!("{url}/api/v1/service-accounts"));
    assert_eq!(as_admin(admin_api.bearer_auth(&gateway.client.token)).await.status, 401);
}

#[tokio::test]
async fn neither_a_proxy_nor_its_owner_approves_what_it_proposed_in_a_colleagues_name() {
    let acme = Stack::shared().await.tenant().await;
    let (colleague, approver) =
        (acme.member(Role::Controller).await, acme.member(Role::Approver).await);
    let gateway = Gateway::allowed(&acme, &["finance:recon:write"]).await;
    let pair = unmatched_pair(&acme).await;
    let proposed = gateway.call(&colleague.email, "propose_match", pair).await.text_block();
    let ask = json!({"match_id": proposed["match_id"]});
    let pending = gateway.call(&colleague.email, "confirm_match", ask).await.text_block();
    let path = format!("/approvals/{}", pending["approval_id"].as_str().unwrap());
    let shown = acme.api.get(&path).await.unwrap();
    let (approve, form) =
        (format!("/console{path}/approve"), [("digest", shown["digest"].as_str().unwrap())]);
    let status = async || {
        let id = json!({"approval_id": pending["approval_id"]});
        approver.agent.call("get_approval", id).await.unwrap()["status"].clone()
    };

    let by_proxy = http().post(format!("http://{}{approve}", gateway.edge.address));
    let by_proxy =
        by_proxy.bearer_auth(&gateway.client.token).header("x-actor-id", &approver.email);
    Reply::of(by_proxy.form(&form)).await;
    acme.api.delete(&format!("/service-accounts/{}", gateway.id)).await.unwrap();
    acme.admin.browser.post(&approve, &form).await;
    colleague.browser.post(&approve, &form).await;
    assert_eq!(status().await, "pending_approval");

    approver.browser.post(&approve, &form).await;
    assert_eq!(status().await, "approved");
}
