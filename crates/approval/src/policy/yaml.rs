use std::collections::BTreeSet;

use domain::{Code, Error, Result};

use super::{Figure, Policy, gate::folded, settings::approving_roles};

/// The defaults, with comments, for a tenant to start from.
pub const DEFAULT_YAML: &str = include_str!("default.yaml");

const MOST_BYTES: usize = 64 * 1024;

impl Policy {
    pub fn from_yaml(yaml: &str) -> Result<Self> {
        if yaml.len() > MOST_BYTES {
            return Err(Error::new(Code::TooLarge, "A policy may be at most 64 KiB."));
        }
        // Without aliases, what a reviewer reads is all there is, and nothing can expand.
        let options = serde_saphyr::options! {
            budget: serde_saphyr::budget! { max_aliases: 0, max_depth: 8 },
            with_snippet: false,
        };
        let policy: Option<Self> = serde_saphyr::from_str_with_options(yaml, options)
            .map_err(|error| Error::invalid(format!("The policy cannot be read: {error}")))?;
        let policy = policy.ok_or_else(|| Error::invalid("The policy is empty."))?;
        match policy.fault() {
            Some(fault) => Err(Error::invalid(format!("The policy cannot be used: {fault}."))),
            None => Ok(policy),
        }
    }

    fn fault(&self) -> Option<&'static str> {
        let Self { tolerances, ageing, approvals, .. } = self;
        let roles = &approvals.material_roles;
        let entities: BTreeSet<String> =
            self.entities.keys().map(|name| folded(name).collect()).collect();
        let reason = self.small_team.iter().map(|team| &team.reason);
        let mut texts = self.entities.keys().chain(&self.sensitive_accounts).chain(reason);
        let faults = [
            (
                texts.any(|text| text.chars().any(|c| c.is_control() && c != '\n')),
                "a name or a reason holds a control character",
            ),
            (
                !(1..=720).contains(&approvals.expire_after_hours),
                "approvals.expire_after_hours must be from 1 to 720",
            ),
            (
                roles.is_empty() || !roles.is_subset(&approving_roles()),
                "approvals.material_roles must name one or more of admin, controller and approver",
            ),
            (tolerances.days_apart > 730, "tolerances.days_apart must be at most 730"),
            (
                tolerances.discount_percent.max(tolerances.currency_percent) > Figure::new(25, 0),
                "tolerances.discount_percent and currency_percent must be at most 25",
            ),
            (
                ageing.escalate_after_business_days < ageing.overdue_after_business_days,
                "ageing.escalate_after_business_days must be at least overdue_after_business_days",
            ),
            (entities.len() < self.entities.len(), "entities names one entity twice"),
            (
                self.small_team.as_ref().is_some_and(|team| team.reason.trim().is_empty()),
                "small_team.reason must say why the exception is needed",
            ),
        ];
        faults.into_iter().find_map(|(found, fault)| found.then_some(fault))
    }
}
