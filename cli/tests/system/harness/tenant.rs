use counterfoil::{
    dev::{Person, Provisioner},
    remote::Remote,
};
use domain::{Channel, Error, Record, Role, TenantId};
use reqwest::Method;
use serde_json::{Value, json};

use super::{Browser, Stack, stack::next_number};

/// A new organisation: an admin, empty books, and no licence.
pub struct Tenant<'a> {
    pub stack: &'a Stack,
    pub id: TenantId,
    pub slug: String,
    pub admin: Member,
    /// The admin API, as the admin.
    pub api: Api,
    provisioner: Provisioner,
}

/// A person, with an MCP client and a signed-in browser. It derefs to their id, email and secrets.
pub struct Member {
    pub agent: Agent,
    pub browser: Browser,
    person: Person,
}

#[derive(Clone)]
pub struct Agent(pub Remote);

#[derive(Clone)]
pub struct Api(pub Remote);

impl Stack {
    pub async fn tenant(&self) -> Tenant<'_> {
        let provisioner = Provisioner::connect(&self.dir).await.unwrap();
        let slug = format!("tenant-{}", next_number());
        let mut made = provisioner.tenant(&slug, &slug, &[Role::Admin]).await.unwrap();
        let admin = Member::new(self, &provisioner, made.id, made.people.remove(0)).await;
        let api = Api(Remote::new(&self.url, &made.api_token));
        Tenant { stack: self, id: made.id, slug, admin, api, provisioner }
    }
}

impl Tenant<'_> {
    pub async fn member(&self, role: Role) -> Member {
        let email = format!("{role}-{}@{}.example", next_number(), self.slug);
        let person = self.provisioner.person(self.id, &email, role).await.unwrap();
        Member::new(self.stack, &self.provisioner, self.id, person).await
    }

    /// Imports a file that is meant to be accepted. Options are such as `("account", "Main")`.
    pub async fn import(
        &self,
        kind: &str,
        options: &[(&str, &str)],
        file: impl Into<Vec<u8>>,
    ) -> Value {
        self.api.0.import(kind, options, file.into()).await.unwrap()
    }

    /// What Postgres holds of this tenant's log right now, oldest first. A change that no call
    /// follows gets there within a moment.
    pub async fn log(&self) -> Vec<Record> {
        let query = sqlx::query_scalar(
            "select record from audit.details where tenant_id = $1 order by index",
        );
        let records: Vec<String> =
            query.bind(self.id).fetch_all(&mut self.stack.sql().await).await.unwrap();
        records.iter().map(|record| serde_json::from_str(record).unwrap()).collect()
    }
}

impl Member {
    async fn new(
        stack: &Stack,
        provisioner: &Provisioner,
        tenant: TenantId,
        person: Person,
    ) -> Self {
        let session = provisioner.token(tenant, person.id, Channel::Console).await.unwrap();
        Self {
            agent: Agent::new(&stack.url, &person.token),
            browser: Browser::new(&stack.url, &session),
            person,
        }
    }
}

impl std::ops::Deref for Member {
    type Target = Person;

    fn deref(&self) -> &Person {
        &self.person
    }
}

impl Agent {
    pub fn new(url: &str, token: &str) -> Self {
        Self(Remote::new(url, token))
    }

    /// The structured result, or the refusal, be it a tool result or an HTTP status.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value, Error> {
        self.0.call_tool(tool, arguments).await.map_err(refusal)
    }

    /// The whole JSON-RPC reply.
    pub async fn rpc(&self, method: &str, params: Value) -> Result<Value, Error> {
        self.0.send(self.0.rpc(method, params)).await.map_err(refusal)
    }

    pub async fn tool_names(&self) -> Vec<String> {
        let listed = self.rpc("tools/list", json!({})).await.unwrap();
        let tools = listed["result"]["tools"].as_array().unwrap();
        tools.iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }
}

impl Api {
    /// The path follows `/api/v1`.
    pub async fn get(&self, path: &str) -> Result<Value, Error> {
        self.send(Method::GET, path, None).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Result<Value, Error> {
        self.send(Method::POST, path, Some(body)).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Result<Value, Error> {
        self.send(Method::PUT, path, Some(body)).await
    }

    pub async fn delete(&self, path: &str) -> Result<Value, Error> {
        self.send(Method::DELETE, path, None).await
    }

    pub async fn send(
        &self,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> Result<Value, Error> {
        let request = self.0.request(method, &format!("/api/v1{path}"));
        let request = body.iter().fold(request, |request, body| request.json(body));
        self.0.send(request).await.map_err(refusal)
    }
}

fn refusal(error: anyhow::Error) -> Error {
    error.downcast().expect("a refusal, not a broken reply")
}
