//! Which column is which field, from the header and the options.

use domain::{Error, Result};
use rustc_hash::FxHashMap;

use super::{Holds, Kind, Record};
use crate::{
    Options,
    refusal::{self, quoted},
    value::{Unit, fold},
};

/// For each field of a kind, its columns, counted from 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mapping {
    columns: Vec<Vec<usize>>,
    /// Fields that the options name, even as `none`.
    chosen: Vec<usize>,
    /// A number field, and a column whose header fits it as well as that of the one taken.
    pub(super) rivals: Vec<(usize, usize)>,
}

impl Mapping {
    pub fn column(&self, field: usize) -> Option<usize> {
        self.columns[field].first().copied()
    }

    pub fn columns(&self, field: usize) -> &[usize] {
        &self.columns[field]
    }

    pub fn has(&self, field: usize) -> bool {
        !self.columns[field].is_empty()
    }

    pub fn field_of(&self, column: usize) -> Option<usize> {
        self.columns.iter().position(|columns| columns.contains(&column))
    }

    pub fn is_chosen(&self, field: usize) -> bool {
        self.chosen.contains(&field)
    }

    /// Gives a field a column, unless it has one or the options have spoken.
    pub fn suggest(&mut self, field: usize, column: usize) {
        if !self.has(field) && !self.is_chosen(field) {
            self.columns[field].push(column);
        }
    }

    pub fn assign(&mut self, field: usize, column: usize) {
        self.columns[field] = vec![column];
    }

    /// Takes a column from whichever field has it.
    pub fn remove(&mut self, column: usize) {
        self.columns.iter_mut().for_each(|columns| columns.retain(|&other| other != column));
    }

    pub(super) fn field_count(&self) -> usize {
        self.columns.iter().filter(|columns| !columns.is_empty()).count()
    }

    /// The first field of the first required group that has no column.
    pub(super) fn missing(&self, kind: &Kind) -> Option<usize> {
        let is_missing = |group: &&&[usize]| !group.iter().any(|&field| self.has(field));
        kind.required.iter().find(is_missing).map(|group| group[0])
    }
}

pub struct Mapper<'a> {
    pub kind: &'a Kind,
    /// From a synonym to its field and its place in that field's list.
    synonyms: FxHashMap<String, (usize, usize)>,
    choices: Vec<(usize, &'a str)>,
}

impl<'a> Mapper<'a> {
    pub fn new(kind: &'a Kind, options: &'a Options) -> Result<Self> {
        let mut synonyms = FxHashMap::default();
        for (field, declared) in kind.fields.iter().enumerate() {
            let names = std::iter::once(declared.name).chain(declared.synonyms.split(','));
            for (rank, synonym) in names.enumerate() {
                // A field's own name is a synonym, but where the list holds it too, the list ranks it.
                synonyms.insert(key(synonym), (field, rank));
            }
        }
        synonyms.remove("");
        let choices = options.columns.iter().map(|(name, column)| {
            let field =
                kind.fields.iter().position(|field| field.name == name).ok_or_else(|| {
                    let known: Vec<&str> = kind.fields.iter().map(|field| field.name).collect();
                    let (name, known) = (quoted(name), known.join(", "));
                    Error::invalid(format!("{name} is not a field. A {} has: {known}.", kind.name))
                })?;
            Ok((field, column.as_str()))
        });
        Ok(Self { kind, synonyms, choices: choices.collect::<Result<_>>()? })
    }

    pub fn map(&self, header: &Record) -> Mapping {
        let columns = vec![Vec::new(); self.kind.fields.len()];
        let mut mapping = Mapping { columns, ..Mapping::default() };
        for &(field, choice) in &self.choices {
            mapping.chosen.push(field);
            mapping.columns[field].extend(chosen_column(header, choice));
        }
        let mut fits: Vec<_> = header
            .cells()
            .enumerate()
            .filter(|&(column, _)| mapping.field_of(column).is_none())
            .filter_map(|(column, cell)| Some((self.fit(cell)?, column)))
            .filter(|((field, _), _)| !mapping.is_chosen(*field))
            .collect();
        fits.sort_unstable();
        for group in fits.chunk_by(|((one, _), _), ((other, _), _)| one == other) {
            let ((field, best), first) = group[0];
            let declared = &self.kind.fields[field];
            mapping.columns[field].push(first);
            for &((_, rank), column) in &group[1..] {
                if declared.repeats {
                    mapping.columns[field].push(column);
                } else if rank == best && declared.holds == Holds::Number {
                    mapping.rivals.push((field, column));
                }
            }
            mapping.columns[field].sort_unstable();
        }
        mapping
    }

    /// Refuses an option that names a column which the file does not have.
    pub fn check_choices(&self, header: &Record, width: usize) -> Result<()> {
        for &(field, choice) in &self.choices {
            if choice != "none" && chosen_column(header, choice).is_none_or(|c| c >= width) {
                let option = format!("column.{}", self.kind.fields[field].name);
                let doubt = format!("The file has no column {}", quoted(choice));
                return Err(refusal::ambiguous(doubt, &option, &column_names(header, width)));
            }
        }
        Ok(())
    }

    /// The field that a header means, and how well: lower is better.
    fn fit(&self, header: &str) -> Option<(usize, (usize, usize))> {
        if header.is_empty() || header.len() > 120 {
            return None;
        }
        if let Some(&(field, rank)) = self.synonyms.get(&key(header)) {
            return Some((field, (rank, 0)));
        }
        let folded = fold(header);
        let is_foreign = |word: &str| self.kind.foreign_words.iter().any(|w| word.starts_with(w));
        if folded.split(' ').any(is_foreign) {
            return None;
        }
        let unbracketed = header.split(['(', '[']).next().unwrap_or_default();
        let unqualified = header.rsplit('.').next().unwrap_or_default();
        let plain = [without_decoration(&folded), key(unbracketed), key(unqualified)];
        if let Some(&(field, rank)) = plain.iter().find_map(|key| self.synonyms.get(key)) {
            return Some((field, (rank, 1)));
        }
        let mut fields = self.kind.fields.iter();
        let field = fields.position(|field| field.pattern.is_some_and(|fits| fits(header)))?;
        Some((field, (usize::MAX, 0)))
    }
}

/// What an option may call each column.
pub fn column_names(header: &Record, width: usize) -> Vec<String> {
    let name = |column| match header.cell(column) {
        "" => (column + 1).to_string(),
        name => name.chars().filter(|c| !c.is_control()).take(60).collect(),
    };
    (0..width.min(60)).map(name).collect()
}

fn chosen_column(header: &Record, choice: &str) -> Option<usize> {
    if choice == "none" {
        return None;
    }
    choice.parse::<usize>().map_or_else(
        |_| {
            let exact = header.cells().position(|cell| cell == choice);
            exact.or_else(|| header.cells().position(|cell| key(cell) == key(choice)))
        },
        |number| number.checked_sub(1),
    )
}

/// German writes `ä` as `ae` too, and words run together in `RunningBalance`.
pub fn key(header: &str) -> String {
    fold(header).replace(' ', "").replace("ae", "a").replace("oe", "o").replace("ue", "u")
}

/// `Amount in EUR` and `VWZ14` are `amount` and `vwz`.
fn without_decoration(folded: &str) -> String {
    let is_plain = |word: &&str| Unit::parse(word).is_none();
    let mut words: Vec<&str> = folded.split(' ').filter(is_plain).collect();
    if words.len() < folded.split(' ').count() {
        words.pop_if(|word| ["in", "en", "em", "i", "w"].contains(word));
    }
    key(words.concat().trim_end_matches(|c: char| c.is_ascii_digit()))
}
