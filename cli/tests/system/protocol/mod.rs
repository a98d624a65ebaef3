//! The MCP endpoint, byte by byte, and the two other ways to reach it: a proxy and stdio.

mod access;
mod bad_input;
mod habits;
mod proxy;
mod revisions;
mod stdio;
mod tracing;

use domain::{EventKind, Record};
use reqwest::{RequestBuilder, header::HeaderMap};
use serde_json::{Value, json};

use crate::harness::{Member, Tenant, http};

const LATEST: &str = "2026-07-28";
const WITH_HANDSHAKE: [&str; 3] = ["2025-03-26", "2025-06-18", "2025-11-25"];

fn revisions() -> impl Iterator<Item = &'static str> {
    WITH_HANDSHAKE.into_iter().chain([LATEST])
}

/// A request as a client of that revision writes it.
fn message(revision: &str, method: &str, mut params: Value) -> Value {
    if revision == LATEST {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = LATEST.into();
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    }
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

fn hello(revision: &str) -> Value {
    let client = json!({"name": "test", "version": "0"});
    json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client})
}

/// A client with no library, which shows every status and header.
#[derive(Clone)]
struct Client {
    endpoint: String,
    token: String,
}

impl Client {
    fn new(url: &str, token: &str) -> Self {
        Self { endpoint: format!("{url}/mcp"), token: token.to_owned() }
    }

    fn of(tenant: &Tenant<'_>, member: &Member) -> Self {
        Self::new(&tenant.stack.url, &member.token)
    }

    fn post(&self) -> RequestBuilder {
        http().post(&self.endpoint).bearer_auth(&self.token)
    }

    fn request(&self, revision: &str, method: &str, params: Value) -> RequestBuilder {
        let name = params["name"].as_str().or(params["uri"].as_str());
        let headers = [
            ("mcp-protocol-version", Some(revision).filter(|_| revision != WITH_HANDSHAKE[0])),
            ("mcp-method", Some(method).filter(|_| revision == LATEST)),
            ("mcp-name", name.filter(|_| revision == LATEST)),
        ];
        let headers = headers.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let request =
            headers.fold(self.post(), |request, (name, value)| request.header(name, value));
        request.json(&message(revision, method, params))
    }

    async fn ask(&self, revision: &str, method: &str, params: Value) -> Reply {
        Reply::of(self.request(revision, method, params)).await
    }

    fn calling(&self, tool: &str, arguments: Value) -> RequestBuilder {
        self.request(LATEST, "tools/call", json!({"name": tool, "arguments": arguments}))
    }

    async fn call(&self, tool: &str, arguments: Value) -> Reply {
        Reply::of(self.calling(tool, arguments)).await
    }
}

#[derive(Debug)]
struct Reply {
    status: u16,
    headers: HeaderMap,
    text: String,
    /// Null if the body is not JSON.
    json: Value,
}

impl Reply {
    async fn of(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = response.text().await.unwrap();
        Self { status, headers, json: serde_json::from_str(&text).unwrap_or_default(), text }
    }

    #[track_caller]
    fn result(&self) -> &Value {
        assert!(self.status == 200 && self.json["result"].is_object(), "{self:?}");
        &self.json["result"]
    }

    /// The JSON in a tool result's text block.
    #[track_caller]
    fn text_block(&self) -> Value {
        serde_json::from_str(self.result()["content"][0]["text"].as_str().unwrap()).unwrap()
    }

    fn challenge(&self) -> &str {
        self.headers["www-authenticate"].to_str().unwrap()
    }

    /// The audit record that the reply's receipt names.
    async fn record(&self, tenant: &Tenant<'_>) -> Record {
        let places = ["/result/_meta/counterfoil~1receipt", "/error/data/receipt", "/receipt"];
        let receipt = places.iter().find_map(|place| self.json.pointer(place)?.as_str());
        let receipt = receipt.unwrap_or_else(|| panic!("no receipt in {self:?}"));
        tenant.log().await.into_iter().find(|record| record.id.to_string() == receipt).unwrap()
    }
}

async fn count(tenant: &Tenant<'_>, kind: EventKind) -> usize {
    tenant.log().await.iter().filter(|record| record.kind == kind).count()
}

/// Runs a statement on the rows of the person `$1`.
async fn alter(tenant: &Tenant<'_>, member: &Member, statement: &'static str) {
    let done = sqlx::query(statement).bind(member.id).execute(&mut tenant.stack.sql().await).await;
    assert!(done.unwrap().rows_affected() > 0);
}

/// Imports two lines that the engine would not pair, and returns the arguments that propose them.
async fn unmatched_pair(tenant: &Tenant<'_>) -> Value {
    for (kind, date) in [("statement", "2026-11-02"), ("ledger", "2026-01-05")] {
        let file = format!("date,amount,currency,description\n{date},120.00,EUR,Rent\n");
        tenant.import(kind, &[("account", "Operating")], file).await;
    }
    let lines = tenant.admin.agent.call("search_lines", json!({})).await.unwrap();
    let rows = lines["rows"].as_array().unwrap();
    let line = |side: &str| &rows.iter().find(|row| row["side"] == side).unwrap()["line_id"];
    json!({"bank_line_ids": [line("bank")], "ledger_line_ids": [line("ledger")]})
}

/// The client id and secret of a new service account of the admin's own.
async fn service_account(tenant: &Tenant<'_>, scopes: &[&str]) -> (String, String) {
    let draft = json!({"name": "Gateway", "purpose": "Unattended", "scopes": scopes});
    let made = tenant.api.post("/service-accounts", draft).await.unwrap();
    let field = |name: &str| made[name].as_str().unwrap().to_owned();
    (field("client_id"), field("client_secret"))
}
