//! What every service stands on: tenant transactions, batching, mutual TLS, secrets and telemetry.

mod batch;
mod context;
mod db;
pub mod mtls;
pub mod outbound;
pub mod secrets;
mod settings;
mod tasks;
pub mod telemetry;

pub use batch::Batcher;
pub use context::Context;
pub use db::{Db, Held, Read, Tx, column};
pub use settings::Settings;
pub use tasks::Tasks;

/// Chooses ring for all TLS in this process. Call it first, in tests too.
pub fn install_crypto() {
    // A second call finds it already installed.
    let _ = crypto().install_default();
}

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but every dependency supports it"
)]
fn crypto() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}
