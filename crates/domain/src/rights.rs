use std::{fmt, str::FromStr};

use crate::{Error, Result};

crate::text_enum! {
    /// How hard an action is to reverse, and so who must agree to it.
    pub enum Tier {
        /// Reads or proposes.
        T0 = "T0",
        /// Reversible.
        T1 = "T1",
        /// Waits for one person who is not a maker of the thing approved.
        T2 = "T2",
        /// Waits for two such people, each with a second factor.
        T3 = "T3",
    }
}

crate::text_enum! {
    /// Whether a tool's reply can hold text that an outsider wrote.
    pub enum Trust {
        Trusted = "trusted",
        /// Only when called with `with_text: true`.
        OnRequest = "on_request",
        Untrusted = "untrusted",
    }
}

crate::text_enum! {
    /// What a budget counts.
    pub enum Meter {
        Calls = "calls",
        /// One for each instrument quoted.
        Units = "units",
    }
}

crate::text_enum! {
    /// One right. Apps can be granted the `finance:` ones; the `console:` ones stay with people.
    pub enum Scope {
        MarketRead = "finance:market:read",
        ReconRead = "finance:recon:read",
        ReconWrite = "finance:recon:write",
        ApRead = "finance:ap:read",
        ApWrite = "finance:ap:write",
        ArRead = "finance:ar:read",
        CardsRead = "finance:cards:read",
        TreasuryRead = "finance:treasury:read",
        TreasuryWrite = "finance:treasury:write",
        ApprovalsRead = "finance:approvals:read",
        AuditRead = "finance:audit:read",
        TextRead = "finance:text:read",
        Import = "console:import",
        Approve = "console:approve",
        Administer = "console:administer",
    }
}

impl Scope {
    /// What a person is told when asked to grant it.
    pub const fn description(self) -> &'static str {
        match self {
            Self::MarketRead => "Read prices and exchange rates",
            Self::ReconRead => "Read statements, ledger lines and matches",
            Self::ReconWrite => "Propose matches and ask for their approval",
            Self::ApRead => "Read bills and payment runs",
            Self::ApWrite => "Prepare bills and payment runs for approval",
            Self::ArRead => "Read receivables",
            Self::CardsRead => "Read card spending",
            Self::TreasuryRead => "Read balances, budgets and the forecast",
            Self::TreasuryWrite => "Prepare budgets and planned cash events",
            Self::ApprovalsRead => "See where approval requests stand",
            Self::AuditRead => "Read the audit log",
            Self::TextRead => "Read text that outsiders wrote, such as bank narratives",
            Self::Import => "Import files",
            Self::Approve => "Approve requests",
            Self::Administer => "Administer the organisation",
        }
    }

    /// Whoever may write in an area may read it, and follow the approvals that they ask for.
    const fn implies(self) -> &'static [Self] {
        match self {
            Self::ReconWrite => &[Self::ReconRead, Self::ApprovalsRead],
            Self::ApWrite => &[Self::ApRead, Self::ApprovalsRead],
            Self::TreasuryWrite => &[Self::TreasuryRead, Self::ApprovalsRead],
            _ => &[],
        }
    }
}

/// A set of scopes, written as OAuth does: names separated by spaces.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Scopes(u32);

impl Scopes {
    pub const ALL: Self = Self::of(Scope::ALL);
    /// All that an app can ever hold.
    pub const DELEGABLE: Self =
        Self::ALL.without(Self::of(&[Scope::Import, Scope::Approve, Scope::Administer]));
    /// What an app is offered when it names no scope.
    pub const READ_ONLY: Self = Self::DELEGABLE.without(Self(
        1 << Scope::ReconWrite as u32
            | 1 << Scope::ApWrite as u32
            | 1 << Scope::TreasuryWrite as u32
            | 1 << Scope::TextRead as u32,
    ));

    /// The given scopes, and those that they imply.
    pub const fn of(scopes: &[Scope]) -> Self {
        match scopes {
            [] => Self(0),
            [first, rest @ ..] => {
                Self(1 << *first as u32 | Self::of(first.implies()).0 | Self::of(rest).0)
            }
        }
    }

    pub const fn contains(self, scope: Scope) -> bool {
        self.0 & 1 << scope as u32 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[must_use]
    pub const fn intersect(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[must_use]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = Scope> {
        Scope::ALL.iter().copied().filter(move |scope| self.contains(*scope))
    }
}

impl FromIterator<Scope> for Scopes {
    fn from_iter<I: IntoIterator<Item = Scope>>(scopes: I) -> Self {
        scopes.into_iter().fold(Self(0), |all, scope| all.union(Self::of(&[scope])))
    }
}

impl FromStr for Scopes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.split_ascii_whitespace().map(str::parse::<Scope>).collect()
    }
}

impl fmt::Display for Scopes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(Scope::as_str).collect::<Vec<_>>().join(" "))
    }
}

impl fmt::Debug for Scopes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

crate::text_enum! {
    /// A person's job in one organisation. It bounds everything that they and their agents do.
    pub enum Role {
        Admin = "admin",
        Controller = "controller",
        Accountant = "accountant",
        ApClerk = "ap_clerk",
        Approver = "approver",
        Analyst = "analyst",
        Auditor = "auditor",
        Viewer = "viewer",
    }
}

impl Role {
    pub const fn scopes(self) -> Scopes {
        use Scope::*;
        const VIEW: Scopes = Scopes::READ_ONLY.without(Scopes::of(&[AuditRead]));
        match self {
            Self::Admin => Scopes::ALL,
            Self::Controller => Scopes::ALL.without(Scopes::of(&[Administer])),
            Self::Accountant => VIEW.union(Scopes::of(&[ReconWrite, TextRead, Import])),
            Self::ApClerk => Scopes::of(&[ApWrite, MarketRead, TreasuryRead, TextRead]),
            Self::Approver => VIEW.union(Scopes::of(&[TextRead, Approve])),
            Self::Analyst => VIEW.union(Scopes::of(&[TreasuryWrite, TextRead])),
            Self::Auditor => VIEW.union(Scopes::of(&[AuditRead, TextRead])),
            Self::Viewer => VIEW,
        }
    }

    pub const fn title(self) -> &'static str {
        match self {
            Self::Admin => "Admin",
            Self::Controller => "Controller",
            Self::Accountant => "Accountant",
            Self::ApClerk => "AP clerk",
            Self::Approver => "Approver",
            Self::Analyst => "Analyst",
            Self::Auditor => "Auditor",
            Self::Viewer => "Viewer",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_scope_implies_its_read_scope() {
        let scopes: Scopes = "finance:recon:write".parse().unwrap();
        assert!(scopes.contains(Scope::ReconRead) && !scopes.contains(Scope::TextRead));
    }

    #[test]
    fn read_only_holds_every_read_but_outside_text() {
        let reads = |scope: &Scope| scope.as_str().ends_with(":read") && *scope != Scope::TextRead;
        assert_eq!(Scopes::READ_ONLY, Scope::ALL.iter().copied().filter(reads).collect());
    }

    #[test]
    fn only_admins_controllers_and_approvers_approve() {
        let approvers = Role::ALL.iter().filter(|role| role.scopes().contains(Scope::Approve));
        assert!(approvers.eq(&[Role::Admin, Role::Controller, Role::Approver]));
    }
}
