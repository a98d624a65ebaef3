//! Flat schemas: several clients fail on `$ref`, unions and arrays of types.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Map, Value, json};

/// Refuses any argument that it does not name.
pub fn input<T: JsonSchema>() -> Value {
    generate::<T>(SchemaSettings::draft2020_12().for_deserialize(), true)
}

pub fn output<T: JsonSchema>() -> Value {
    generate::<T>(SchemaSettings::draft2020_12().for_serialize(), false)
}

fn generate<T: JsonSchema>(mut settings: SchemaSettings, closed: bool) -> Value {
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    flatten(&mut schema, closed);
    schema
}

/// Returns whether the schema allowed null, which now means that its field may be absent.
fn flatten(schema: &mut Value, closed: bool) -> bool {
    let Value::Object(schema) = schema else { return false };
    let nullable = remove_null(schema);
    schema.remove("title");
    if schema.get("type").is_some_and(|kind| kind == "integer") {
        // Formats such as `uint32` are not JSON Schema's, and strict validators reject them.
        schema.remove("format");
    }
    if let Some(items) = schema.get_mut("items") {
        flatten(items, closed);
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    let mut optional = Vec::new();
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        for (name, property) in properties {
            if flatten(property, closed) {
                optional.push(json!(name));
            }
        }
    }
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.retain(|name| !optional.contains(name));
    }
    if closed && schema.get("type").is_some_and(|kind| kind == "object") {
        schema.entry("properties").or_insert(json!({}));
        schema.insert("additionalProperties".into(), false.into());
    }
    nullable
}

fn remove_null(schema: &mut Map<String, Value>) -> bool {
    schema.retain(|_, value| !value.is_null());
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some([kind, null]) = pair(schema, "type")
        && null == "null"
    {
        schema.insert("type".into(), kind);
        return true;
    }
    if let Some([Value::Object(inner), null]) = pair(schema, "anyOf")
        && null["type"] == "null"
    {
        schema.remove("anyOf");
        for (keyword, value) in inner {
            schema.entry(keyword).or_insert(value);
        }
        return true;
    }
    false
}

fn pair(schema: &Map<String, Value>, keyword: &str) -> Option<[Value; 2]> {
    schema.get(keyword)?.as_array()?.clone().try_into().ok()
}
