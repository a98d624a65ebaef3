use anyhow::Result;

use crate::{Child, DataDir, Programs};

/// A running Postgres or NATS, on 127.0.0.1.
pub struct Server {
    /// Holds the user and password.
    pub url: String,
    pub port: u16,
    pub process: Child,
}

/// Postgres and NATS in one data directory. Dropping it stops them, and then unlocks the directory.
pub struct Stack {
    pub nats: Server,
    pub postgres: Server,
    pub dir: DataDir,
}

impl Stack {
    /// Returns when both accept connections.
    pub async fn start(dir: DataDir, programs: &Programs) -> Result<Self> {
        let (postgres, nats) =
            tokio::try_join!(Server::postgres(&dir, programs), Server::nats(&dir, programs))?;
        Ok(Self { nats, postgres, dir })
    }

    /// Like dropping it, without blocking the thread.
    pub async fn stop(self) {
        tokio::join!(self.nats.process.stop(), self.postgres.process.stop());
    }
}
