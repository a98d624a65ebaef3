//! Data licences and exposure.

pub async fn start(_context: &platform::Context) -> anyhow::Result<axum::Router> {
    Ok(axum::Router::new())
}
