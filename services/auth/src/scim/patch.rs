//! PATCH (RFC 7644, section 3.5.2) over folded JSON, with the forms that Entra and Okta send.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{
    filter::Path,
    json::{self, items},
    refusal::{Outcome, Refusal},
};

const MOST_OPERATIONS: usize = 1000;
/// The attributes that we keep and that hold several values.
const LISTS: [&str; 2] = ["emails", "members"];

pub(super) struct Patch(Vec<Operation>);

struct Operation {
    verb: Verb,
    path: Path,
    value: Value,
}

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    Add,
    Replace,
    Remove,
}

impl Patch {
    pub fn parse(body: &[u8]) -> Outcome<Self> {
        let syntax = |detail: &str| Refusal::invalid("invalidSyntax", detail);
        let body = json::parse(body)?;
        let mut operations = Vec::new();
        for operation in
            body["operations"].as_array().ok_or_else(|| syntax("Operations is missing."))?
        {
            let verb = match operation["op"].as_str().map(str::to_lowercase).as_deref() {
                Some("add") => Verb::Add,
                Some("replace") => Verb::Replace,
                Some("remove") => Verb::Remove,
                _ => return Err(syntax("op is add, replace or remove.")),
            };
            let targets: Vec<(&str, Option<&Value>)> =
                match (operation["path"].as_str(), operation.get("value")) {
                    (Some(path), value) if value.is_some() || verb == Verb::Remove => {
                        vec![(path, value)]
                    }
                    (None, Some(Value::Object(fields))) if verb != Verb::Remove => {
                        fields.iter().map(|(path, value)| (path.as_str(), Some(value))).collect()
                    }
                    (None, _) => {
                        return Err(Refusal::invalid("noTarget", "An operation needs a path."));
                    }
                    (Some(_), _) => return Err(syntax("add and replace need a value.")),
                };
            if operations.len() + targets.len() > MOST_OPERATIONS {
                return Err(Refusal::invalid(
                    "tooMany",
                    format!("A patch may make {MOST_OPERATIONS} changes."),
                ));
            }
            for (path, value) in targets {
                operations.push(Operation {
                    verb,
                    path: Path::parse(path)?,
                    value: value.cloned().unwrap_or_default(),
                });
            }
        }
        Ok(Self(operations))
    }

    /// The only values of a list that it can touch, if it names them all.
    pub fn named_values(&self, attribute: &str) -> Option<Vec<&str>> {
        let mut named = Vec::new();
        for Operation { verb, path, value } in
            self.0.iter().filter(|each| each.path.attribute == attribute)
        {
            match (verb, &path.filter, &path.part) {
                (Verb::Remove, Some(filter), None) => named.push(filter.required("value")?),
                (Verb::Add | Verb::Remove, None, None) if !value.is_null() => {
                    named.extend(values(value))
                }
                _ => return None,
            }
        }
        Some(named)
    }

    /// Off the runtime, since a large group can take a while.
    pub async fn apply(self, resource: Value) -> Outcome<Value> {
        let apply = move || {
            let mut resource = json::folded(resource);
            for operation in &self.0 {
                operation.apply(&mut resource[&operation.path.attribute]);
            }
            resource
        };
        Ok(tokio::task::spawn_blocking(apply).await.map_err(domain::Error::internal)?)
    }
}

impl Operation {
    fn apply(&self, target: &mut Value) {
        if !LISTS.contains(&self.path.attribute.as_str()) {
            return self.set(target);
        }
        let mut list = match target.take() {
            Value::Array(list) => list,
            _ => Vec::new(),
        };
        match (self.verb, self.path.filter.is_some() || self.path.part.is_some()) {
            (Verb::Add, false) => list.extend_from_slice(items(&self.value)),
            (Verb::Replace, false) => list = items(&self.value).to_vec(),
            (Verb::Remove, false) if self.value.is_null() => list.clear(),
            // Entra names the members to remove in `value`, which the standard would ignore.
            (Verb::Remove, false) => {
                let named: HashSet<String> = values(&self.value).map(str::to_lowercase).collect();
                list.retain(|item| {
                    !values(item).any(|value| named.contains(&value.to_lowercase()))
                });
            }
            (Verb::Remove, true) if self.path.part.is_none() => {
                list.retain(|item| !self.path.selects(item))
            }
            (_, true) => {
                // Entra sets `emails[type eq "work"].value` whether or not there is such an item.
                let kind = self.path.filter.as_ref().and_then(|filter| filter.required("type"));
                if self.verb != Verb::Remove
                    && kind.is_some()
                    && !list.iter().any(|item| self.path.selects(item))
                {
                    list.push(json!({"type": kind}));
                }
                list.iter_mut()
                    .filter(|item| self.path.selects(item))
                    .for_each(|item| self.set(item));
            }
        }
        *target = list.into();
    }

    fn set(&self, target: &mut Value) {
        let value = if self.verb == Verb::Remove { Value::Null } else { self.value.clone() };
        let value = match &self.path.part {
            Some(part) => json!({part: value}),
            None => value,
        };
        match (target, value) {
            (Value::Object(target), Value::Object(parts)) => target.extend(parts),
            (target, value) => *target = value,
        }
    }
}

fn values(list: &Value) -> impl Iterator<Item = &str> {
    items(list).iter().filter_map(|item| item.get("value").unwrap_or(item).as_str())
}
