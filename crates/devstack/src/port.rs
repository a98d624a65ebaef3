use std::{
    collections::BTreeSet,
    fs,
    net::{Ipv4Addr, TcpListener},
    sync::{Mutex, PoisonError},
};

use anyhow::{Context, Result};

use crate::{DataDir, write_private};

/// A port is not bound until its server starts, so this process remembers which it has promised.
static PROMISED: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());

/// A free port on 127.0.0.1. It lies below the range that outgoing connections draw from, so that
/// none of them takes it before its server does.
pub fn free_port() -> Result<u16> {
    let mut draws = (0..1000).map(|_| fastrand::u16(10_000..32_768));
    draws.find(|port| promise(*port) && is_free(*port)).context("no port on 127.0.0.1 is free")
}

impl DataDir {
    /// The port that `name` had last time if it is still free, and otherwise a new one.
    pub fn port(&self, name: &str) -> Result<u16> {
        let file = self.path().join("ports").join(name);
        let last = fs::read_to_string(&file).ok().and_then(|text| text.trim().parse().ok());
        if let Some(port) = last.filter(|port| is_free(*port)) {
            promise(port);
            return Ok(port);
        }
        let port = free_port()?;
        write_private(&file, port.to_string())?;
        Ok(port)
    }
}

fn promise(port: u16) -> bool {
    PROMISED.lock().unwrap_or_else(PoisonError::into_inner).insert(port)
}

fn is_free(port: u16) -> bool {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok()
}
