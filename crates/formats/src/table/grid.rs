//! The rows of a CSV file or of a sheet, behind one interface.

use calamine::{Reader, SheetType, SheetVisible};
use domain::Result;

use super::{Record, delimited, sheet};
use crate::{Delimiter, Format, Options, input::Input, limits, refusal};

/// How much of a table is held in memory to find its header and its conventions.
const HEAD_ROWS: usize = 1_000;
const HEAD_BYTES: usize = 4 << 20;

/// Returns whether to go on.
pub type Visit<'a> = &'a mut dyn FnMut(&Record) -> Result<bool>;

/// One way to see rows in a file: by a delimiter, or in a sheet.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    pub delimiter: Option<Delimiter>,
    pub sheet: Option<String>,
}

impl Grid {
    pub fn candidates(input: &Input, options: &Options) -> Result<Vec<Self>> {
        let workbook = match input {
            Input::Workbook(workbook) => workbook,
            Input::Text(Format::Csv, _) => {
                let allowed =
                    |delimiter: &&Delimiter| options.delimiter.is_none_or(|d| d == **delimiter);
                let grid = |&delimiter| Self { delimiter: Some(delimiter), sheet: None };
                return Ok(Delimiter::ALL.iter().filter(allowed).map(grid).collect());
            }
            Input::Text(format, _) => {
                let message = format!("This is a {format} statement, not a CSV or XLSX table.");
                return Err(refusal::invalid(message));
            }
        };
        let sheets = workbook.sheets_metadata().iter().filter(|s| s.typ == SheetType::WorkSheet);
        if sheets.clone().count() > limits::SHEETS {
            return Err(refusal::too_large("The number of sheets", limits::SHEETS));
        }
        let chosen = sheets.clone().filter(|sheet| match &options.sheet {
            Some(name) => sheet.name.trim().to_lowercase() == name.trim().to_lowercase(),
            None => sheet.visible == SheetVisible::Visible,
        });
        let grids: Vec<Self> =
            chosen.map(|sheet| Self { delimiter: None, sheet: Some(sheet.name.clone()) }).collect();
        if grids.is_empty() {
            let names: Vec<&String> = sheets.map(|sheet| &sheet.name).collect();
            return Err(refusal::ambiguous("The workbook has no such sheet", "sheet", &names));
        }
        Ok(grids)
    }

    /// Visits the rows that are not empty.
    pub fn each(&self, input: &mut Input, visit: Visit) -> Result<()> {
        let mut rows = 0;
        let visit = &mut |record: &Record| {
            rows += 1;
            if rows > limits::ROWS {
                return Err(refusal::too_large("The number of rows", limits::ROWS));
            }
            if record.filled().next().is_none() {
                return Ok(true);
            }
            if record.cells().skip(limits::COLUMNS).any(|cell| !cell.is_empty()) {
                let what = format!("The number of columns in row {}", record.number);
                return Err(refusal::too_large(what, limits::COLUMNS));
            }
            visit(record)
        };
        match input {
            Input::Workbook(workbook) => {
                sheet::each_record(workbook, self.sheet.as_deref().unwrap_or_default(), visit)
            }
            Input::Text(_, text) => {
                delimited::each_record(text, self.delimiter.unwrap_or(Delimiter::Comma), visit)
            }
        }
    }

    pub fn head(&self, input: &mut Input) -> Result<Vec<Record>> {
        let (mut head, mut bytes) = (Vec::new(), 0);
        self.each(input, &mut |record| {
            let mut record = record.clone();
            record.cells.truncate(limits::COLUMNS);
            bytes += record.bytes();
            head.push(record);
            Ok(head.len() < HEAD_ROWS && bytes < HEAD_BYTES)
        })?;
        Ok(head)
    }
}
