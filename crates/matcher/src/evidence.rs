use std::fmt;

use serde::{Deserialize, Serialize};

use crate::DifferenceKind;

domain::text_enum! {
    /// How many other lines in these books share a feature.
    pub enum Rarity {
        Unique = "unique",
        Rare = "rare",
        Common = "common",
    }
}

domain::text_enum! {
    pub enum ReferenceLink {
        Same = "same",
        /// One is the start or the end of the other.
        Fragment = "fragment",
        /// Two neighbouring digits are swapped.
        Transposed = "transposed",
    }
}

domain::text_enum! {
    pub enum NameLink {
        Same = "same",
        /// Cut short, mistyped or incomplete.
        Similar = "similar",
        /// A person's decision taught that the two names are one party.
        Alias = "alias",
        /// Other matches in these books join the two names.
        Learnt = "learnt",
    }
}

/// One reason for or against a group. It never holds text from a line, so it is safe to show to a
/// model that may not read outside text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Evidence {
    SameAmount {
        rarity: Rarity,
    },
    TotalsAgree {
        lines: u32,
    },
    CancelOut,
    /// `usual` when other matches in these books have the same fee or rate.
    AmountsDiffer {
        kind: DifferenceKind,
        usual: bool,
    },
    /// `days` is negative when the bank is first.
    DateLag {
        days: i32,
        usual: bool,
    },
    DaysApart {
        days: u32,
    },
    Reference {
        link: ReferenceLink,
        rarity: Rarity,
    },
    ReferencesDiffer,
    Name {
        link: NameLink,
        rarity: Rarity,
    },
    NamesDiffer,
    /// The lines of one side share a batch reference, or a day and a description.
    OneBatch,
    Rivals {
        count: u32,
    },
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let habit = |usual| if usual { ", as is usual in these books" } else { "" };
        match *self {
            Self::SameAmount { rarity } => write!(f, "same amount ({rarity})"),
            Self::TotalsAgree { lines } => write!(f, "the totals of {lines} lines agree"),
            Self::CancelOut => f.write_str("the amounts cancel out"),
            Self::AmountsDiffer { kind, usual } => {
                let cause = match kind {
                    DifferenceKind::Fee => "a fee",
                    DifferenceKind::Discount => "a discount",
                    DifferenceKind::Rounding => "rounding",
                    DifferenceKind::Currency => "what a change of exchange rate would explain",
                    DifferenceKind::Transposition => "two swapped digits",
                    DifferenceKind::PartPayment => "the unpaid part",
                    DifferenceKind::Unexplained => "more than any tolerance",
                };
                write!(f, "the amounts differ by {cause}{}", habit(usual))
            }
            Self::DateLag { days: 0, .. } | Self::DaysApart { days: 0 } => f.write_str("same day"),
            Self::DateLag { days, usual } => {
                let order = if days > 0 { "after" } else { "before" };
                let days = Days(days.unsigned_abs());
                write!(f, "at the bank {days} {order} the ledger{}", habit(usual))
            }
            Self::DaysApart { days } => write!(f, "{} apart", Days(days)),
            Self::Reference { link, rarity } => match link {
                ReferenceLink::Same => write!(f, "same reference ({rarity})"),
                ReferenceLink::Fragment => write!(f, "part of the reference agrees ({rarity})"),
                ReferenceLink::Transposed => f.write_str("same reference but for swapped digits"),
            },
            Self::ReferencesDiffer => f.write_str("the reference points to another line"),
            Self::Name { link, rarity } => match link {
                NameLink::Same => write!(f, "same name ({rarity})"),
                NameLink::Similar => write!(f, "similar name ({rarity})"),
                NameLink::Alias => f.write_str("a person confirmed that the names are one party"),
                NameLink::Learnt => f.write_str("other matches join the same two names"),
            },
            Self::NamesDiffer => f.write_str("the names differ"),
            Self::OneBatch => f.write_str("the lines form one batch"),
            Self::Rivals { count: 1 } => f.write_str("1 rival comes close"),
            Self::Rivals { count } => write!(f, "{count} rivals come close"),
        }
    }
}

struct Days(u32);

impl fmt::Display for Days {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} day{}", self.0, if self.0 == 1 { "" } else { "s" })
    }
}
