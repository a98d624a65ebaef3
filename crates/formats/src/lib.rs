//! Readers of finance files: bank statements, ledgers, prices and exchange rates.
//!
//! The content of a file tells its format. Every reader streams, accounts for every row in a
//! [`Report`], and refuses a file that has two readings with an error whose details name the
//! `option` that settles it and its `readings`. All of them block, and read their source more than
//! once.

mod input;
pub mod limits;
mod market;
mod options;
mod refusal;
mod report;
mod statement;
pub mod table;
mod tally;
mod value;

pub use market::{FX_RATES, FxRate, PRICES, Price, read_fx_rates, read_prices};
pub use options::{DateFormat, DecimalMark, Delimiter, Fee, Options, Sign};
pub use report::{Format, LeftOut, Report};
pub use statement::{
    Balance, LEDGER, Line, STATEMENT, Side, Statement, Statements, collect_statements,
    read_statements,
};
pub use table::{Kind, Layout, LayoutColumn, layout};
