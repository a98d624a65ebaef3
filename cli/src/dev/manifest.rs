use std::{collections::BTreeMap, fs, io::ErrorKind, path::Path};

use anyhow::Result;
use domain::{Error, PersonId, Role, TenantId};
use serde::{Deserialize, Serialize};

const FILE: &str = "dev.json";

/// `dev.json`, which exists only while `dev` is ready.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub url: String,
    /// The superuser's, for inspection.
    pub database_url: String,
    pub nats_url: String,
    pub pids: BTreeMap<String, u32>,
    pub tenants: Vec<Tenant>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Tenant {
    pub id: TenantId,
    pub slug: String,
    /// The admin's, for `/api/v1`.
    pub api_token: String,
    pub people: Vec<Person>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Person {
    pub id: PersonId,
    pub role: Role,
    pub email: String,
    pub password: String,
    pub totp_secret: String,
    /// An MCP token with every scope, so that the role alone limits it.
    pub token: String,
}

impl Manifest {
    pub fn read(dir: &Path) -> Result<Self> {
        let json = fs::read(dir.join(FILE)).map_err(|error| {
            Error::invalid(format!(
                "no `counterfoil dev` is running in {} ({error})",
                dir.display()
            ))
        })?;
        Ok(serde_json::from_slice(&json)?)
    }

    pub(super) fn write(&self, dir: &Path) -> Result<()> {
        devstack::write_private(&dir.join(FILE), serde_json::to_vec_pretty(self)?)
    }

    pub(super) fn remove(dir: &Path) -> Result<()> {
        match fs::remove_file(dir.join(FILE)) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }
}

impl Tenant {
    pub fn person(&self, role: Role) -> Option<&Person> {
        self.people.iter().find(|person| person.role == role)
    }
}
