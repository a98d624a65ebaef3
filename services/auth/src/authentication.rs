//! The first step of every call: whose tokens these are, right now.

use std::{collections::HashMap, sync::Arc};

use domain::{Caller, Channel, EventId, Result};
use sqlx::{Row, postgres::PgRow};
use tonic::{Request, Response};
use wire::auth::{
    AuthenticateReply, AuthenticateRequest, Holder, Versions, authentication_server::Authentication,
};

use crate::{Auth, sessions};

pub(crate) struct Service(pub Arc<Auth>);

#[tonic::async_trait]
impl Authentication for Service {
    async fn authenticate(
        &self,
        request: Request<AuthenticateRequest>,
    ) -> wire::Reply<AuthenticateReply> {
        let AuthenticateRequest { channel, token_hashes } = request.into_inner();
        let holders = holders(&self.0, wire::parse("channel", &channel)?, &token_hashes).await?;
        Ok(Response::new(AuthenticateReply { holders }))
    }
}

/// The caller behind a token that is live on this channel.
pub(crate) async fn live_caller(
    auth: &Auth,
    channel: Channel,
    token: &str,
    source_ip: Option<std::net::IpAddr>,
) -> Result<Option<Caller>> {
    let hashes = [platform::secrets::sha256(token).to_vec()];
    let holder = holders(auth, channel, &hashes).await?.pop().filter(|holder| holder.live);
    let Some(mut caller) = holder.and_then(|holder| holder.caller) else { return Ok(None) };
    caller.call = EventId::generate().uuid().into();
    Ok(Some(Caller { source_ip, ..caller.try_into()? }))
}

/// One for each hash, in order.
async fn holders(auth: &Auth, channel: Channel, hashes: &[Vec<u8>]) -> Result<Vec<Holder>> {
    let now = auth.now();
    let mut connection = auth.db.hold().await?;
    let lookup = sqlx::query("select * from authenticate($1, $2, $3)");
    let rows = lookup.bind(hashes).bind(channel).bind(now).fetch_all(&mut *connection).await?;
    if channel == Channel::Console {
        sessions::extend(&mut connection, hashes, now).await?;
    }
    connection.keep();

    let found = rows.iter().map(|row| Ok((row.try_get("hash")?, row)));
    let found: HashMap<&[u8], &PgRow> = found.collect::<Result<_>>()?;
    let answer = |hash: &Vec<u8>| match found.get(hash.as_slice()) {
        Some(row) => holder(row, channel),
        None => Ok(Holder::default()),
    };
    hashes.iter().map(answer).collect()
}

fn holder(row: &PgRow, channel: Channel) -> Result<Holder> {
    let id = |column| row.try_get::<uuid::Uuid, _>(column).map(Vec::from);
    let service_account: Option<uuid::Uuid> = row.try_get("service_account_id")?;
    let caller = wire::common::Caller {
        call: Vec::new(),
        tenant: id("tenant_id")?,
        person: id("person_id")?,
        email: row.try_get("email")?,
        service_account: service_account.map(Vec::from),
        role: row.try_get("role")?,
        channel: channel.to_string(),
        connection: id("connection_id")?,
        granted: row.try_get("scopes")?,
        client_id: row.try_get("client_id")?,
        app_name: row.try_get("app_name")?,
        purpose: row.try_get("purpose")?,
        source_ip: None,
    };
    let versions = Versions {
        entitlement: row.try_get("entitlement_version")?,
        quota: row.try_get("quota_version")?,
        market: row.try_get("market_version")?,
    };
    Ok(Holder { caller: Some(caller), live: row.try_get("live")?, versions: Some(versions) })
}
