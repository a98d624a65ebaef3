use csv::StringRecord;

use crate::value::{Figure, SpelledDate};

/// One row of a CSV file or a sheet, as text.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// Counted from 1, as an editor or a spreadsheet shows it.
    pub number: u64,
    pub(super) cells: StringRecord,
    /// Which cells a workbook stores as numbers or dates, so that their spelling is ours.
    pub(super) typed: Vec<bool>,
}

impl Record {
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// The cell without its padding, or the `="…"` that keeps a spreadsheet from converting it.
    pub fn cell(&self, column: usize) -> &str {
        let cell = self.cells.get(column).unwrap_or_default();
        if let [b'#'..=b'~', .., b'#'..=b'~'] | [] = cell.as_bytes() {
            return cell;
        }
        let cell = cell.trim();
        let inside = cell.strip_suffix('"').and_then(|rest| {
            rest.strip_prefix("=\"").or(rest.strip_prefix('"')).filter(|text| !text.contains('"'))
        });
        inside.map_or(cell, str::trim)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|column| self.cell(column))
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    pub(super) fn is_typed(&self, column: usize) -> bool {
        self.typed.get(column) == Some(&true)
    }

    pub(crate) fn figure(&self, column: usize) -> Option<Figure> {
        let figure = Figure::parse(self.cell(column))?;
        Some(if self.is_typed(column) {
            Figure { with_comma: figure.with_point, ..figure }
        } else {
            figure
        })
    }

    pub(crate) fn has_date(&self) -> bool {
        self.cells().any(|cell| SpelledDate::parse(cell).is_some())
    }

    pub(crate) fn has_number(&self) -> bool {
        self.cells().any(|cell| Figure::parse(cell).is_some() && SpelledDate::parse(cell).is_none())
    }

    pub(super) fn bytes(&self) -> usize {
        self.cells.as_slice().len() + self.width()
    }
}

/// Whether a cell says that there is no value.
pub fn is_blank(cell: &str) -> bool {
    let dashes = cell.trim_matches(['$', '€', '£', ' ']);
    matches!(dashes, "" | "-" | "--" | "–" | "—" | ".")
        || ["n/a", "na", "null", "nan", "none"].iter().any(|word| word.eq_ignore_ascii_case(cell))
}
