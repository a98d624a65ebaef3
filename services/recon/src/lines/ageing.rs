use approval::policy::{Ageing, InForce};
use chrono::NaiveDate;
use domain::{Result, Timestamp};
use sqlx::PgConnection;

/// How old things are today, in the policy's business days.
pub struct Ages {
    rules: Ageing,
    today: NaiveDate,
    /// An open line of this day or earlier is overdue.
    pub overdue_until: NaiveDate,
    pub escalated_until: NaiveDate,
}

impl Ages {
    pub async fn read(connection: &mut PgConnection, now: Timestamp) -> Result<Self> {
        Ok(Self::new(InForce::read(connection).await?.policy.ageing, now.date_naive()))
    }

    fn new(rules: Ageing, today: NaiveDate) -> Self {
        let last_older_than = |days: u16| {
            let older = |day: &NaiveDate| rules.business_days(*day, today) > days.into();
            std::iter::successors(Some(today), NaiveDate::pred_opt).find(older).unwrap_or(today)
        };
        Self {
            overdue_until: last_older_than(rules.overdue_after_business_days),
            escalated_until: last_older_than(rules.escalate_after_business_days),
            rules,
            today,
        }
    }

    pub fn of(&self, day: NaiveDate) -> u32 {
        self.rules.business_days(day, self.today)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weekends_and_holidays_postpone_the_day_that_a_line_is_overdue() {
        let day = |text: &str| text.parse::<NaiveDate>().unwrap();
        let monday = day("2026-12-28");
        assert_eq!(Ages::new(Ageing::default(), monday).overdue_until, day("2026-12-20"));
        let christmas = Ageing { holidays: [day("2026-12-25")].into(), ..Ageing::default() };
        assert_eq!(Ages::new(christmas, monday).overdue_until, day("2026-12-17"));
    }
}
