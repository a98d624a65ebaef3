//! How a row's cells become one signed amount.

use rust_decimal::Decimal;

use super::{fields::*, words};
use crate::{
    Side,
    refusal::quoted,
    table::Row,
    value::{Figure, Posting},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// One column with signs, or with `CR` and `DR`. Where only credits are marked, as on many card
    /// statements, a bare number is a debit.
    Signed { field: usize, bare: Option<Posting> },
    /// One column, and another that says which way. `Payment` is a way only opposite `Receipt`.
    Directed { field: usize, column: usize, payment_is_out: bool },
    /// A column for each way, either of which may be written with minus signs throughout.
    Split { money_in: usize, money_out: usize, negative: [bool; 2] },
}

impl Source {
    pub fn fields(self) -> [usize; 2] {
        match self {
            Self::Signed { field, .. } | Self::Directed { field, .. } => [field, field],
            Self::Split { money_in, money_out, .. } => [money_in, money_out],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    pub side: Side,
    pub source: Source,
    pub flipped: bool,
    /// The fee is charged on top of the amount; with `true`, the file writes it negative.
    pub separate_fee: Option<bool>,
    /// The balance counts what is owed.
    pub owed: bool,
    /// Only the first line of each day has its date.
    pub dates_carry_down: bool,
}

impl Rule {
    /// `None` if the row has no amount.
    pub fn amount(&self, row: Row) -> Result<Option<Decimal>, String> {
        let amount = match self.source {
            Source::Signed { field, bare } => {
                row.figure(field)?.map(|read| {
                    // Where spending has no sign and nothing has a minus, a plus marks money in.
                    let is_marked_in = self.flipped && read.1.has_plus && {
                        let signs = row.shape.signs(field);
                        signs.negative == 0 && signs.bare > 0
                    };
                    negated_if(is_marked_in, self.posted(read, bare))
                })
            }
            Source::Directed { field, column, payment_is_out } => {
                let Some((amount, _)) = row.figure(field)? else { return Ok(None) };
                let word = row.record.cell(column);
                let is_out = words::type_is_out(word, self.side)
                    .or((payment_is_out && word.eq_ignore_ascii_case("payment")).then_some(true))
                    .or(amount.is_zero().then_some(false))
                    .ok_or_else(|| {
                        let (word, column) = (quoted(word), row.shape.column_name(column));
                        format!("{word} in column {column} does not say whether money came in or went out")
                    })?;
                Some(negated_if(is_out, amount))
            }
            Source::Split { money_in, money_out, negative } => {
                let read = |field, negative| {
                    row.figure(field).map(|read| read.map(|(value, _)| negated_if(negative, value)))
                };
                match (read(money_in, negative[0])?, read(money_out, negative[1])?) {
                    (None, None) => None,
                    (received, paid) => {
                        Some(received.unwrap_or_default() - paid.unwrap_or_default())
                    }
                }
            }
        };
        let Some(amount) = amount else { return Ok(None) };
        Ok(Some(negated_if(self.flipped, amount) + self.charge(row)?.unwrap_or_default()))
    }

    /// A separate fee, as money out.
    pub fn charge(&self, row: Row) -> Result<Option<Decimal>, String> {
        let Some(negative) = self.separate_fee else { return Ok(None) };
        Ok(row.number(FEE)?.filter(|fee| !fee.is_zero()).map(|fee| negated_if(!negative, fee)))
    }

    pub fn balance(&self, row: Row) -> Option<Decimal> {
        row.figure(BALANCE).ok()?.map(|read| self.as_balance(read))
    }

    pub fn as_balance(&self, read: (Decimal, Figure)) -> Decimal {
        negated_if(self.owed && read.1.posting.is_none(), self.posted(read, None))
    }

    fn posted(&self, (value, figure): (Decimal, Figure), bare: Option<Posting>) -> Decimal {
        match figure.posting.or(bare) {
            Some(posting) => {
                negated_if((posting == Posting::Debit) == (self.side == Side::Bank), value.abs())
            }
            None => value,
        }
    }
}

fn negated_if(negate: bool, value: Decimal) -> Decimal {
    if negate { -value } else { value }
}
