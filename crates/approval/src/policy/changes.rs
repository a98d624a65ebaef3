use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use wire::approval::Change;

use super::Policy;

impl Policy {
    /// The settings that differ. It compares meanings, so no layout or comment can hide a change.
    pub fn changes_from(&self, earlier: &Self) -> Vec<Change> {
        let (before, after) = (earlier.flattened(), self.flattened());
        let paths: BTreeSet<_> = before.keys().chain(after.keys()).collect();
        let changed = paths.into_iter().filter(|path| before.get(*path) != after.get(*path));
        changed
            .map(|path| Change {
                setting: path.join("."),
                before: before.get(path).map(words),
                after: after.get(path).map(words),
            })
            .collect()
    }

    fn flattened(&self) -> BTreeMap<Vec<String>, Value> {
        let mut settings = BTreeMap::new();
        let mut unvisited = vec![(Vec::new(), serde_json::json!(self))];
        while let Some((path, value)) = unvisited.pop() {
            match value {
                Value::Object(fields) => unvisited.extend(
                    fields.into_iter().map(|(name, value)| ([&path[..], &[name]].concat(), value)),
                ),
                Value::Null => {}
                value => drop(settings.insert(path, value)),
            }
        }
        settings
    }
}

fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            let item = |item| Some(words(item)).filter(|text| !text.contains(','));
            let items = items.iter().map(|each| item(each).unwrap_or_else(|| each.to_string()));
            format!("[{}]", items.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}
