use std::{fmt, str::FromStr};

use rust_decimal::Decimal;

use crate::{Error, Result};

/// An ISO 4217 currency in use today or lately.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Currency(iso_currency::Currency);

impl Currency {
    pub const EUR: Self = Self(iso_currency::Currency::EUR);
    pub const USD: Self = Self(iso_currency::Currency::USD);

    pub fn as_str(self) -> &'static str {
        self.0.code()
    }

    /// Digits after the decimal point: 2 for EUR, 0 for JPY, 3 for KWD.
    pub fn decimals(self) -> u32 {
        self.0.exponent().map_or(0, u32::from)
    }
}

impl FromStr for Currency {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        iso_currency::Currency::from_code(&text.trim().to_ascii_uppercase())
            .map(Self)
            .ok_or_else(|| Error::invalid(format!("`{text:.12}` is not an ISO 4217 currency code")))
    }
}

impl Ord for Currency {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Currency {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

crate::stored_as_text!(Currency);

/// An exact amount in minor units. Money in is positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Money {
    pub minor: i64,
    pub currency: Currency,
}

impl Money {
    pub const fn new(minor: i64, currency: Currency) -> Self {
        Self { minor, currency }
    }

    /// Never rounds: an amount that the currency cannot hold is an error.
    pub fn from_decimal(amount: Decimal, currency: Currency) -> Result<Self> {
        let exact = amount.normalize();
        let decimals = currency.decimals();
        let spare_digits = decimals.checked_sub(exact.scale()).ok_or_else(|| {
            Error::invalid(format!("{amount} has more than the {decimals} decimals of {currency}"))
        })?;
        i64::try_from(exact.mantissa() * 10_i128.pow(spare_digits))
            .map(|minor| Self { minor, currency })
            .map_err(|_| Error::invalid(format!("{amount} {currency} is too large")))
    }

    /// The amount with exactly the currency's decimals, as it goes on the wire.
    pub fn decimal(self) -> Decimal {
        Decimal::new(self.minor, self.currency.decimals())
    }

    pub fn checked_add(self, other: Self) -> Result<Self> {
        if self.currency != other.currency {
            let (ours, theirs) = (self.currency, other.currency);
            return Err(Error::invalid(format!("{ours} and {theirs} cannot be added")));
        }
        let minor = self.minor.checked_add(other.minor);
        minor.map(|minor| Self { minor, ..self }).ok_or(Error::invalid("the total is too large"))
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.decimal(), self.currency)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn money(amount: &str, currency: &str) -> Result<Money> {
        Money::from_decimal(amount.parse().unwrap(), currency.parse().unwrap())
    }

    #[test]
    fn amounts_are_exact_or_refused() {
        assert_eq!(money("8.85000", "eur").unwrap().minor, 885);
        assert_eq!(money("-1.5", "KWD").unwrap().to_string(), "-1.500 KWD");
        assert!(money("1.005", "EUR").is_err());
        assert!(money("0.5", "JPY").is_err());
        assert!(money("92233720368547758.08", "EUR").is_err());
        assert!(money("1", "EUR").unwrap().checked_add(money("1", "USD").unwrap()).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn money_survives_the_wire(minor: i64, code in "EUR|JPY|KWD|CLF") {
            let sent = Money::new(minor, code.parse().unwrap());
            prop_assert_eq!(money(&sent.decimal().to_string(), &code).unwrap(), sent);
        }
    }
}
