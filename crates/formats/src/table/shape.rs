//! Everything that is known about a table before its rows are read.

use domain::{Currency, Result};

use super::{
    Holds, Kind, Layout, LayoutColumn, Mapping, Record, Row, Signs, grid::Grid, locate::Located,
    mapping::key, spelling::Spellings, survey::Survey, text_evidence::TextEvidence,
};
use crate::{
    DateFormat, DecimalMark, Options,
    refusal::{self, quoted},
    value::{SpelledDate, Unit},
};

const SAMPLE_ROWS_SHOWN: usize = 5;

pub struct Shape {
    pub kind: Kind,
    /// The rows above the header.
    pub titles: Vec<Record>,
    /// Empty, and numbered 0, if the table has none.
    pub header: Record,
    /// The first rows below the header.
    pub sample: Vec<Record>,
    pub mapping: Mapping,
    pub(crate) dates: Spellings<DateFormat>,
    pub(crate) decimals: Spellings<DecimalMark>,
    /// The columns that no header or option gave to a field.
    pub(crate) spare: Vec<(usize, TextEvidence)>,
    pub(super) grid: Grid,
    signs: Vec<(usize, Signs)>,
}

impl Shape {
    pub(super) fn new(kind: &Kind, found: Located, survey: Survey, options: &Options) -> Self {
        let Located { grid, titles, header, sample, mapping } = found;
        let name = |column: &usize| column_name(&header, *column);
        let dates = survey.dates.iter().map(|(c, seen)| (*c, seen.verdict(&name(c)))).collect();
        let numbers = survey.numbers.iter().map(|(c, seen)| (*c, seen.verdict(&name(c)))).collect();
        let mut dates = Spellings::decide(options.date_format, dates);
        dates.follow(titles.iter().flat_map(Record::cells).flat_map(orders_shown));
        let decimals = Spellings::decide(options.decimal, numbers);
        let signs = survey.numbers.iter().map(|(column, seen)| (*column, seen.signs)).collect();
        Self {
            kind: *kind,
            titles,
            header,
            sample,
            mapping,
            dates,
            decimals,
            spare: survey.spare,
            grid,
            signs,
        }
    }

    pub fn sample_rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        self.sample.iter().map(|record| Row { record, shape: self })
    }

    /// Refuses the file if any of these fields has more than one reading.
    pub fn settled(&self, fields: &[usize]) -> Result<()> {
        for &field in fields {
            let rival = self.mapping.rivals.iter().find(|(contested, _)| *contested == field);
            if let (Some(taken), Some(&(_, rival))) = (self.mapping.column(field), rival) {
                let name = self.kind.fields[field].name;
                let (one, other) = (self.column_name(taken), self.column_name(rival));
                let doubt = format!("Columns {one} and {other} could each be the {name}");
                return Err(refusal::ambiguous(
                    doubt,
                    &format!("column.{name}"),
                    &[taken + 1, rival + 1],
                ));
            }
            for &column in self.mapping.columns(field) {
                self.dates.settled(column).and(self.decimals.settled(column))?;
            }
        }
        Ok(())
    }

    pub fn has_header(&self) -> bool {
        self.header.number > 0
    }

    pub fn header_of(&self, field: usize) -> &str {
        self.mapping.column(field).map_or("", |column| self.header.cell(column))
    }

    pub(crate) fn column_name(&self, column: usize) -> String {
        column_name(&self.header, column)
    }

    pub(crate) fn field_column_name(&self, field: usize) -> String {
        self.column_name(self.mapping.column(field).unwrap_or_default())
    }

    pub(crate) fn signs(&self, field: usize) -> Signs {
        let column = self.mapping.column(field);
        self.signs.iter().find(|(c, _)| Some(*c) == column).map(|(_, s)| *s).unwrap_or_default()
    }

    /// The currency in a header such as `Amount (EUR)`.
    pub(crate) fn currency_in_header(
        &self,
        field: usize,
        known: Option<Currency>,
    ) -> Option<Currency> {
        let mut words = self.header_of(field).split([' ', '(', ')', '[', ']', '_', ',', '/', '\n']);
        words.find_map(Unit::parse)?.resolve(known)
    }

    pub fn layout(&self) -> Layout {
        let width = self.sample.iter().map(Record::width).fold(self.header.width(), usize::max);
        let column = |column| {
            let field = self.mapping.field_of(column).map(|field| self.kind.fields[field]);
            let holds = |holds| field.is_some_and(|field| field.holds == holds);
            LayoutColumn {
                header: printable(self.header.cell(column)),
                field: field.map(|field| field.name.to_owned()),
                date_format: self.dates.of(column).filter(|_| holds(Holds::Date)),
                decimal: self.decimals.of(column).filter(|_| holds(Holds::Number)),
            }
        };
        let cells = |record: &Record| (0..width).map(|c| printable(record.cell(c))).collect();
        Layout {
            fingerprint: self.fingerprint(width),
            sheet: self.grid.sheet.clone(),
            delimiter: self.grid.delimiter,
            header_row: Some(self.header.number).filter(|&row| row > 0),
            columns: (0..width).map(column).collect(),
            sample: self.sample.iter().take(SAMPLE_ROWS_SHOWN).map(cells).collect(),
        }
    }

    /// A table with no header is known by its width and by where its dates stand.
    fn fingerprint(&self, width: usize) -> String {
        let is_date = |column| {
            self.sample.iter().any(|record| SpelledDate::parse(record.cell(column)).is_some())
        };
        let columns: Vec<String> = match self.header.number {
            0 => (0..width).map(|column| is_date(column).to_string()).collect(),
            _ => self.header.cells().map(key).collect(),
        };
        let described = format!("{}:{}", self.kind.name, columns.join(",").trim_end_matches(','));
        let digest = ring::digest::digest(&ring::digest::SHA256, described.as_bytes());
        data_encoding::HEXLOWER.encode(&digest.as_ref()[..16])
    }
}

fn column_name(header: &Record, column: usize) -> String {
    match header.cell(column) {
        "" => (column + 1).to_string(),
        name => format!("{} {}", column + 1, quoted(name)),
    }
}

fn printable(cell: &str) -> String {
    cell.chars().take(200).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// The orders that the dates in a title such as `01/03/2024 to 31/03/2024` prove.
fn orders_shown(title: &str) -> impl Iterator<Item = DateFormat> {
    title.split([' ', ':', '(', ')']).filter_map(|word| match SpelledDate::parse(word)? {
        SpelledDate::Numeric { separator: None | Some('.'), .. } => None,
        SpelledDate::Numeric { readings: [Some(_), None, None], .. } => Some(DateFormat::DayFirst),
        SpelledDate::Numeric { readings: [None, Some(_), None], .. } => {
            Some(DateFormat::MonthFirst)
        }
        _ => None,
    })
}
