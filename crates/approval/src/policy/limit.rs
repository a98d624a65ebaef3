use std::{collections::BTreeMap, str::FromStr};

use domain::{Currency, Error, Money, Result};
use rust_decimal::{Decimal, prelude::ToPrimitive};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A number in a policy. It is read from its digits, so it never passes through a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Figure(Decimal);

impl Figure {
    pub(super) fn new(digits: i64, decimals: u32) -> Self {
        Self(Decimal::new(digits, decimals).normalize())
    }

    /// A percentage in hundredths of a percent.
    pub fn basis_points(self) -> u32 {
        self.scaled(2).try_into().unwrap_or(u32::MAX)
    }

    fn scaled(self, decimals: u32) -> i64 {
        (self.0 * Decimal::from(10_i64.pow(decimals))).to_i64().unwrap_or(i64::MAX)
    }
}

impl FromStr for Figure {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let range = Decimal::ZERO..Decimal::from(10_i64.pow(14));
        let number = Decimal::from_str_exact(text).ok().filter(|number| range.contains(number));
        number.map(|number| Self(number.normalize())).ok_or_else(|| {
            Error::invalid(format!(
                "`{text:.40}` is not a number such as 2500 or 0.05 \
                 (no sign, no thousands separator, at most 14 digits before the point)"
            ))
        })
    }
}

impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Figure {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        String::deserialize(input)?.parse().map_err(serde::de::Error::custom)
    }
}

/// A threshold. It is never converted: `amount` holds in each currency that has no figure of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limit {
    amount: Figure,
    #[serde(default)]
    currencies: BTreeMap<Currency, Figure>,
}

impl Limit {
    pub(super) fn new(digits: i64, decimals: u32) -> Self {
        Self { amount: Figure::new(digits, decimals), currencies: BTreeMap::new() }
    }

    /// Rounded down to the currency's minor unit.
    pub fn in_currency(&self, currency: Currency) -> Money {
        let figure = self.currencies.get(&currency).unwrap_or(&self.amount);
        Money::new(figure.scaled(currency.decimals()), currency)
    }
}
