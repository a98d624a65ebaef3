//! Whether a row lines up with the header.

use super::{Holds, Omission, Record, Shape};

pub struct Fit<'a> {
    header: &'a Record,
    /// Unbounded in a sheet, where cells cannot shift.
    width: usize,
    after_numbers: usize,
}

impl<'a> Fit<'a> {
    pub fn new(shape: &'a Shape) -> Self {
        let header = &shape.header;
        let is_number = |&field: &usize| shape.kind.fields[field].holds == Holds::Number;
        let numbers = (0..shape.kind.fields.len()).filter(is_number);
        let last_number = numbers.flat_map(|field| shape.mapping.columns(field)).max();
        let mut widths: Vec<usize> = shape.sample.iter().map(Record::width).collect();
        widths.sort_unstable();
        let width = match shape.grid.delimiter {
            None => usize::MAX,
            Some(_) if header.number == 0 => widths.get(widths.len() / 2).copied().unwrap_or(0),
            Some(_) => header.width(),
        };
        Self { header, width, after_numbers: last_number.map_or(0, |column| column + 1) }
    }

    pub fn fault(&self, record: &Record) -> Option<Omission> {
        let repeats = |(name, cell): (&str, &str)| name == cell.trim_start_matches('\u{feff}');
        if self.header.number > 0 && self.header.cells().zip(record.cells()).all(repeats) {
            return Some(Omission::Skipped("it repeats the header"));
        }
        // A stray delimiter in text to the right of the numbers harms nothing that we count.
        let spills = record.width() > self.width;
        (spills && record.figure(self.after_numbers).is_some()).then(|| {
            Omission::Rejected(format!(
                "it has {} cells where the table has {}, so a delimiter in a cell is not quoted",
                record.width(),
                self.width
            ))
        })
    }
}
