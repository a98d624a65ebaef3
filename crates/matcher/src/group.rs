use domain::Money;

use crate::{Evidence, Side};

domain::text_enum! {
    /// A group's shape, with the bank's side first.
    pub enum Kind {
        OneToOne = "one_to_one",
        /// One bank line settles several ledger lines.
        OneToMany = "one_to_many",
        /// Several bank lines settle one ledger line.
        ManyToOne = "many_to_one",
        ManyToMany = "many_to_many",
        /// Lines of one side cancel out, as a void or a returned payment does.
        Offset = "offset",
    }
}

domain::text_enum! {
    pub enum Confidence {
        /// The evidence is strong, and no rival comes close.
        Certain = "certain",
        Likely = "likely",
    }
}

domain::text_enum! {
    pub enum DifferenceKind {
        Fee = "fee",
        Discount = "discount",
        Rounding = "rounding",
        Currency = "currency_difference",
        /// Two neighbouring digits of the amount are swapped.
        Transposition = "transposition",
        PartPayment = "part_payment",
        /// Beyond every tolerance. Only a group that a person made can have one.
        Unexplained = "unexplained",
    }
}

/// Positions in the bank's and the ledger's lines. The matcher returns each list ascending.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Members {
    pub bank: Vec<usize>,
    pub ledger: Vec<usize>,
}

impl Members {
    pub fn kind(&self) -> Kind {
        match (self.bank.len(), self.ledger.len()) {
            (0, _) | (_, 0) => Kind::Offset,
            (1, 1) => Kind::OneToOne,
            (1, _) => Kind::OneToMany,
            (_, 1) => Kind::ManyToOne,
            _ => Kind::ManyToMany,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    pub kind: DifferenceKind,
    /// The bank lines' total less the ledger lines' total.
    pub amount: Money,
}

/// The one line that a part payment uses only part of. Every other member is used in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PartPayment {
    pub side: Side,
    pub line: usize,
    /// Has the line's sign, and is smaller than the line. The rest stays open.
    pub allocated: Money,
}

/// Lines of one currency that belong together, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub members: Members,
    pub kind: Kind,
    /// `None` when the group balances exactly.
    pub difference: Option<Difference>,
    /// Set exactly when the difference is a part payment.
    pub part_payment: Option<PartPayment>,
    pub evidence: Vec<Evidence>,
    /// The weight of the evidence: each point doubles the odds, and zero is even.
    pub score: i32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match {
    pub group: Group,
    pub confidence: Confidence,
    /// Up to three runners-up that want one of its lines, best first. A certain match has none.
    pub alternatives: Vec<Group>,
}
