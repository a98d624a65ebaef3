//! Where a browser sign-in is kept: one private file for each server.

use std::{
    fs::{self, File, TryLockError},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;

use super::server::{Grant, Server};

/// Every bridge of one person shares the file. They take turns, since a refresh token that was
/// used twice would end the connection.
pub struct Store {
    path: PathBuf,
    _lock: File,
}

impl Store {
    pub async fn lock(server: &Server) -> Result<Self> {
        let folder = etcetera::choose_base_strategy()?.config_dir().join("counterfoil");
        let name = server.origin.replace("://", "_").replace(':', "_");
        let lock_path = folder.join(format!("{name}.lock"));
        let lock = fs::create_dir_all(&folder).and_then(|()| File::create(&lock_path));
        let lock = lock.with_context(|| format!("cannot write {}", lock_path.display()))?;
        loop {
            match lock.try_lock() {
                Ok(()) => {
                    return Ok(Self { path: folder.join(format!("{name}.json")), _lock: lock });
                }
                Err(TryLockError::WouldBlock) => {
                    tokio::time::sleep(Duration::from_millis(50)).await
                }
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
    }

    /// A missing or damaged file is no sign-in.
    pub fn read(&self) -> Option<Grant> {
        serde_json::from_slice(&fs::read(&self.path).ok()?).ok()
    }

    pub fn write(&self, grant: &Grant) -> Result<()> {
        devstack::write_private(&self.path, serde_json::to_vec(grant)?)
    }

    pub fn remove(&self) -> Result<()> {
        Ok(fs::remove_file(&self.path)?)
    }
}
