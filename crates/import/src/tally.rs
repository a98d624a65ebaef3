use std::{collections::BTreeSet, fmt::Display};

use domain::{Error, ImportId, Result};
use formats::Report;
use wire::import::{LeftOut, Outcome, Row, Statement};

/// How many warnings, statements, rejected rows and skipped rows an outcome lists. All count.
const LISTED: usize = 100;
const SAMPLE_RECORDS: usize = 10;

/// What became of a file's records. Each must be counted once: imported, duplicate or rejected.
#[derive(Default)]
pub struct Tally {
    pub imported: u64,
    pub duplicate: u64,
    /// Of those imported, how many took the place of an earlier record.
    pub replaced: u64,
    /// The imports whose records this one repeated or replaced.
    pub overlaps: BTreeSet<ImportId>,
    rejected: u64,
    left_out: Vec<LeftOut>,
    warnings: Vec<String>,
    statements: Vec<Statement>,
    sample: Vec<Row>,
}

impl Tally {
    pub fn reject(&mut self, row: u64, reason: impl Display) {
        self.rejected += 1;
        if self.left_out.len() < LISTED {
            self.left_out.push(LeftOut { row, rejected: true, reason: reason.to_string() });
        }
    }

    pub fn warn(&mut self, warning: impl Display) {
        self.warnings.push(warning.to_string());
    }

    pub fn statement(&mut self, statement: Statement) {
        if self.statements.len() < LISTED {
            self.statements.push(statement);
        }
    }

    /// Keeps the first few records, so that a person can see how the file was understood.
    pub fn sample<const N: usize>(
        &mut self,
        headings: [&str; N],
        cells: impl FnOnce() -> [String; N],
    ) {
        if self.sample.is_empty() {
            self.sample.push(Row { cells: headings.map(str::to_owned).into() });
        }
        if self.sample.len() <= SAMPLE_RECORDS {
            self.sample.push(Row { cells: cells().map(|cell| format!("{cell:.200}")).into() });
        }
    }

    /// Joins the reader's account of the file to the service's, and refuses if a row went missing.
    pub(crate) fn outcome(mut self, report: Report) -> Result<Outcome> {
        if report.accepted != self.imported + self.duplicate + self.rejected {
            return Err(Error::internal("an importer did not count each record once"));
        }
        self.left_out.extend(report.left_out.into_iter().map(|left_out| LeftOut {
            row: left_out.row,
            rejected: left_out.rejected,
            reason: left_out.reason,
        }));
        self.left_out.sort_by_key(|left_out| left_out.row);
        let (rejected, skipped): (Vec<_>, Vec<_>) =
            self.left_out.into_iter().partition(|left_out| left_out.rejected);
        self.warnings.extend(report.warnings);
        if self.warnings.len() > LISTED {
            let more = self.warnings.drain(LISTED..).count();
            self.warnings.push(format!("There are {more} more warnings."));
        }
        Ok(Outcome {
            format: report.format.to_string(),
            rows_read: report.accepted + report.rejected,
            imported: self.imported,
            duplicate: self.duplicate,
            rejected: self.rejected + report.rejected,
            replaced: self.replaced,
            skipped: report.skipped,
            left_out: [rejected, skipped]
                .into_iter()
                .flat_map(|rows| rows.into_iter().take(LISTED))
                .collect(),
            warnings: self.warnings,
            statements: self.statements,
            sample: self.sample,
        })
    }
}
