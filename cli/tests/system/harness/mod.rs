//! Starts the system, and acts in it as people and their agents.

mod browser;
mod stack;
mod tenant;

use std::time::Duration;

pub use browser::{Browser, Page};
pub use stack::{Replica, Stack};
pub use tenant::{Agent, Api, Member, Tenant};

/// Waits for something that the system does in the background. Fails after a minute.
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    for _ in 0..600 {
        if let Some(found) = probe().await {
            return found;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    panic!("gave up waiting for {what}");
}

/// A plain client, with no credential, that follows no redirect.
pub fn http() -> reqwest::Client {
    platform::install_crypto();
    reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).build().unwrap()
}

/// The binary under test, with none of the developer's own settings.
pub fn counterfoil() -> std::process::Command {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_counterfoil"));
    for (name, _) in platform::Settings::from_env().to_env() {
        command.env_remove(name);
    }
    command
}
