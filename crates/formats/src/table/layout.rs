//! How a table was read, for a person to check and correct.

use serde::{Deserialize, Serialize};

use crate::{DateFormat, DecimalMark, Delimiter};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// The same for every file of this kind with this header. A saved mapping is filed under it.
    pub fingerprint: String,
    pub sheet: Option<String>,
    pub delimiter: Option<Delimiter>,
    pub header_row: Option<u64>,
    /// Every column of the file, in order.
    pub columns: Vec<LayoutColumn>,
    /// The first rows below the header.
    pub sample: Vec<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LayoutColumn {
    /// Empty in a file with no header.
    pub header: String,
    /// What it was taken as: the FIELD of the option `column.FIELD`.
    pub field: Option<String>,
    pub date_format: Option<DateFormat>,
    pub decimal: Option<DecimalMark>,
}
