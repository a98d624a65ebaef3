//! What a client may ask about this server (RFC 7644, section 4).

use axum::{Json, extract::Path, response::IntoResponse};
use domain::Error;
use serde_json::{Value, json};

use super::{
    gate::Call,
    groups::GROUPS,
    refusal::Outcome,
    resource::{Kind, MOST_RESULTS, page_of},
    users::USERS,
};

pub(super) async fn configuration(call: Call) -> Json<Value> {
    Json(json!({
        "schemas": ["urn:ietf:params:scim:schemas:core:2.0:ServiceProviderConfig"],
        "patch": {"supported": true},
        "bulk": {"supported": false, "maxOperations": 0, "maxPayloadSize": 0},
        "filter": {"supported": true, "maxResults": MOST_RESULTS},
        "changePassword": {"supported": false},
        "sort": {"supported": false},
        "etag": {"supported": false},
        "authenticationSchemes": [{
            "type": "oauthbearertoken",
            "name": "Bearer token",
            "description": "A SCIM token, which an admin creates in the console.",
        }],
        "meta": {"resourceType": "ServiceProviderConfig", "location": call.url("/ServiceProviderConfig")},
    }))
}

pub(super) async fn resource_types(call: Call, id: Option<Path<String>>) -> Outcome {
    let describe = |kind: Kind| json!({"id": kind.name, "name": kind.name, "endpoint": format!("/{}s", kind.name), "schema": kind.schema});
    one_or_all(&call, "ResourceType", id, [USERS, GROUPS].map(describe))
}

pub(super) async fn schemas(call: Call, id: Option<Path<String>>) -> Outcome {
    let key = |name| attribute(name, json!({"required": true, "uniqueness": "server"}));
    let text = |name| attribute(name, json!({}));
    let flag = |name| attribute(name, json!({"type": "boolean"}));
    let fixed = |name, mutability| attribute(name, json!({"mutability": mutability}));
    let list = |name, mutability, parts: &[Value]| {
        attribute(
            name,
            json!({"type": "complex", "multiValued": true, "mutability": mutability, "subAttributes": parts}),
        )
    };
    let names = ["formatted", "givenName", "familyName"].map(text);
    let user = [
        key("userName"),
        text("displayName"),
        attribute("name", json!({"type": "complex", "subAttributes": names})),
        flag("active"),
        list("emails", "readWrite", &[text("value"), text("type"), flag("primary")]),
        list("groups", "readOnly", &[fixed("value", "readOnly"), fixed("display", "readOnly")]),
    ];
    let group = [key("displayName"), list("members", "readWrite", &[fixed("value", "immutable")])];
    let describe = |kind: Kind, attributes: &[Value]| json!({"id": kind.schema, "name": kind.name, "attributes": attributes});
    one_or_all(&call, "Schema", id, [describe(USERS, &user), describe(GROUPS, &group)])
}

fn attribute(name: &'static str, mut particulars: Value) -> Value {
    let usual = json!({
        "name": name, "type": "string", "multiValued": false, "required": false, "caseExact": false,
        "mutability": "readWrite", "returned": "default", "uniqueness": "none",
    });
    for (property, value) in usual.as_object().into_iter().flatten() {
        if particulars[property].is_null() {
            particulars[property] = value.clone();
        }
    }
    particulars
}

fn one_or_all(call: &Call, kind: &str, id: Option<Path<String>>, mut all: [Value; 2]) -> Outcome {
    for each in &mut all {
        let location = call.url(&format!("/{kind}s/{}", each["id"].as_str().unwrap_or_default()));
        each["schemas"] = json!([format!("urn:ietf:params:scim:schemas:core:2.0:{kind}")]);
        each["meta"] = json!({"resourceType": kind, "location": location});
    }
    let Some(Path(id)) = id else { return Ok(page_of(all.to_vec(), 1, all.len() as i64)) };
    let one = all.into_iter().find(|each| each["id"] == id);
    Ok(Json(one.ok_or_else(|| Error::not_found(format!("That {kind}")))?).into_response())
}
