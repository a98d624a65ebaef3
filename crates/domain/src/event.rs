use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    Caller, Channel, Code, ConnectionId, EventId, PersonId, Role, ServiceAccountId, TenantId, Tier,
    Timestamp,
};

crate::text_enum! {
    /// The last token of the event's NATS subject.
    pub enum EventKind {
        /// A request through MCP, the console or the admin API, answered or refused.
        Call = "call",
        /// A change, committed in the same transaction as its record.
        Change = "change",
        /// A sign-in, or a token issued or refused.
        Auth = "auth",
        /// Something that a security team should look at. The action is the rule's name.
        Alert = "alert",
        /// How many requests were refused in a period without a record each.
        Count = "count",
    }
}

/// What happened. [`Event::by`] adds who and when, making it a [`Record`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Event {
    kind: EventKind,
    action: String,
    outcome: &'static str,
    facts: Map<String, Value>,
}

impl Event {
    /// `action` is a name of ours, such as `match.confirmed`, and never a caller's text.
    pub fn new(kind: EventKind, action: impl Into<String>) -> Self {
        Self { kind, action: action.into(), outcome: Record::OK, facts: Map::new() }
    }

    pub fn change(action: &'static str) -> Self {
        Self::new(EventKind::Change, action)
    }

    pub fn auth(action: &'static str) -> Self {
        Self::new(EventKind::Auth, action)
    }

    pub fn alert(rule: &'static str) -> Self {
        Self::new(EventKind::Alert, rule)
    }

    /// Adds an id, amount, count or enum. Facts reach models and SIEMs, so never outside text.
    pub fn fact(mut self, name: &str, value: impl Serialize) -> Self {
        self.facts.insert(name.to_owned(), serde_json::json!(value));
        self
    }

    pub fn refused(self, code: Code) -> Self {
        Self { outcome: code.as_str(), ..self }
    }

    pub fn by(self, caller: &Caller, at: Timestamp) -> Record {
        let id = if self.kind == EventKind::Call { caller.call } else { EventId::generate() };
        Record {
            actor: Some(Actor::from(caller)),
            ..self.record(id, caller.call, caller.tenant, at)
        }
    }

    /// For work with no signed-in caller: the engine's, the operator's, a failed sign-in.
    pub fn by_system(self, tenant: TenantId, at: Timestamp) -> Record {
        let id = EventId::generate();
        self.record(id, id, tenant, at)
    }

    fn record(self, id: EventId, call: EventId, tenant: TenantId, at: Timestamp) -> Record {
        Record {
            id,
            call,
            tenant,
            at,
            kind: self.kind,
            action: self.action,
            outcome: self.outcome.to_owned(),
            actor: None,
            tier: None,
            arguments: None,
            rows: None,
            reply_sha256: None,
            trace_id: None,
            facts: self.facts,
        }
    }
}

/// One audit record. Its JSON is stored, and committed to by its leaf, byte for byte.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub id: EventId,
    /// The call that caused it, which links a change to its call record.
    pub call: EventId,
    pub tenant: TenantId,
    pub at: Timestamp,
    pub kind: EventKind,
    pub action: String,
    /// `ok`, or the refusal's code.
    pub outcome: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actor: Option<Actor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tier: Option<Tier>,
    /// Masked. An agent wrote these, so they count as outside text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Box<serde_json::value::RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_sha256: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace_id: Option<String>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub facts: Map<String, Value>,
}

impl Record {
    pub const OK: &str = "ok";

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a record has only string keys")
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Actor {
    pub person: PersonId,
    pub email: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service_account: Option<ServiceAccountId>,
    pub role: Role,
    pub channel: Channel,
    pub connection: ConnectionId,
    pub client_id: String,
    pub app_name: String,
    pub purpose: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_ip: Option<IpAddr>,
}

impl From<&Caller> for Actor {
    fn from(caller: &Caller) -> Self {
        Self {
            person: caller.person,
            email: caller.email.clone(),
            service_account: caller.service_account,
            role: caller.role,
            channel: caller.channel,
            connection: caller.connection,
            client_id: caller.client_id.clone(),
            app_name: caller.app_name.clone(),
            purpose: caller.purpose.clone(),
            source_ip: caller.source_ip,
        }
    }
}
