use domain::Currency;

use super::words::narrowed;

/// A currency as a cell or a header marks it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Named(Currency),
    /// A sign that several currencies share, with the usual one if there is one.
    Shared(Option<Currency>),
}

impl Unit {
    pub fn parse(text: &str) -> Option<Self> {
        let upper = narrowed(text).trim_end_matches('.').to_uppercase();
        let code = match upper.as_str() {
            "$" => return Some(Self::Shared(Some(Currency::USD))),
            "¥" | "￥" | "KR" | "FR" | "R" | "RS" => return Some(Self::Shared(None)),
            "€" | "EURO" | "EUROS" => "EUR",
            "£" => "GBP",
            "US$" => "USD",
            "C$" | "CA$" => "CAD",
            "A$" | "AU$" => "AUD",
            "NZ$" => "NZD",
            "HK$" => "HKD",
            "S$" => "SGD",
            "MX$" => "MXN",
            "R$" => "BRL",
            "SFR" => "CHF",
            "ZŁ" | "ZL" => "PLN",
            "KČ" => "CZK",
            "FT" => "HUF",
            "LEI" => "RON",
            "₺" | "TL" => "TRY",
            "₹" => "INR",
            "₩" => "KRW",
            "₪" => "ILS",
            "₽" => "RUB",
            "₴" => "UAH",
            "円" => "JPY",
            code if code.len() == 3 => code,
            _ => return None,
        };
        code.parse().ok().map(Self::Named)
    }

    /// The currency meant, where `known` is what the rest of the file or the caller says.
    pub fn resolve(self, known: Option<Currency>) -> Option<Currency> {
        match self {
            Self::Named(currency) => Some(currency),
            Self::Shared(None) => known,
            Self::Shared(dollar) => known.filter(|&known| is_written_with_dollar(known)).or(dollar),
        }
    }
}

/// The dollars, and the pesos.
fn is_written_with_dollar(currency: Currency) -> bool {
    let code = currency.as_str();
    code.ends_with('D') || ["ARS", "BRL", "CLP", "COP", "CUP", "DOP", "MXN", "UYU"].contains(&code)
}
