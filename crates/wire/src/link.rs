use domain::{Caller, Peer};
use platform::{Context, telemetry};
use prost::Message;
use tonic::{
    GrpcMethod, Request, Status,
    metadata::MetadataValue,
    service::{Interceptor, interceptor::InterceptedService},
    transport::Channel,
};

use crate::{common, rules::RULES};

pub(crate) const CALLER_METADATA: &str = "caller-bin";

/// What generated clients run over: `AuditClient::new(link.clone())`.
pub type Link = InterceptedService<Channel, Stamp>;

pub fn link(context: &Context, peer: Peer) -> anyhow::Result<Link> {
    Ok(InterceptedService::new(context.channel(peer)?, Stamp))
}

/// A request made on the caller's behalf.
pub fn as_caller<T>(caller: &Caller, message: T) -> Request<T> {
    let mut request = Request::new(message);
    let encoded = MetadataValue::from_bytes(&common::Caller::from(caller).encode_to_vec());
    request.metadata_mut().insert_bin(CALLER_METADATA, encoded);
    request
}

/// Gives each RPC its deadline and its place in the trace.
#[derive(Clone)]
pub struct Stamp;

impl Interceptor for Stamp {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        let method = request.extensions().get::<GrpcMethod>();
        let path = method.map(|method| format!("/{}/{}", method.service(), method.method()));
        let rule = path.and_then(|path| RULES.get(path.as_str()));
        request.set_timeout(rule.ok_or_else(|| Status::internal("an undeclared RPC"))?.timeout);
        if let Some(Ok(traceparent)) = telemetry::traceparent().map(MetadataValue::try_from) {
            request.metadata_mut().insert(telemetry::TRACEPARENT, traceparent);
        }
        Ok(request)
    }
}
