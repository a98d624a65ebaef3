//! The MCP endpoint, the tool registry and admission.

pub async fn start(_context: &platform::Context) -> anyhow::Result<axum::Router> {
    Ok(axum::Router::new())
}
