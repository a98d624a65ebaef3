//! The two documents from which a client learns how to sign in.

use axum::{Json, extract::State};
use domain::Scopes;
use serde_json::{Value, json};

use super::{
    Server,
    client::{ALGORITHMS, Method},
};

/// RFC 9728.
pub async fn resource(State(server): State<Server>) -> Json<Value> {
    let origin = server.origin();
    Json(json!({
        "resource": format!("{origin}/mcp"),
        "resource_name": "Counterfoil",
        "authorization_servers": [origin],
        "bearer_methods_supported": ["header"],
        "scopes_supported": scopes(),
    }))
}

/// RFC 8414.
pub async fn authorization_server(State(server): State<Server>) -> Json<Value> {
    let origin = server.origin();
    Json(json!({
        "issuer": origin,
        "authorization_endpoint": format!("{origin}/authorize"),
        "token_endpoint": format!("{origin}/token"),
        "registration_endpoint": format!("{origin}/register"),
        "revocation_endpoint": format!("{origin}/revoke"),
        "scopes_supported": scopes(),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": ["authorization_code", "refresh_token", "client_credentials"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": Method::ALL,
        "token_endpoint_auth_signing_alg_values_supported": ALGORITHMS,
        "revocation_endpoint_auth_methods_supported": Method::ALL,
        "revocation_endpoint_auth_signing_alg_values_supported": ALGORITHMS,
        "client_id_metadata_document_supported": true,
        "authorization_response_iss_parameter_supported": true,
    }))
}

fn scopes() -> Value {
    json!(Scopes::DELEGABLE.iter().collect::<Vec<_>>())
}
