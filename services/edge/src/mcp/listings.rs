//! The registry as MCP describes it, cut down to what the caller may use.

use std::sync::LazyLock;

use domain::{Caller, Scope, Tier, Trust};
use rmcp::model::{Prompt, Resource, Tool};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    prompts::PROMPTS,
    registry::{Effect, Entry, RESOURCES, TOOLS},
};

pub const JSON: &str = "application/json";

static TOOL_LISTINGS: LazyLock<Vec<(Scope, Trust, Tool)>> = LazyLock::new(|| {
    let listing = |Entry { spec, input, output_schema, .. }: &Entry| {
        let tool = typed(json!({
            "name": spec.name,
            "title": spec.title,
            "description": spec.description,
            "inputSchema": input.schema,
            "outputSchema": output_schema,
            "annotations": {
                "title": spec.title,
                "readOnlyHint": spec.effect == Effect::Reads,
                "destructiveHint": spec.tier >= Tier::T2,
                "idempotentHint": true,
                "openWorldHint": spec.trust != Trust::Trusted,
            },
            "_meta": {
                "counterfoil/tier": spec.tier,
                "counterfoil/trust": spec.trust,
                "counterfoil/scope": spec.scope,
            },
        }));
        (spec.scope, spec.trust, tool)
    };
    TOOLS.iter().map(listing).collect()
});

pub fn tools(caller: &Caller) -> Vec<Tool> {
    let usable = TOOL_LISTINGS.iter().filter(|(scope, trust, _)| {
        caller.may(*scope) && (*trust != Trust::Untrusted || caller.may(Scope::TextRead))
    });
    usable.map(|(.., tool)| tool.clone()).collect()
}

pub fn resources(caller: &Caller) -> Vec<Resource> {
    let usable = RESOURCES.iter().map(|entry| &entry.spec).filter(|spec| caller.may(spec.scope));
    usable
        .map(|spec| {
            typed(json!({
                "uri": spec.name,
                "name": spec.name.replace("://", "-"),
                "title": spec.title,
                "description": spec.description,
                "mimeType": JSON,
            }))
        })
        .collect()
}

pub fn prompts(caller: &Caller) -> Vec<Prompt> {
    let usable = PROMPTS.iter().filter(|prompt| caller.may(prompt.scope));
    usable
        .map(|p| typed(json!({"name": p.name, "title": p.title, "description": p.description})))
        .collect()
}

/// Builds one of rmcp's types from the JSON that the specification gives for it.
pub fn typed<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).expect("JSON in the specification's shape")
}
