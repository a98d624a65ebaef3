use domain::{Error, PersonId, Result, TenantId, Timestamp};
use platform::secrets::Keyring;
use sqlx::PgConnection;

use super::settings::Settings;

domain::id_type!(
    /// One connection to one issuer. It lasts through changes of the other settings.
    ProviderId,
    OfProvider,
    "idp"
);

#[derive(sqlx::FromRow)]
pub(super) struct Provider {
    pub tenant_id: TenantId,
    pub id: ProviderId,
    #[sqlx(flatten)]
    pub settings: Settings,
    pub client_secret: Option<Vec<u8>>,
    pub set_by: PersonId,
    pub set_at: Timestamp,
}

impl Provider {
    pub async fn in_force(db: &mut PgConnection) -> Result<Option<Self>> {
        Self::find(db, true).await
    }

    pub async fn waiting(db: &mut PgConnection) -> Result<Option<Self>> {
        Self::find(db, false).await
    }

    async fn find(db: &mut PgConnection, approved: bool) -> Result<Option<Self>> {
        let find = sqlx::query_as("select * from providers where approved = $1");
        Ok(find.bind(approved).fetch_optional(db).await?)
    }

    pub fn secret(&self, keys: &Keyring) -> Result<String> {
        let sealed = self.client_secret.as_deref().unwrap_or_default();
        let secret = keys.open(&secret_place(self.tenant_id, &self.settings.issuer), sealed)?;
        String::from_utf8(secret).map_err(Error::internal)
    }
}

/// It names the issuer, so that a secret is never sent to any other.
pub(super) fn secret_place(tenant: TenantId, issuer: &str) -> String {
    format!("client secret of {tenant} at {issuer}")
}
