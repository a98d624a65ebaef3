//! Dynamic client registration (RFC 7591).

use axum::{
    Json,
    extract::{Request, State},
    http::StatusCode,
};
use platform::secrets::sha256;
use serde_json::{Value, json};

use super::{
    Outcome, Server,
    client::{self, Declared, Keys, Method},
    parameters,
};

pub async fn register(
    State(server): State<Server>,
    request: Request,
) -> Outcome<(StatusCode, Json<Value>)> {
    server.registrations.check(request.headers())?;
    let declared = Declared::parse(&parameters::body(request).await?)?;
    let mut metadata = declared.check(Method::SecretBasic)?;
    metadata.methods.truncate(1);
    let (id, method, now) = (client::new_id(), metadata.methods[0], server.auth.now());
    let secret = method.uses_secret().then(client::new_secret);
    sqlx::query("insert into registrations values ($1, $2, $3, $4)")
        .bind(&id)
        .bind(sqlx::types::Json(&metadata))
        .bind(secret.as_ref().map(sha256))
        .bind(now)
        .execute(&mut *server.auth.db.without_tenant().await?)
        .await?;

    let mut reply = json!({
        "client_id": id,
        "client_id_issued_at": now.timestamp(),
        "client_name": metadata.name,
        "redirect_uris": metadata.redirect_uris,
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": method,
    });
    if let Some(secret) = secret {
        (reply["client_secret"], reply["client_secret_expires_at"]) = (json!(secret), json!(0));
    }
    match metadata.keys {
        Some(Keys::Jwks(keys)) => reply["jwks"] = json!(keys),
        Some(Keys::JwksUri(url)) => reply["jwks_uri"] = json!(url),
        None => {}
    }
    Ok((StatusCode::CREATED, Json(reply)))
}
