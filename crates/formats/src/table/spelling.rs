//! The date order or decimal mark of each column, once all the evidence is in.

use domain::{Error, Result};

use super::survey::Verdict;

pub struct Spellings<T> {
    by_column: Vec<Option<T>>,
    /// Columns that are still undecided, whether evidence from outside may decide them, and why.
    doubts: Vec<(usize, bool, Error)>,
}

impl<T: Copy + PartialEq> Spellings<T> {
    /// A column follows the option, else its own cells, else the other columns if they agree.
    pub fn decide(option: Option<T>, verdicts: Vec<(usize, Verdict<T>)>) -> Self {
        let width = verdicts.iter().map(|(column, _)| column + 1).max().unwrap_or(0);
        let mut spellings = Self { by_column: vec![option; width], doubts: Vec::new() };
        if option.is_some() {
            return spellings;
        }
        for (column, verdict) in verdicts {
            match verdict {
                Verdict::Moot => {}
                Verdict::Proven(spelling) => spellings.by_column[column] = Some(spelling),
                Verdict::Open(doubt) => spellings.doubts.push((column, true, doubt)),
                Verdict::Torn(doubt) => spellings.doubts.push((column, false, doubt)),
            }
        }
        spellings.follow(spellings.by_column.clone().into_iter().flatten());
        spellings
    }

    pub fn of(&self, column: usize) -> Option<T> {
        self.by_column.get(column).copied().flatten()
    }

    pub fn is_open(&self) -> bool {
        self.doubts.iter().any(|(_, open, _)| *open)
    }

    /// Settles the open columns, if there are witnesses and they all agree.
    pub fn follow(&mut self, witnesses: impl IntoIterator<Item = T>) {
        let mut witnesses = witnesses.into_iter();
        if let Some(first) = witnesses.next()
            && witnesses.all(|other| other == first)
        {
            self.suppose(Some(first));
            self.doubts.retain(|(_, open, _)| !open);
        }
    }

    /// Reads the open columns this way for now, to see what comes of it.
    pub fn suppose(&mut self, spelling: Option<T>) {
        for (column, ..) in self.doubts.iter().filter(|(_, open, _)| *open) {
            self.by_column[*column] = spelling;
        }
    }

    pub fn settled(&self, column: usize) -> Result<()> {
        let doubt = self.doubts.iter().find(|(doubted, ..)| *doubted == column);
        doubt.map_or(Ok(()), |(.., error)| Err(error.clone()))
    }
}
