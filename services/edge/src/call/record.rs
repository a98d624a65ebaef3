//! The last step: the audit record, which stands between every outcome and the caller.

use domain::{Caller, Error, Event, EventId, EventKind, Result, Tier, mask};
use platform::secrets::{hex, sha256};
use serde::Serialize;
use serde_json::{Map, Value, json, value::RawValue};

use super::{Reply, Request};
use crate::{
    registry::{Effect, Spec},
    services::Services,
};

/// Longer arguments are recorded as their digest, so that one caller cannot bloat the log, nor
/// make a batch that other tenants share too large to send.
const ARGUMENTS_LIMIT_BYTES: usize = 8192;

/// What the caller may be told. Only this module can make one that holds data.
pub struct Answer {
    outcome: Result<Reply>,
    receipt: Option<EventId>,
}

impl Answer {
    /// The refusal for a call that the log could not take. It is counted, and logged later.
    pub(super) fn unrecorded(services: &Services, caller: &Caller, outage: Error) -> Self {
        services.recorder.count(caller.tenant, outage.code);
        Self { outcome: Err(outage), receipt: None }
    }

    pub fn into_parts(self) -> (Result<Reply>, Option<EventId>) {
        (self.outcome, self.receipt)
    }
}

/// Records the refusal of a request that never reached a tool.
pub async fn refuse(request: &Request<'_>, action: &'static str, refusal: Error) -> Answer {
    CallRecord { action, ..CallRecord::default() }.release(request, Err(refusal)).await
}

#[derive(Default)]
pub struct CallRecord {
    action: &'static str,
    tier: Option<Tier>,
    may_have_changed: bool,
    arguments: Option<Box<RawValue>>,
    pub rows: Option<u64>,
    facts: Map<String, Value>,
}

impl CallRecord {
    pub fn of(spec: &Spec, arguments: &Value) -> Self {
        Self {
            action: spec.name,
            tier: Some(spec.tier),
            may_have_changed: spec.effect == Effect::Writes,
            arguments: masked(arguments),
            ..Self::default()
        }
    }

    pub fn note(&mut self, name: &str, value: impl Serialize) {
        self.facts.insert(name.to_owned(), json!(value));
    }

    pub async fn release(self, request: &Request<'_>, outcome: Result<Reply>) -> Answer {
        let Request { services, caller, .. } = request;
        let mut event = Event::new(EventKind::Call, self.action);
        if let Err(refusal) = &outcome {
            event = event.refused(refusal.code);
            if let Some(cause) = refusal.cause() {
                tracing::error!(cause, receipt = %caller.call, action = self.action, "a call failed");
            }
        }
        let record = domain::Record {
            tier: self.tier,
            arguments: self.arguments,
            rows: self.rows.filter(|_| outcome.is_ok()),
            reply_sha256: outcome.as_ref().ok().map(|reply| hex(sha256(&reply.text))),
            trace_id: request.trace_id.clone(),
            facts: self.facts,
            ..event.by(caller, services.clock.now())
        };
        let appended = match self.may_have_changed {
            true => services.recorder.append_after_changes(&record).await,
            false => services.recorder.append(&record).await,
        };
        match appended {
            Ok(()) => Answer { outcome, receipt: Some(record.id) },
            Err(outage) => Answer::unrecorded(services, caller, outage),
        }
    }
}

fn masked(arguments: &Value) -> Option<Box<RawValue>> {
    let written = serde_json::value::to_raw_value(arguments).ok()?;
    let text = written.get();
    if text.len() <= ARGUMENTS_LIMIT_BYTES {
        if mask::text(text) == text {
            return Some(written);
        }
        // Masking can double the length.
        let masked = serde_json::value::to_raw_value(&mask_each(arguments)).ok()?;
        if masked.get().len() <= ARGUMENTS_LIMIT_BYTES {
            return Some(masked);
        }
    }
    serde_json::value::to_raw_value(&json!({"bytes": text.len(), "sha256": hex(sha256(text))})).ok()
}

fn mask_each(value: &Value) -> Value {
    match value {
        Value::String(text) => mask::text(text).into(),
        Value::Number(number) => match mask::text(&number.to_string()) {
            std::borrow::Cow::Owned(masked) => masked.into(),
            std::borrow::Cow::Borrowed(_) => value.clone(),
        },
        Value::Array(items) => items.iter().map(mask_each).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, field)| (mask::text(name), mask_each(field))).collect()
        }
        Value::Null | Value::Bool(_) => value.clone(),
    }
}
