//! The audit log: the only writer of its indexes, and the relay that feeds NATS from it.

mod log;
mod query;
mod relay;

use std::time::Duration;

use platform::Context;
use tonic::{Request, Response, service::Routes};
use wire::audit::{
    AppendReply, AppendRequest, QueryReply, QueryRequest,
    audit_server::{Audit, AuditServer},
};

use crate::{log::Log, relay::Relay};

/// How long a change that no call follows, such as a sign-in, may wait in the outbox.
const OUTBOX_PAUSE: Duration = Duration::from_millis(200);

pub async fn start(context: &Context) -> anyhow::Result<axum::Router> {
    let log = Log::new(context.database().await?);
    let drainer = log.clone();
    context.tasks.every(OUTBOX_PAUSE, "draining the outbox", move || {
        let log = drainer.clone();
        async move { log.drain_outbox().await }
    });
    context.tasks.background(Relay::new(context, log.clone()).await?.run());
    Ok(Routes::new(AuditServer::new(log)).into_axum_router())
}

#[tonic::async_trait]
impl Audit for Log {
    async fn append(&self, request: Request<AppendRequest>) -> wire::Reply<AppendReply> {
        let AppendRequest { records, after_changes } = request.into_inner();
        if after_changes {
            self.drain_outbox().await?;
        }
        self.store(records).await?;
        Ok(Response::new(AppendReply {}))
    }

    async fn query(&self, request: Request<QueryRequest>) -> wire::Reply<QueryReply> {
        let (caller, query) = wire::open(request)?;
        self.drain_outbox().await?;
        Ok(Response::new(query::page(&self.db, caller.tenant, query).await?))
    }
}
