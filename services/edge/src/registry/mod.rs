//! Every tool and resource, with its controls. Nothing else can be called.

mod arguments;
mod schema;

use std::sync::LazyLock;

use domain::{Error, Result, Scope, Tier, Trust};
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

pub use self::arguments::Input;
use crate::{call::Admitted, tools};

pub static TOOLS: LazyLock<Vec<Entry>> = LazyLock::new(tools::tools);
pub static RESOURCES: LazyLock<Vec<Entry>> = LazyLock::new(tools::resources);

/// A tool's controls. It has no `Default`, so a tool that leaves one out does not compile.
pub struct Spec {
    /// For a resource, its URI.
    pub name: &'static str,
    pub title: &'static str,
    /// When to use it, and what its limits are.
    pub description: &'static str,
    pub tier: Tier,
    pub trust: Trust,
    pub scope: Scope,
    pub effect: Effect,
}

impl Spec {
    /// An agent that has read something suspicious must still be able to call a person to it.
    pub fn runs_while_exposed(&self) -> bool {
        self.tier == Tier::T0 || matches!(self.name, "flag_exception" | "escalate_match")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Stores something, if only a proposal.
    Writes,
}

/// A tool, or with [`NoArgs`] and a URI for a name, a resource.
pub trait Tool: 'static {
    const SPEC: Spec;
    /// Its schema's bounds are enforced before `run`, and its doc comments reach the model.
    type Args: DeserializeOwned + JsonSchema + Send;
    /// Fields that are `None` are left out.
    type Reply: Serialize + JsonSchema;

    /// Only the call path builds an [`Admitted`], and only it can release the reply.
    fn run(
        call: &mut Admitted<'_>,
        args: Self::Args,
    ) -> impl Future<Output = Result<Self::Reply>> + Send;
}

#[derive(Deserialize, JsonSchema)]
pub struct NoArgs {}

type Run = for<'a> fn(&'a mut Admitted<'_>, Value) -> BoxFuture<'a, Result<Value>>;

/// A [`Tool`] with its types erased.
pub struct Entry {
    pub spec: Spec,
    pub input: Input,
    pub output_schema: Value,
    pub run: Run,
}

impl Entry {
    pub fn of<T: Tool>() -> Self {
        Self {
            spec: T::SPEC,
            input: Input::new(schema::input::<T::Args>()),
            output_schema: schema::output::<T::Reply>(),
            run: |call, arguments| {
                Box::pin(async {
                    let args = serde_json::from_value(arguments)
                        .map_err(|error| Error::invalid(error.to_string()))?;
                    let reply = T::run(call, args).await?;
                    let mut reply = serde_json::to_value(reply).map_err(Error::internal)?;
                    drop_nulls(&mut reply);
                    Ok(reply)
                })
            },
        }
    }
}

/// Flat schemas cannot say "or null", so an absent value is an absent field.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

#[cfg(test)]
mod tests;
