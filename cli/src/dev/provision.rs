use std::path::Path;

use anyhow::{Context as _, Result};
use auth::provision::{self, NewPerson};
use data_encoding::BASE32_NOPAD;
use domain::{Channel, Peer, PersonId, Role, TenantId};
use platform::{
    Context, Db,
    secrets::{self, Keyring},
};

use super::{Person, Tenant, settings_of};

/// Makes organisations, people and tokens in a running `dev`, with the auth service's own role.
pub struct Provisioner {
    db: Db,
    keys: Keyring,
}

impl Provisioner {
    pub async fn connect(dir: &Path) -> Result<Self> {
        let auth = Context::new(settings_of(dir, Peer::Auth)?)?;
        Ok(Self { db: auth.database().await?, keys: auth.keyring()? })
    }

    /// An organisation with a person in each of these roles, one of whom must be an admin.
    pub async fn tenant(&self, slug: &str, name: &str, roles: &[Role]) -> Result<Tenant> {
        let id = provision::create_tenant(&self.db, slug, name).await?;
        let mut tenant =
            Tenant { id, slug: slug.to_owned(), api_token: String::new(), people: Vec::new() };
        for role in roles {
            tenant.people.push(self.person(id, &format!("{role}@{slug}.example"), *role).await?);
        }
        let admin = tenant.person(Role::Admin).context("an organisation needs an admin")?;
        tenant.api_token = self.token(id, admin.id, Channel::Api).await?;
        Ok(tenant)
    }

    pub async fn person(&self, tenant: TenantId, email: &str, role: Role) -> Result<Person> {
        let password = secrets::hex(secrets::random::<10>());
        let totp_secret = BASE32_NOPAD.encode(&secrets::random::<20>());
        let id = self.add(tenant, email, role, Some((&password, &totp_secret))).await?;
        let token = self.token(tenant, id, Channel::Agent).await?;
        Ok(Person { id, role, email: email.to_owned(), password, totp_secret, token })
    }

    /// Without a password and a one-time-code secret, the person cannot sign in.
    pub async fn add(
        &self,
        tenant: TenantId,
        email: &str,
        role: Role,
        sign_in: Option<(&str, &str)>,
    ) -> Result<PersonId> {
        let (password, totp_secret) = sign_in.map(|(a, b)| (a.to_owned(), b.to_owned())).unzip();
        let name = format!("Demo {}", role.title());
        let new = NewPerson { email: email.to_owned(), name, role, password, totp_secret };
        Ok(provision::add_person(&self.db, &self.keys, tenant, new).await?)
    }

    pub async fn token(
        &self,
        tenant: TenantId,
        person: PersonId,
        channel: Channel,
    ) -> Result<String> {
        Ok(provision::issue_token(
            &self.db,
            tenant,
            person,
            channel,
            "Demo token",
            "Trying Counterfoil",
        )
        .await?)
    }
}
