//! What a person says to settle a file that has more than one reading.

use std::collections::BTreeMap;

use domain::{Currency, Error, Result, text_enum};
use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

text_enum! {
    /// The order of the parts of a date such as `03/04/05`.
    pub enum DateFormat {
        DayFirst = "dmy",
        MonthFirst = "mdy",
        YearFirst = "ymd",
    }
}

text_enum! {
    pub enum DecimalMark {
        Point = "point",
        Comma = "comma",
    }
}

text_enum! {
    /// What a positive amount means. With debit and credit columns, `out-positive` swaps them.
    pub enum Sign {
        InPositive = "in-positive",
        OutPositive = "out-positive",
    }
}

text_enum! {
    /// Whether the amount already holds the fee that stands in its own column.
    pub enum Fee {
        Included = "included",
        Separate = "separate",
    }
}

text_enum! {
    pub enum Delimiter {
        Comma = "comma",
        Semicolon = "semicolon",
        Tab = "tab",
        Pipe = "pipe",
    }
}

/// A mapping that a tenant can save. Whatever is unset is found from the file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// From a field (`amount`) to its column: a header, a number counted from 1, or `none`.
    pub columns: BTreeMap<String, String>,
    pub date_format: Option<DateFormat>,
    pub decimal: Option<DecimalMark>,
    pub sign: Option<Sign>,
    pub fee: Option<Fee>,
    /// For a file that names no currency, or only a sign that several share, such as `$`.
    pub currency: Option<Currency>,
    pub sheet: Option<String>,
    pub delimiter: Option<Delimiter>,
    /// The row of the header, counted from 1, or 0 if there is none.
    pub header_row: Option<u64>,
    pub encoding: Option<String>,
}

impl Options {
    /// The names that [`Options::set`] takes, beside `column.FIELD`.
    pub const NAMES: &[&str] = &[
        "date_format",
        "decimal",
        "sign",
        "fee",
        "currency",
        "sheet",
        "delimiter",
        "header_row",
        "encoding",
    ];

    pub fn from_pairs<N: AsRef<str>, V: AsRef<str>>(
        pairs: impl IntoIterator<Item = (N, V)>,
    ) -> Result<Self> {
        let mut options = Self::default();
        for (name, value) in pairs {
            options.set(name.as_ref(), value.as_ref())?;
        }
        Ok(options)
    }

    /// Sets one option from text. An empty value, as from an untouched form field, sets nothing.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        if value.is_empty() {
            return Ok(());
        }
        self.parse(&name.trim().replace('-', "_"), value)
            .map_err(|error| Error::invalid(format!("Option `{name:.40}`: {error}.")))
    }

    /// The options that are set, as [`Options::from_pairs`] reads them.
    pub fn pairs(&self) -> Vec<(String, String)> {
        let values = [
            self.date_format.map(|value| value.to_string()),
            self.decimal.map(|value| value.to_string()),
            self.sign.map(|value| value.to_string()),
            self.fee.map(|value| value.to_string()),
            self.currency.map(|value| value.to_string()),
            self.sheet.clone(),
            self.delimiter.map(|value| value.to_string()),
            self.header_row.map(|value| value.to_string()),
            self.encoding.clone(),
        ];
        let named = Self::NAMES.iter().zip(values);
        let columns =
            self.columns.iter().map(|(field, column)| (format!("column.{field}"), column.clone()));
        named.filter_map(|(name, value)| Some((name.to_string(), value?))).chain(columns).collect()
    }

    fn parse(&mut self, name: &str, value: &str) -> Result<()> {
        let word = value.trim().to_lowercase();
        let word = match value {
            "." => "point",
            "," => "comma",
            ";" => "semicolon",
            "\t" => "tab",
            "|" => "pipe",
            _ => &word,
        };
        match name {
            "date_format" => self.date_format = Some(date_order(word).parse()?),
            "decimal" => self.decimal = Some(word.parse()?),
            "sign" => self.sign = Some(word.parse()?),
            "fee" => self.fee = Some(word.parse()?),
            "currency" => self.currency = Some(word.parse()?),
            "sheet" => self.sheet = Some(value.to_owned()),
            "delimiter" => self.delimiter = Some(word.parse()?),
            "header_row" => {
                let row = word.parse().map_err(|_| Error::invalid("give a row number, or 0"))?;
                self.header_row = Some(row);
            }
            "encoding" => self.encoding = Some(encoding_named(word)?.name().to_owned()),
            _ => {
                let field = name.strip_prefix("column.").ok_or_else(|| {
                    Error::invalid(format!("use column.FIELD, {}", Self::NAMES.join(", ")))
                })?;
                self.columns.insert(field.to_owned(), value.trim().to_owned());
            }
        }
        Ok(())
    }
}

pub(crate) fn encoding_named(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Error::invalid(format!("`{label:.40}` is not an encoding such as utf-8 or windows-1252"))
    })
}

/// Reduces a pattern such as `dd/mm/yyyy` or `%d.%m.%y` to `dmy`.
fn date_order(pattern: &str) -> String {
    let mut letters: Vec<char> = pattern.chars().filter(|c| c.is_alphanumeric()).collect();
    letters.dedup();
    letters.into_iter().collect()
}
