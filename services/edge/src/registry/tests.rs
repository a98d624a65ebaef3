use domain::{Role, Scopes};

use super::*;

#[test]
fn each_tools_controls_agree_with_one_another() {
    for Entry { spec, input, .. } in TOOLS.iter().chain(RESOURCES.iter()) {
        let name = spec.name;
        assert!(
            Scopes::DELEGABLE.contains(spec.scope),
            "{name} needs a scope that no app can hold"
        );
        assert!(spec.tier == Tier::T0 || spec.effect == Effect::Writes, "{name} changes something");
        let needs_write_scope = spec.scope.as_str().ends_with(":write");
        assert_eq!(spec.effect == Effect::Writes, needs_write_scope, "{name}");
        let takes = |argument| input.schema["properties"].get(argument).is_some();
        assert_eq!(spec.trust == Trust::OnRequest, takes("with_text"), "{name}");
        assert!(!["tenant", "tenant_id", "actor", "actor_id"].into_iter().any(takes), "{name}");
        assert!(Role::Controller.scopes().contains(spec.scope), "{name}");
    }
}

#[test]
fn resources_only_read_and_hold_no_outside_text() {
    for Entry { spec, .. } in RESOURCES.iter() {
        assert_eq!((spec.effect, spec.trust), (Effect::Reads, Trust::Trusted), "{}", spec.name);
    }
}

#[test]
fn names_descriptions_and_schemas_suit_every_client() {
    for Entry { spec, input, output_schema, .. } in TOOLS.iter() {
        assert!(spec.name.len() <= 32 && spec.description.len() < 2000, "{}", spec.name);
        assert_eq!(TOOLS.iter().filter(|other| other.spec.name == spec.name).count(), 1);
        for (schema, bounded) in [(&input.schema, true), (output_schema, false)] {
            assert_eq!(schema["type"], "object", "{}", spec.name);
            assert_flat(spec.name, schema, bounded);
        }
    }
}

fn assert_flat(path: &str, schema: &Value, bounded: bool) {
    let has = |keyword| schema.get(keyword).is_some();
    for keyword in ["$ref", "$defs", "anyOf", "oneOf", "allOf", "exclusiveMinimum"] {
        assert!(!has(keyword), "{path} uses {keyword}");
    }
    let limits: &[&str] = match schema["type"].as_str() {
        None => panic!("{path} must have exactly one type"),
        Some("array") => {
            assert_flat(&format!("{path}[]"), &schema["items"], bounded);
            &["maxItems"]
        }
        Some("string") => &["maxLength", "pattern", "enum", "format"],
        Some("integer") => &["maximum"],
        Some("number") => panic!("{path} is a float"),
        Some(_) => &["type"],
    };
    assert!(!bounded || limits.iter().copied().any(has), "{path} has no bound");
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        assert_flat(&format!("{path}.{name}"), property, bounded);
    }
}
