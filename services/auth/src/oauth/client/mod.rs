//! Who a client is, by any of the three ways in which one becomes known.

mod assertion;
mod metadata;
mod proof;
mod published;

pub use assertion::ALGORITHMS;
use axum::http::HeaderMap;
use domain::{ConnectionId, Result, TenantId};
pub use metadata::{Declared, Keys, MAX_REDIRECTS, Metadata, Method, public_keys};
use platform::secrets;
pub(super) use proof::authenticate;
pub use published::Published;
use sqlx::{PgConnection, types::Json};

use super::{Outcome, Refusal, Server};

#[derive(Clone, Debug, PartialEq)]
pub struct Client {
    pub id: String,
    pub metadata: Metadata,
    pub secret_hash: Option<Vec<u8>>,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// It registered itself, so nobody vouches for its name.
    Registration,
    /// Its id is the address of a document, for which that host vouches.
    Document,
    /// An admin registered it, for their tenant alone.
    Admin(TenantId),
    ServiceAccount(TenantId, ConnectionId),
}

pub fn new_id() -> String {
    format!("app_{}", secrets::hex(secrets::random::<16>()))
}

pub fn new_secret() -> String {
    secrets::token("cf_secret_")
}

impl Client {
    pub(super) async fn find(server: &Server, id: &str, headers: &HeaderMap) -> Outcome<Self> {
        if id.contains("://") {
            let metadata = server.published.document(id, headers).await?;
            let (id, source) = (id.to_owned(), Source::Document);
            return Ok(Self { id, metadata, secret_hash: None, source });
        }
        let (registered, secret_hash, tenant): (Option<Json<Metadata>>, _, _) = sqlx::query_as(
            "select metadata, secret_hash, tenant_of_client($1)
               from (select) as one left join registrations on client_id = $1",
        )
        .bind(id)
        .fetch_one(&mut *server.auth.db.without_tenant().await?)
        .await?;
        let found = match (registered, tenant) {
            (Some(Json(metadata)), _) => Some(Self {
                id: id.to_owned(),
                metadata,
                secret_hash,
                source: Source::Registration,
            }),
            (_, Some(tenant)) => {
                Self::of_tenant(&mut *server.auth.db.read(tenant).await?, id).await?
            }
            _ => None,
        };
        found.ok_or_else(|| {
            Refusal::client(
                "This app is not registered here. Remove the connection from it and add it again.",
            )
        })
    }

    pub async fn of_tenant(db: &mut PgConnection, id: &str) -> Result<Option<Self>> {
        let select = "select metadata, secret_hash, tenant_id, connection_id
                        from clients where client_id = $1";
        let row = sqlx::query_as(select).bind(id).fetch_optional(db).await?;
        Ok(row.map(|(Json(metadata), secret_hash, tenant, connection)| {
            let source = match connection {
                Some(connection) => Source::ServiceAccount(tenant, connection),
                None => Source::Admin(tenant),
            };
            Self { id: id.to_owned(), metadata, secret_hash, source }
        }))
    }

    /// The one tenant that it can connect to, if an admin made it.
    pub fn tenant(&self) -> Option<TenantId> {
        match self.source {
            Source::Admin(tenant) | Source::ServiceAccount(tenant, _) => Some(tenant),
            Source::Registration | Source::Document => None,
        }
    }
}
