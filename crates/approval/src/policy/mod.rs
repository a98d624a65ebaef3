//! A tenant's policy, and the gate that applies it.

mod act;
mod ageing;
mod changes;
mod gate;
mod history;
mod limit;
mod settings;
#[cfg(test)]
mod tests;
mod yaml;

pub use act::{Act, MatchKind, Place, Sum};
pub use ageing::Ageing;
use domain::Result;
pub use gate::{Clause, Decision, Requirement, Verdict};
pub(crate) use history::rehearse;
pub use limit::{Figure, Limit};
pub use settings::{Policy, SmallTeam, Tolerances};
use sqlx::{PgConnection, types::Json};
pub use yaml::DEFAULT_YAML;

/// The policy that binds a tenant now.
#[derive(Clone, Debug, Default)]
pub struct InForce {
    /// Zero while the tenant has adopted none, and the defaults apply.
    pub version: i64,
    pub policy: Policy,
}

impl InForce {
    /// Reads it in the transaction that is going to apply it.
    pub async fn read(connection: &mut PgConnection) -> Result<Self> {
        let latest: Option<(i64, Json<Policy>)> = sqlx::query_as(
            "select version, settings from entitlement.policies order by version desc limit 1",
        )
        .fetch_optional(connection)
        .await?;
        Ok(latest.map(|(version, Json(policy))| Self { version, policy }).unwrap_or_default())
    }
}
