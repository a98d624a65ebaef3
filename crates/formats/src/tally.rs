//! Counts every row into a [`Report`].

use domain::Result;

use crate::{Format, Layout, LeftOut, Report, limits, refusal};

/// How many rejected rows get a warning of their own.
const WARNED_ROWS: u64 = 20;

/// Why a row gave no record.
#[derive(Clone, Debug, PartialEq)]
pub enum Omission {
    Skipped(&'static str),
    /// Skipped, but worth a warning: it is a movement that the bank may yet book.
    NotBooked,
    Rejected(String),
}

impl From<String> for Omission {
    fn from(reason: String) -> Self {
        Self::Rejected(reason)
    }
}

pub struct Tally {
    report: Report,
    not_booked: u64,
    unlisted_warnings: u64,
}

impl Tally {
    pub fn new(format: Format) -> Self {
        let report = Report {
            format,
            rows_read: 0,
            accepted: 0,
            skipped: 0,
            rejected: 0,
            left_out: Vec::new(),
            warnings: Vec::new(),
            layout: None,
        };
        Self { report, not_booked: 0, unlisted_warnings: 0 }
    }

    /// Counts the row, and gives back its record if it has one.
    pub fn count<T>(&mut self, row: u64, outcome: Result<T, Omission>) -> Result<Option<T>> {
        self.report.rows_read += 1;
        if self.report.rows_read > limits::ROWS {
            return Err(refusal::too_large("The number of rows", limits::ROWS));
        }
        match outcome {
            Ok(record) => {
                self.report.accepted += 1;
                return Ok(Some(record));
            }
            Err(Omission::Skipped(reason)) => self.leave_out(row, false, reason),
            Err(Omission::NotBooked) => {
                self.not_booked += 1;
                self.leave_out(row, false, "it is pending, cancelled or otherwise not booked");
            }
            Err(Omission::Rejected(reason)) => {
                if self.report.rejected < WARNED_ROWS {
                    self.warn(format!("Row {row} was not read: {reason}."));
                }
                self.leave_out(row, true, &reason);
            }
        }
        Ok(None)
    }

    pub fn has_rejected(&self) -> bool {
        self.report.rejected > 0
    }

    pub fn warn(&mut self, warning: String) {
        if (self.report.warnings.len() as u64) < limits::LISTED {
            self.report.warnings.push(warning);
        } else {
            self.unlisted_warnings += 1;
        }
    }

    /// Fails if rows were rejected and none was read.
    pub fn finish(self, layout: Option<Layout>) -> Result<Report> {
        let Self { mut report, not_booked, unlisted_warnings } = self;
        if report.accepted == 0
            && let Some(LeftOut { row, reason, .. }) = report.left_out.iter().find(|r| r.rejected)
        {
            return Err(refusal::invalid(format!("No row can be read. Row {row}: {reason}.")));
        }
        let unwarned_rows = report.rejected.saturating_sub(WARNED_ROWS);
        for (count, what) in [
            (not_booked, "Rows left out as pending or cancelled"),
            (unwarned_rows, "Further rows that were not read"),
            (unlisted_warnings, "Further warnings"),
        ] {
            if count > 0 {
                report.warnings.push(format!("{what}: {count}."));
            }
        }
        Ok(Report { layout, ..report })
    }

    fn leave_out(&mut self, row: u64, rejected: bool, reason: &str) {
        let count = if rejected { &mut self.report.rejected } else { &mut self.report.skipped };
        *count += 1;
        if *count <= limits::LISTED {
            self.report.left_out.push(LeftOut { row, rejected, reason: reason.to_owned() });
        }
    }
}
