//! A provider's SCIM client.

use reqwest::Method;
use serde_json::{Value, json};

use super::text;
use crate::{
    harness::{Tenant, http},
    oauth::app::Answer,
};

#[derive(Clone)]
pub struct Directory {
    pub url: String,
    pub token: String,
    pub client: reqwest::Client,
}

impl Directory {
    pub async fn of(tenant: &Tenant<'_>) -> Self {
        let made = tenant.api.post("/scim/tokens", json!({"name": "Provider"})).await.unwrap();
        Self {
            url: tenant.stack.url.clone(),
            token: text(&made["token"]).to_owned(),
            client: http(),
        }
    }

    pub async fn send(&self, method: Method, path: &str, body: impl ToString) -> Answer {
        let request = self.client.request(method, format!("{}/scim/v2{path}", self.url));
        let request =
            request.bearer_auth(&self.token).header("content-type", "application/scim+json");
        let answer = Answer::of(request.body(body.to_string())).await;
        assert_eq!(answer.headers["content-type"], "application/scim+json");
        answer
    }

    pub async fn get(&self, path: &str) -> Answer {
        self.send(Method::GET, path, "").await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        self.send(Method::POST, path, body).await
    }

    pub async fn patch(&self, path: &str, operations: Value) -> Answer {
        let patch = json!({"schemas": ["urn:ietf:params:scim:api:messages:2.0:PatchOp"], "Operations": operations});
        self.send(Method::PATCH, path, patch).await
    }

    /// The ids of those that match.
    pub async fn search(&self, path: &str, filter: &str) -> Vec<String> {
        let filter: String = url::form_urlencoded::byte_serialize(filter.as_bytes()).collect();
        ids(&self.get(&format!("{path}?filter={filter}")).await.json["Resources"], "id")
    }

    pub async fn user(&self, user_name: &str, external_id: &str) -> String {
        let user = json!({"userName": user_name, "externalId": external_id, "active": true});
        self.post("/Users", user).await.text("id").to_owned()
    }

    pub async fn group(&self, name: &str, users: &[&str]) -> String {
        let members: Vec<_> = users.iter().map(|id| json!({"value": id})).collect();
        self.post("/Groups", json!({"displayName": name, "members": members}))
            .await
            .text("id")
            .to_owned()
    }

    pub async fn set_active(&self, user: &str, active: bool) {
        let change = json!([{"op": "replace", "value": {"active": active}}]);
        assert_eq!(self.patch(&format!("/Users/{user}"), change).await.json["active"], active);
    }
}

pub fn ids(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| text(&item[field]).to_owned()).collect()
}
