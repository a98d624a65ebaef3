use crate::{Alias, Members};

/// What a tenant's policy and people have told the matcher.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The most days between a bank line and a ledger line of one group.
    pub window_days: u16,
    pub tolerances: Tolerances,
    pub aliases: Vec<Alias>,
    /// Pairs, or larger groups, that a person rejected. They are neither proposed nor rivals.
    pub rejected: Vec<Members>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            window_days: 120,
            tolerances: Tolerances::default(),
            aliases: Vec::new(),
            rejected: Vec::new(),
        }
    }
}

/// The largest difference of each kind that a group may have. Zero turns a kind off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tolerances {
    /// In minor units, either way.
    pub rounding_minor: u32,
    /// In minor units, taken by a bank.
    pub fee_minor: u32,
    /// In hundredths of a percent of the ledger's amount, paid short. Covers percentage fees too.
    pub discount_basis_points: u32,
    /// In hundredths of a percent of the ledger's amount, either way.
    pub currency_basis_points: u32,
}

impl Default for Tolerances {
    fn default() -> Self {
        Self {
            rounding_minor: 5,
            fee_minor: 7_500,
            discount_basis_points: 500,
            currency_basis_points: 300,
        }
    }
}
