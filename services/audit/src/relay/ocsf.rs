//! Records as OCSF 1.8.0 events. Arguments and app names stay out: SIEMs feed models too.

use std::net::IpAddr;

use domain::{
    Channel, ConnectionId, EventId, EventKind, PersonId, Record, Role, ServiceAccountId, TenantId,
    Tier,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Well under NATS's default limit of 1 MiB. A larger event goes without its facts.
const EVENT_LIMIT_BYTES: usize = 256 << 10;
const PRODUCT: &str = "Counterfoil";
const ACTIVITY_OTHER: u32 = 99;

pub fn event(record: &Record, index: i64) -> serde_json::Result<Vec<u8>> {
    let mut event = Event::new(record, index);
    let mut json = Vec::with_capacity(1280);
    serde_json::to_writer(&mut json, &event)?;
    if json.len() <= EVENT_LIMIT_BYTES {
        return Ok(json);
    }
    event.unmapped.facts = None;
    serde_json::to_vec(&event)
}

/// An event's index in its tenant's log.
pub fn index_of(event: &[u8]) -> serde_json::Result<i64> {
    i64::deserialize(&serde_json::from_slice::<Value>(event)?["metadata"]["sequence"])
}

/// Declares a serialisable struct whose `None` fields are left out, as OCSF requires.
macro_rules! object {
    ($name:ident { $($field:ident: $type:ty,)* $(? $optional:ident: $inner:ty,)* }) => {
        #[derive(Serialize)]
        struct $name<'a> {
            $($field: $type,)*
            $(#[serde(skip_serializing_if = "Option::is_none")] $optional: Option<$inner>,)*
        }
    };
}

object!(Event {
    time: i64,
    category_uid: u32,
    class_uid: u32,
    activity_id: u32,
    activity_name: &'a str,
    type_uid: u32,
    severity_id: u8,
    status_id: u8,
    status_code: &'a str,
    metadata: Metadata<'a>,
    unmapped: Unmapped<'a>,
    ? actor: Actor<'a>,
    ? api: Api<'a>,
    ? src_endpoint: Endpoint<'a>,
    ? user: User<'a>,
    ? service: Named<'a>,
    ? finding_info: Finding<'a>,
});
object!(Metadata {
    version: &'a str,
    product: Named<'a>,
    uid: EventId,
    correlation_uid: EventId,
    tenant_uid: TenantId,
    sequence: i64,
});
object!(Unmapped {
    ? person_id: PersonId,
    ? role: Role,
    ? channel: Channel,
    ? connection_id: ConnectionId,
    ? service_account_id: ServiceAccountId,
    ? purpose: &'a str,
    ? tier: Tier,
    ? rows: u64,
    ? reply_sha256: &'a str,
    ? trace_id: &'a str,
    ? facts: &'a Map<String, Value>,
});
object!(Actor { app_uid: &'a str, ? user: User<'a>, });
object!(User { name: &'a str, ? uid: PersonId, });
object!(Api { operation: &'a str, });
object!(Endpoint { ? ip: IpAddr, ? name: &'a str, });
object!(Named { name: &'a str, });
object!(Finding { uid: EventId, title: &'a str, });

impl<'a> Event<'a> {
    fn new(record: &'a Record, index: i64) -> Self {
        let (class_uid, activity_id, activity_name) = match record.kind {
            EventKind::Alert => (2004, 1, "Create"),
            EventKind::Auth => (3002, ACTIVITY_OTHER, record.action.as_str()),
            _ => (6003, ACTIVITY_OTHER, record.action.as_str()),
        };
        let (alert, sign_in, activity) = (class_uid == 2004, class_uid == 3002, class_uid == 6003);
        let succeeded = record.outcome == Record::OK;
        let actor = record.actor.as_ref();
        let user = || actor.map(|actor| User { name: &actor.email, uid: Some(actor.person) });
        let ip = actor.and_then(|actor| actor.source_ip);
        Self {
            time: record.at.timestamp_millis(),
            category_uid: class_uid / 1000,
            class_uid,
            activity_id,
            activity_name,
            type_uid: class_uid * 100 + activity_id,
            // High, Informational or Low.
            severity_id: if alert {
                4
            } else if succeeded {
                1
            } else {
                2
            },
            // Success or Failure. For a finding, 1 is New.
            status_id: if succeeded || alert { 1 } else { 2 },
            status_code: &record.outcome,
            metadata: Metadata {
                version: "1.8.0",
                product: Named { name: PRODUCT },
                uid: record.id,
                correlation_uid: record.call,
                tenant_uid: record.tenant,
                sequence: index,
            },
            unmapped: Unmapped {
                person_id: actor.filter(|_| alert).map(|actor| actor.person),
                role: actor.map(|actor| actor.role),
                channel: actor.map(|actor| actor.channel),
                connection_id: actor.map(|actor| actor.connection),
                service_account_id: actor.and_then(|actor| actor.service_account),
                purpose: actor.map(|actor| actor.purpose.as_str()),
                tier: record.tier,
                rows: record.rows,
                reply_sha256: record.reply_sha256.as_deref(),
                trace_id: record.trace_id.as_deref(),
                facts: Some(&record.facts).filter(|facts| !facts.is_empty()),
            },
            actor: (!alert).then(|| Actor {
                app_uid: actor.map_or(PRODUCT, |actor| &actor.client_id),
                user: user(),
            }),
            api: activity.then_some(Api { operation: &record.action }),
            src_endpoint: (!alert)
                .then_some(Endpoint { ip, name: ip.is_none().then_some(PRODUCT) }),
            user: sign_in.then(|| user().unwrap_or(User { name: "unknown", uid: None })),
            service: sign_in.then_some(Named { name: PRODUCT }),
            finding_info: alert.then_some(Finding { uid: record.id, title: &record.action }),
        }
    }
}
