use chrono::NaiveDate;
use domain::Money;

domain::text_enum! {
    /// Which of the two books a line is in.
    pub enum Side {
        Bank = "bank",
        Ledger = "ledger",
    }
}

/// A statement or ledger line, known by its position in the slice that holds it.
/// Money in is positive on both sides, and text that a book lacks is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line<'a> {
    pub date: NaiveDate,
    /// For a line that is partly settled, what is still open.
    pub amount: Money,
    pub counterparty: &'a str,
    pub reference: &'a str,
    pub description: &'a str,
}

impl Side {
    pub(crate) const BOTH: [Self; 2] = [Self::Bank, Self::Ledger];

    pub(crate) fn other(self) -> Self {
        self.pick(Self::Ledger, Self::Bank)
    }

    pub(crate) fn pick<T>(self, bank: T, ledger: T) -> T {
        match self {
            Self::Bank => bank,
            Self::Ledger => ledger,
        }
    }
}
