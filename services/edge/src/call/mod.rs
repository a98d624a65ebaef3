//! The one call path. The endpoint has authenticated the caller; every other step happens here.

mod admitted;
mod leases;
mod market;
mod record;
mod text;

use domain::{Caller, Code, Error, Meter, Result, Scope, Trust};
use serde_json::Value;
use wire::{ExposureRecorded, auth::Versions, entitlement::exposure_client::ExposureClient};

use self::record::CallRecord;
pub use self::{
    admitted::Admitted,
    leases::Leases,
    market::{MarketCache, Withheld},
    record::{Answer, refuse},
    text::ReleasedText,
};
use crate::{
    registry::{Effect, Entry},
    services::Services,
};

/// Clients refuse much larger results, so tools page below this.
pub const REPLY_LIMIT_BYTES: usize = 40_000;

/// An authenticated request.
pub struct Request<'a> {
    pub services: &'a Services,
    pub caller: &'a Caller,
    pub versions: Versions,
    pub trace_id: Option<String>,
}

/// A tool's result, in both of the forms that clients read.
pub struct Reply {
    pub data: Value,
    pub text: String,
}

/// Admits the call, runs it, and records it. Nothing comes back until the record is durable.
pub async fn govern(request: &Request<'_>, entry: &'static Entry, arguments: Value) -> Answer {
    let Request { services, caller, .. } = request;
    if (entry.spec.effect == Effect::Writes || entry.spec.scope == Scope::AuditRead)
        && let Err(outage) = services.recorder.ready().await
    {
        return Answer::unrecorded(services, caller, outage);
    }
    let mut record = CallRecord::of(&entry.spec, &arguments);
    let outcome = run(request, entry, arguments, &mut record).await;
    record.release(request, outcome).await
}

async fn run(
    request: &Request<'_>,
    entry: &'static Entry,
    mut arguments: Value,
    record: &mut CallRecord,
) -> Result<Reply> {
    let (Request { services, caller, versions, .. }, spec) = (request, &entry.spec);

    let checked = entry.input.check(&mut arguments);
    let reads_text = match spec.trust {
        Trust::Trusted => false,
        Trust::OnRequest => arguments["with_text"] == true,
        Trust::Untrusted => true,
    };
    caller.require(&[spec.scope, Scope::TextRead][..1 + usize::from(reads_text)])?;
    checked?;

    if !spec.runs_while_exposed() {
        refuse_if_exposed(services, caller).await?;
    }
    services.leases.spend(caller, versions.quota, Meter::Calls, 1).await?;

    let exposure = match reads_text {
        true => {
            Some(ExposureRecorded::record(services.entitlement.clone(), caller, spec.name).await?)
        }
        false => None,
    };
    if reads_text {
        record.note("outside_text", true);
    }
    let data = (entry.run)(&mut Admitted::new(request, exposure, record), arguments).await?;

    let text = serde_json::to_string(&data).map_err(Error::internal)?;
    if text.len() > REPLY_LIMIT_BYTES {
        let message = "The reply would be over 40 KB. Ask for fewer rows.";
        return Err(Error::new(Code::TooLarge, message));
    }
    Ok(Reply { data, text })
}

async fn refuse_if_exposed(services: &Services, caller: &Caller) -> Result<()> {
    let mut exposure = ExposureClient::new(services.entitlement.clone());
    let sources = exposure.standing(wire::as_caller(caller, ())).await?.into_inner().sources;
    if sources.is_empty() {
        return Ok(());
    }
    let message = "This agent has read text that an outsider wrote, so it may only read, propose \
                   and flag. Its person can carry on, or clear the exposure, in the console.";
    Err(Error::new(Code::Exposed, message)
        .with("sources", sources.iter().map(|read| &read.source).collect::<Vec<_>>())
        .with("url", format!("{}/console/exposure", services.public_url)))
}
