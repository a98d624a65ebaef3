//! The one reader of CSV and XLSX tables.
//!
//! A [`Kind`] declares its fields and their synonyms. [`Table::open`] finds the header, maps the
//! columns and surveys every row to decide how each column is spelled. The kind's reader asks
//! whether the fields that it needs are [`Shape::settled`], and then [`Table::read`]s the rows.

mod date_order;
mod delimited;
mod fit;
mod grid;
mod kind;
mod layout;
mod locate;
mod mapping;
mod record;
mod row;
mod shape;
mod sheet;
mod spelling;
mod survey;
mod text_evidence;

use std::io::{Read, Seek};

use domain::Result;
pub(crate) use kind::fields;
pub use kind::{Field, Guess, Holds, Kind};
pub use layout::{Layout, LayoutColumn};
pub use mapping::Mapping;
pub use record::Record;
pub(crate) use record::is_blank;
pub use row::Row;
pub use shape::Shape;
pub(crate) use survey::Signs;
pub(crate) use text_evidence::Writing;

use self::{
    fit::Fit,
    locate::{Located, is_data},
    mapping::Mapper,
    survey::Survey,
    text_evidence::TextEvidence,
};
pub use crate::tally::{Omission, Tally};
use crate::{Format, Options, input::Input, refusal};

pub struct Table<'a> {
    pub shape: Shape,
    input: Input<'a>,
    /// Whether the file's content, and no header, told a required field.
    guessed: bool,
}

impl<'a> Table<'a> {
    pub fn open(source: impl Read + Seek + 'a, kind: &Kind, options: &Options) -> Result<Self> {
        Self::of(Input::open(source, options)?, kind, options)
    }

    pub(crate) fn of(mut input: Input<'a>, kind: &Kind, options: &Options) -> Result<Self> {
        let mapper = Mapper::new(kind, options)?;
        let mut found = Located::find(&mut input, &mapper, options)?;
        mapper.check_choices(&found.header, found.width())?;
        let guessed = guess(kind, &mut found)?;
        if let Some(field) = found.mapping.missing(kind) {
            return Err(found.lacks(&mapper, field));
        }
        let mut survey = survey_for(kind, &found);
        let (first_row, mut checked_headers) = (first_row(&found.sample), 0);
        found.grid.each(&mut input, &mut |record| {
            if record.number >= first_row && !survey.see(record) && checked_headers < 10_000 {
                checked_headers += 1;
                refuse_second_table(record, &found, &mapper)?;
            }
            Ok(true)
        })?;
        Ok(Self { shape: Shape::new(kind, found, survey, options), input, guessed })
    }

    /// A tally that starts with the warnings about the table as a whole.
    pub fn tally(&self) -> Tally {
        let mut tally = Tally::new(self.input.format());
        if self.guessed {
            let columns = self.shape.layout().columns.into_iter().zip(1..);
            let taken = columns.filter_map(|(column, n)| Some(format!("{n} as {}", column.field?)));
            let taken = taken.collect::<Vec<_>>().join(", ");
            tally.warn(format!(
                "No header names the columns. By their content, they were read: {taken}."
            ));
        }
        let is_row = |title: &&Record| title.filled().count() > 2 && is_data(title);
        let mut rows = self.shape.titles.iter().filter(is_row).map(|title| title.number);
        if let Some(row) = rows.next() {
            let count = 1 + rows.count();
            tally.warn(format!(
                "Rows above the header that hold a date and a number were not read as rows: \
                 {count}, from row {row}."
            ));
        }
        tally
    }

    /// Visits every row below the header. One that cannot be a record comes with the reason.
    pub fn read(
        &mut self,
        mut visit: impl FnMut(Row, Option<Omission>) -> Result<()>,
    ) -> Result<()> {
        let shape = &self.shape;
        let first_row = first_row(&shape.sample);
        let fit = Fit::new(shape);
        shape.grid.each(&mut self.input, &mut |record| {
            if record.number >= first_row {
                visit(Row { record, shape }, fit.fault(record))?;
            }
            Ok(true)
        })
    }
}

/// How a file would be read, from its first rows alone, or `None` if it is not a table.
///
/// It does not fail for a doubt about the columns or their spelling, so that a person can be shown
/// the file and settle it.
pub fn layout(source: impl Read + Seek, kind: &Kind, options: &Options) -> Result<Option<Layout>> {
    let mut input = Input::open(source, options)?;
    if !matches!(input.format(), Format::Csv | Format::Xlsx) {
        return Ok(None);
    }
    let mut found = Located::find(&mut input, &Mapper::new(kind, options)?, options)?;
    guess(kind, &mut found).ok();
    let mut survey = survey_for(kind, &found);
    for record in &found.sample {
        survey.see(record);
    }
    Ok(Some(Shape::new(kind, found, survey, options).layout()))
}

fn guess(kind: &Kind, found: &mut Located) -> Result<bool> {
    let is_missing = found.mapping.missing(kind).is_some();
    if let Some(guess) = kind.guess.filter(|_| is_missing || found.header.number == 0) {
        guess(&found.sample, &mut found.mapping)?;
    }
    Ok(is_missing)
}

fn survey_for(kind: &Kind, found: &Located) -> Survey {
    let (mut survey, mapping) = (Survey::default(), &found.mapping);
    for (index, field) in kind.fields.iter().enumerate() {
        mapping.columns(index).iter().for_each(|&column| survey.watch(column, field.holds));
    }
    let spare = (0..found.width()).filter(|&column| mapping.field_of(column).is_none());
    survey.spare = spare.map(|column| (column, TextEvidence::default())).collect();
    survey
}

fn first_row(sample: &[Record]) -> u64 {
    sample.first().map_or(u64::MAX, |record| record.number)
}

/// Rows under another header would be read by the wrong columns.
fn refuse_second_table(record: &Record, found: &Located, mapper: &Mapper) -> Result<()> {
    if record.filled().count() < 2 || record.has_number() {
        return Ok(());
    }
    let other = mapper.map(record);
    let moved = |&field: &usize| other.column(field) != found.mapping.column(field);
    let required = mapper.kind.required.iter().copied().flatten();
    if other.missing(mapper.kind).is_none() && required.copied().any(|field| moved(&field)) {
        return Err(refusal::invalid(format!(
            "Row {} starts a second table with other columns. Save each table as its own file.",
            record.number
        )));
    }
    Ok(())
}
