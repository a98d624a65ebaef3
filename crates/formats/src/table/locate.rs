//! Finds the table in a file: its delimiter or sheet, its header and its first row.

use domain::{Error, Result};

use super::{
    Mapping, Record,
    grid::Grid,
    mapping::{Mapper, column_names},
};
use crate::{Options, input::Input, refusal};

/// How far down a header is looked for.
const TITLE_ROWS: usize = 200;

pub struct Located {
    pub grid: Grid,
    pub titles: Vec<Record>,
    /// Empty, and numbered 0, if the table has none.
    pub header: Record,
    /// The first rows below the header.
    pub sample: Vec<Record>,
    pub mapping: Mapping,
}

impl Located {
    pub fn find(input: &mut Input, mapper: &Mapper, options: &Options) -> Result<Self> {
        let mut best: Option<Self> = None;
        let (mut failure, mut full_sheets) = (None, Vec::new());
        for grid in Grid::candidates(input, options)? {
            let found = match grid.head(input) {
                Ok(head) => Self::in_head(grid, head, mapper, options),
                Err(error) if grid.sheet.is_some() => return Err(error),
                // The wrong delimiter can make a sound file look broken.
                Err(error) => {
                    failure.get_or_insert(error);
                    continue;
                }
            };
            let merit = found.merit(mapper);
            if merit.is_complete && !found.sample.is_empty() {
                full_sheets.extend(found.grid.sheet.clone());
            }
            if best.as_ref().is_none_or(|best| merit > best.merit(mapper)) {
                best = Some(found);
            }
        }
        if full_sheets.len() > 1 {
            let doubt =
                format!("{} sheets could each be the {}", full_sheets.len(), mapper.kind.name);
            return Err(refusal::ambiguous(doubt, "sheet", &full_sheets));
        }
        match (best, failure) {
            (Some(best), Some(error)) if !best.merit(mapper).is_table() => Err(error),
            (Some(best), _) => Ok(best),
            (None, error) => Err(error.unwrap_or_else(|| refusal::invalid("The file is empty."))),
        }
    }

    pub fn width(&self) -> usize {
        self.sample.iter().map(Record::width).fold(self.header.width(), usize::max)
    }

    /// The refusal for a table that lacks a required field.
    pub fn lacks(&self, mapper: &Mapper, field: usize) -> Error {
        let (kind, field) = (mapper.kind.name, mapper.kind.fields[field].name);
        if self.width() < 2 {
            return refusal::invalid(format!(
                "The file is not a {kind} in a known format, nor a table with a {field} column and \
                 commas, semicolons, tabs or pipes between its cells."
            ));
        }
        let doubt = match self.header.number {
            0 => format!("The file has no header, and no column reads as the {field} of a {kind}"),
            row => format!("No header in row {row} names the {field} of a {kind}"),
        };
        let names = column_names(&self.header, self.width());
        refusal::ambiguous(doubt, &format!("column.{field}"), &names)
    }

    fn in_head(grid: Grid, mut head: Vec<Record>, mapper: &Mapper, options: &Options) -> Self {
        let (header, first_row) = match options.header_row {
            Some(0) => (None, first_data_row(&head).unwrap_or(0)),
            Some(row) => {
                let below = head.partition_point(|record| record.number <= row);
                (below.checked_sub(1), below)
            }
            None => find_header(&head, mapper),
        };
        let sample = head.split_off(first_row);
        let header = header.map(|index| head.remove(index)).unwrap_or_default();
        Self { grid, titles: head, mapping: mapper.map(&header), header, sample }
    }

    fn merit(&self, mapper: &Mapper) -> Merit {
        let is_complete = self.mapping.missing(mapper.kind).is_none();
        let data_rows = self.sample.iter().take(50).filter(|record| is_data(record)).count();
        Merit {
            has_rows: data_rows > 0 || (is_complete && !self.sample.is_empty()),
            is_complete,
            fields: self.mapping.field_count(),
            data_rows,
            width: self.width(),
        }
    }
}

#[derive(PartialEq, PartialOrd)]
struct Merit {
    is_complete: bool,
    has_rows: bool,
    fields: usize,
    data_rows: usize,
    width: usize,
}

impl Merit {
    fn is_table(&self) -> bool {
        self.is_complete || self.has_rows
    }
}

pub fn is_data(record: &Record) -> bool {
    record.has_date() && record.has_number()
}

/// The positions of the header and of the first row below it.
fn find_header(head: &[Record], mapper: &Mapper) -> (Option<usize>, usize) {
    let given = mapper.map(&Record::default()).field_count();
    let named = head.iter().take(TITLE_ROWS).enumerate().filter_map(|(index, record)| {
        let mapping = (!record.has_date()).then(|| mapper.map(record))?;
        let fields = mapping.field_count();
        (fields > given).then_some((mapping.missing(mapper.kind).is_none(), fields, index))
    });
    // Among equals the last is the greatest, and we want the first.
    let best = named.rev().max_by_key(|&(is_complete, fields, _)| (is_complete, fields));
    match (best, first_data_row(head)) {
        (Some((true, _, index)), _) | (Some((_, _, index)), None) => (Some(index), index + 1),
        (_, Some(first)) => {
            let fills = |record: &Record| record.filled().count() >= head[first].filled().count();
            (
                first
                    .checked_sub(1)
                    .filter(|&above| fills(&head[above]) && !head[above].has_number()),
                first,
            )
        }
        (None, None) => (None, 0),
    }
}

/// Where the rows begin that have a date, a number and about the usual number of cells.
fn first_data_row(head: &[Record]) -> Option<usize> {
    let mut filled: Vec<usize> =
        head.iter().take(TITLE_ROWS).filter(|r| is_data(r)).map(|r| r.filled().count()).collect();
    filled.sort_unstable();
    let usual = *filled.get(filled.len() / 2)?;
    let is_full = |record: &Record| record.filled().count() * 2 > usual;
    let first = head.iter().position(|record| is_full(record) && is_data(record))?;
    // A first row with a bad date or amount is still a row, to be rejected in the open.
    let damaged = |record: &&Record| is_full(record) && (record.has_date() || record.has_number());
    Some(first - head[..first].iter().rev().take_while(damaged).count())
}
