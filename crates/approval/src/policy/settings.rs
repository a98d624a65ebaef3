use std::collections::{BTreeMap, BTreeSet};

use domain::{Role, Scope};
use serde::{Deserialize, Serialize};

use super::{Ageing, Figure, Limit, MatchKind};

/// A tenant's rules. `default.yaml` explains each one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub(super) materiality: Limit,
    pub(super) entities: BTreeMap<String, Entity>,
    pub(super) sensitive_accounts: BTreeSet<String>,
    pub(super) engine_confirms: BTreeSet<MatchKind>,
    pub confirm_after_import: bool,
    pub tolerances: Tolerances,
    pub(super) write_off_limit: Limit,
    pub ageing: Ageing,
    pub(crate) approvals: ApprovalRules,
    pub small_team: Option<SmallTeam>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            materiality: Limit::new(10_000, 0),
            entities: BTreeMap::new(),
            sensitive_accounts: BTreeSet::new(),
            engine_confirms: MatchKind::ALL.iter().copied().collect(),
            confirm_after_import: false,
            tolerances: Tolerances::default(),
            write_off_limit: Limit::new(500, 0),
            ageing: Ageing::default(),
            approvals: ApprovalRules::default(),
            small_team: None,
        }
    }
}

/// What differs for one legal entity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entity {
    pub materiality: Option<Limit>,
    pub write_off_limit: Option<Limit>,
}

/// The largest gap or difference of each kind that the matcher may explain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tolerances {
    pub days_apart: u16,
    pub rounding: Limit,
    pub fee: Limit,
    pub discount_percent: Figure,
    pub currency_percent: Figure,
}

impl Default for Tolerances {
    fn default() -> Self {
        Self {
            days_apart: 120,
            rounding: Limit::new(5, 2),
            fee: Limit::new(75, 0),
            discount_percent: Figure::new(5, 0),
            currency_percent: Figure::new(3, 0),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ApprovalRules {
    pub expire_after_hours: u16,
    /// Who may approve what is material, or touches a sensitive account.
    pub material_roles: BTreeSet<Role>,
}

impl Default for ApprovalRules {
    fn default() -> Self {
        Self { expire_after_hours: 72, material_roles: approving_roles() }
    }
}

pub(super) fn approving_roles() -> BTreeSet<Role> {
    Role::ALL.iter().copied().filter(|role| role.scopes().contains(Scope::Approve)).collect()
}

/// The recorded exception that lets makers approve their own work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SmallTeam {
    pub reason: String,
}

impl SmallTeam {
    /// The exception lapses while more people than this may approve.
    pub const MOST_APPROVERS: usize = 3;
}
