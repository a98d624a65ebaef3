//! The options that settle an ambiguous file, for every command that reads one.

use domain::{Error, Result};
use formats::Options;

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Reading a file (needed only if it is ambiguous)")]
pub struct ReadOptions {
    /// Which column holds a field, by header or number, as in amount=Betrag; `none` ignores one
    #[arg(long = "column", value_name = "FIELD=COLUMN")]
    columns: Vec<String>,
    /// The order of dates such as 03/04/2026: dmy, mdy or ymd
    #[arg(long, value_name = "ORDER")]
    date_format: Option<String>,
    /// The decimal mark of numbers such as 1.000: point or comma
    #[arg(long, value_name = "MARK")]
    decimal: Option<String>,
    /// What a positive amount means: in-positive or out-positive
    #[arg(long)]
    sign: Option<String>,
    /// Whether the amounts hold the fee column already: included or separate
    #[arg(long)]
    fee: Option<String>,
    /// The currency, if the file names none or only a sign such as $
    #[arg(long, value_name = "CODE")]
    currency: Option<String>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// comma, semicolon, tab or pipe
    #[arg(long)]
    delimiter: Option<String>,
    /// The row of the header, or 0 if there is none
    #[arg(long, value_name = "ROW")]
    header_row: Option<String>,
    /// The text encoding, such as utf-8 or windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

impl ReadOptions {
    pub fn options(&self) -> Result<Options> {
        let named = [
            ("date_format", &self.date_format),
            ("decimal", &self.decimal),
            ("sign", &self.sign),
            ("fee", &self.fee),
            ("currency", &self.currency),
            ("sheet", &self.sheet),
            ("delimiter", &self.delimiter),
            ("header_row", &self.header_row),
            ("encoding", &self.encoding),
        ];
        let given = named.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
        let mut options = Options::from_pairs(given)?;
        for choice in &self.columns {
            let (field, column) = choice.split_once('=').ok_or_else(|| {
                Error::invalid(format!("--column takes FIELD=COLUMN, not `{choice}`."))
            })?;
            options.set(&format!("column.{field}"), column)?;
        }
        Ok(options)
    }
}
