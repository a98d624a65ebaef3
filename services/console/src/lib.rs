//! The web console and the admin API.

pub async fn start(_context: &platform::Context) -> anyhow::Result<axum::Router> {
    Ok(axum::Router::new())
}
