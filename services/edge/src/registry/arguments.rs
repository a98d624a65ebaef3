use domain::{Error, Result, mask};
use heck::ToSnakeCase;
use jsonschema::Validator;
use serde_json::{Map, Value};

/// A tool's input schema, ready to check arguments against.
pub struct Input {
    pub schema: Value,
    validator: Validator,
}

impl Input {
    pub(super) fn new(schema: Value) -> Self {
        let validator = jsonschema::options().should_validate_formats(true).build(&schema);
        Self { validator: validator.expect("a generated schema is valid"), schema }
    }

    /// Mends how clients spell arguments, where that loses nothing, and then enforces the schema.
    pub fn check(&self, arguments: &mut Value) -> Result<()> {
        normalise(&self.schema, arguments)?;
        self.validator.validate(arguments).map_err(|error| {
            let path = error.instance_path().to_string();
            let path = path.trim_start_matches('/');
            let subject = if path.is_empty() { "the arguments" } else { path };
            let message = error.masked_with(format!("`{subject}`")).to_string();
            Error::invalid(message.replace(r#"a "date""#, "a date written as YYYY-MM-DD"))
        })
    }
}

fn normalise(schema: &Value, value: &mut Value) -> Result<()> {
    match (schema["type"].as_str(), &*value) {
        // Some clients send numbers, booleans and arrays as strings.
        (Some("integer" | "boolean" | "array" | "object"), Value::String(text)) => {
            if let Ok(parsed) = serde_json::from_str(text) {
                *value = parsed;
            }
        }
        (Some("string"), Value::Number(number)) if !number.is_f64() => {
            *value = number.to_string().into();
        }
        _ => {}
    }
    match (value, schema["properties"].as_object()) {
        (Value::Array(items), _) => {
            items.iter_mut().try_for_each(|item| normalise(&schema["items"], item))
        }
        (Value::Object(fields), Some(properties)) => normalise_fields(properties, fields),
        _ => Ok(()),
    }
}

fn normalise_fields(
    properties: &Map<String, Value>,
    fields: &mut Map<String, Value>,
) -> Result<()> {
    let respelt: Vec<_> =
        fields.keys().filter(|name| !properties.contains_key(*name)).cloned().collect();
    for written in respelt {
        let name = written.to_snake_case();
        if !properties.contains_key(&name) {
            let known = properties.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            let written = mask::text(&written);
            return Err(Error::invalid(format!(
                "Unknown argument `{written:.60}`. Known: {known}."
            )));
        }
        if fields.contains_key(&name) {
            return Err(Error::invalid(format!("`{name}` is given twice, in two spellings.")));
        }
        let value = fields.remove(&written).unwrap_or_default();
        fields.insert(name, value);
    }
    fields.retain(|_, value| !value.is_null());
    fields.iter_mut().try_for_each(|(name, value)| {
        if value.as_str().is_some_and(|text| text.contains('\0')) {
            return Err(Error::invalid(format!("`{name}` holds a NUL character.")));
        }
        normalise(&properties[name], value)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(schemars::JsonSchema)]
    #[expect(dead_code, reason = "only its schema is used")]
    struct Args {
        as_of: chrono::NaiveDate,
        #[schemars(length(max = 2))]
        symbols: Option<Vec<String>>,
        #[schemars(range(max = 200))]
        limit: Option<u32>,
    }

    fn check(mut arguments: Value) -> Result<Value, String> {
        let input = Input::new(crate::registry::schema::input::<Args>());
        input.check(&mut arguments).map(|()| arguments).map_err(|error| error.message)
    }

    #[test]
    fn a_clients_spelling_is_mended_without_loss() {
        assert_eq!(
            check(json!({"asOf": "2026-12-01", "symbols": "[\"A\", 7203]", "limit": "5"})),
            Ok(json!({"as_of": "2026-12-01", "symbols": ["A", "7203"], "limit": 5}))
        );
        let only_date = json!({"as_of": "2026-12-01"});
        assert_eq!(check(json!({"as_of": "2026-12-01", "limit": null})), Ok(only_date));
    }

    #[test]
    fn a_refusal_names_the_argument() {
        for (arguments, named) in [
            (json!({}), "as_of"),
            (json!({"as_of": "2026-02-30"}), "as_of"),
            (json!({"as_of": "2026-12-01T00:00:00Z"}), "YYYY-MM-DD"),
            (json!({"as_of": "2026-12-01", "asOf": "2026-12-02"}), "as_of"),
            (json!({"as_of": "2026-12-01", "tenant": "globex"}), "tenant"),
            (json!({"as_of": "2026-12-01", "limit": "201"}), "limit"),
            (json!({"as_of": "2026-12-01", "limit": "1.5"}), "limit"),
            (json!({"as_of": "2026-12-01", "symbols": ["A", "B", "C"]}), "symbols"),
        ] {
            let message = check(arguments).unwrap_err();
            assert!(message.contains(named), "{message}");
        }
    }
}
