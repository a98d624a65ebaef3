//! The admin API's description. Handlers describe their own success; the rest is the same for all.

use serde_json::{Value, json};
use utoipa::openapi::OpenApi;

pub(super) fn document(described: OpenApi) -> anyhow::Result<String> {
    let mut document = serde_json::to_value(described)?;
    document["info"] = json!({
        "title": "Counterfoil admin API",
        "description": "Administration and imports. It cannot approve anything.",
        "version": env!("CARGO_PKG_VERSION"),
    });
    document["security"] = json!([{"token": []}]);
    document["components"]["securitySchemes"]["token"] =
        json!({"type": "http", "scheme": "bearer"});
    document["components"]["schemas"]["Error"] = json!({
        "type": "object",
        "required": ["error", "message"],
        "properties": {
            "error": {"type": "string", "enum": domain::Code::ALL},
            "message": {"type": "string"},
        },
    });
    for operation in members(&mut document["paths"]).flat_map(members) {
        operation["responses"]["default"] = json!({
            "description": "A refusal.",
            "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}},
        });
    }
    Ok(document.to_string())
}

fn members(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    object.as_object_mut().into_iter().flat_map(|object| object.values_mut())
}
