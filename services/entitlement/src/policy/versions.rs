use approval::policy::{DEFAULT_YAML, InForce, Policy};
use domain::{ApprovalId, Error, Result, Timestamp};
use sqlx::{PgConnection, types::Json};
use wire::entitlement::{PolicyDocument, PolicyVersion};

#[derive(sqlx::FromRow)]
struct Adoption {
    version: i64,
    adopted_at: Timestamp,
    proposed_by: String,
    approved_by: String,
    approval_id: ApprovalId,
}

#[derive(sqlx::FromRow)]
struct Stored {
    #[sqlx(flatten)]
    adoption: Adoption,
    yaml: String,
    settings: Json<Policy>,
    earlier: Option<Json<Policy>>,
}

pub async fn history(connection: &mut PgConnection) -> Result<Vec<PolicyVersion>> {
    let adoptions: Vec<Adoption> = sqlx::query_as(
        "select version, adopted_at, proposed_by, approved_by, approval_id
           from policy_versions order by version desc limit 200",
    )
    .fetch_all(connection)
    .await?;
    let defaults = adoptions.last().is_none_or(|oldest| oldest.version == 1);
    let defaults = defaults.then(PolicyVersion::default);
    Ok(adoptions.into_iter().map(PolicyVersion::from).chain(defaults).collect())
}

/// The version asked for, or else the one in force.
pub async fn document(
    connection: &mut PgConnection,
    version: Option<i64>,
) -> Result<PolicyDocument> {
    let version = match version {
        Some(version) => version,
        None => InForce::read(connection).await?.version,
    };
    if version == 0 {
        let (about, yaml) = (Some(PolicyVersion::default()), DEFAULT_YAML.to_owned());
        return Ok(PolicyDocument { about, yaml, ..PolicyDocument::default() });
    }
    let stored = sqlx::query_as(
        "select *, (select settings from policy_versions where version = this.version - 1) as earlier
           from policy_versions this where version = $1",
    );
    let Stored { adoption, yaml, settings: Json(policy), earlier } = stored
        .bind(version)
        .fetch_optional(connection)
        .await?
        .ok_or_else(|| Error::not_found(format!("Version {version} of the policy")))?;
    Ok(PolicyDocument {
        about: Some(adoption.into()),
        yaml,
        changes: policy.changes_from(&earlier.unwrap_or_default()),
        small_team_reason: policy.small_team.map(|team| team.reason),
    })
}

impl From<Adoption> for PolicyVersion {
    fn from(adoption: Adoption) -> Self {
        Self {
            version: adoption.version,
            adopted_at: Some(wire::time(adoption.adopted_at)),
            proposed_by: Some(adoption.proposed_by),
            approved_by: Some(adoption.approved_by),
            approval_id: Some(adoption.approval_id.to_string()),
        }
    }
}
