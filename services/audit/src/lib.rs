//! The audit log and its relay to NATS.

pub async fn start(_context: &platform::Context) -> anyhow::Result<axum::Router> {
    Ok(axum::Router::new())
}
