//! Tenants, people, sign-in and the OAuth server.

pub async fn start(_context: &platform::Context) -> anyhow::Result<axum::Router> {
    Ok(axum::Router::new())
}
