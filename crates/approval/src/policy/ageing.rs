use std::collections::BTreeSet;

use chrono::{Datelike, NaiveDate};
use serde::{Deserialize, Serialize};

/// When an open item counts as late.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ageing {
    pub overdue_after_business_days: u16,
    pub escalate_after_business_days: u16,
    pub holidays: BTreeSet<NaiveDate>,
}

impl Default for Ageing {
    fn default() -> Self {
        Self {
            overdue_after_business_days: 5,
            escalate_after_business_days: 10,
            holidays: BTreeSet::new(),
        }
    }
}

impl Ageing {
    /// The Mondays to Fridays after `from`, up to and including `to`, that are not holidays.
    pub fn business_days(&self, from: NaiveDate, to: NaiveDate) -> u32 {
        if to <= from {
            return 0;
        }
        // Day 1 of the era was a Monday.
        let weekdays_until = |date: NaiveDate| {
            let days = date.num_days_from_ce();
            days.div_euclid(7) * 5 + days.rem_euclid(7).min(5)
        };
        let counted = |day: &&NaiveDate| **day != from && day.weekday().number_from_monday() <= 5;
        let holidays = self.holidays.range(from..=to).filter(counted).count();
        weekdays_until(to).abs_diff(weekdays_until(from)) - holidays as u32
    }
}
