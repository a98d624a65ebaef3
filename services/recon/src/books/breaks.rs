//! Checks an account's bank statements, each in itself and each against those before it.

use std::{collections::HashMap, fmt};

use chrono::{Datelike, NaiveDate, Weekday};
use domain::{AccountId, Money, Result};
use matcher::Side;
use sqlx::PgConnection;

use super::statements::{self, Statement};

/// A reason to think that the bank's lines are incomplete.
#[derive(Debug, PartialEq)]
pub(crate) struct Break {
    /// The first and last days that it concerns.
    pub since: NaiveDate,
    pub until: NaiveDate,
    fault: Fault,
}

#[derive(Debug, PartialEq)]
enum Fault {
    /// Closing − opening − lines.
    Unbalanced(Money),
    /// The next statement does not open where the one that ended on `after` closed.
    Jump { after: NaiveDate, closing: Money, opening: Money },
    /// Working days lie after this one, and no balance shows that nothing moved on them.
    Uncovered { after: NaiveDate },
}

/// The breaks that balances prove. Days that no statement covers may just have been quiet.
pub(crate) async fn breaks(db: &mut PgConnection, account: AccountId) -> Result<Vec<Break>> {
    let mut found = find(&statements::of_account(db, account).await?);
    found.retain(|found| !matches!(found.fault, Fault::Uncovered { .. }));
    Ok(found)
}

/// The statements must be oldest first.
pub(super) fn find(statements: &[Statement]) -> Vec<Break> {
    let dated = statements.iter().filter(|statement| statement.side == Side::Bank);
    let dated = dated.filter_map(|s| Some((s, s.figures.first_date?, s.figures.last_date?)));
    let mut closings: HashMap<_, Vec<_>> = HashMap::new();
    for (statement, _, last) in dated.clone() {
        closings.entry(statement.figures.closing_minor).or_default().push((last, statement.id));
    }
    closings.values_mut().for_each(|closed| closed.sort());
    let mut breaks = Vec::new();
    let mut furthest: Option<(&Statement, NaiveDate)> = None;
    for (next, first, last) in dated {
        if let Some((earlier, after)) = furthest {
            // Parts of one day may come in any order, so any that closes at this opening will do.
            let closed = closings.get(&next.figures.opening_minor).map_or(&[][..], Vec::as_slice);
            let since = if first > after { after } else { NaiveDate::MIN };
            let recent = &closed[closed.partition_point(|(day, _)| *day < since)..];
            let follows =
                recent.iter().take_while(|(day, _)| *day <= first).any(|c| c.1 != next.id);
            let disjoint = first > after
                || first == after && earlier.repeated_count == 0 && next.repeated_count == 0;
            let fault = match (earlier.figures.closing_minor, next.figures.opening_minor) {
                (Some(closing), Some(opening)) => (disjoint && !follows).then(|| Fault::Jump {
                    after,
                    closing: next.money(closing),
                    opening: next.money(opening),
                }),
                _ => {
                    days_between(after, first).any(is_weekday).then_some(Fault::Uncovered { after })
                }
            };
            let since = days_between(after, first).next().unwrap_or(first);
            breaks.extend(fault.map(|fault| Break { since, until: first, fault }));
        }
        let gap = next.gap().filter(|gap| gap.minor != 0);
        breaks.extend(gap.map(|gap| Break {
            since: first,
            until: last,
            fault: Fault::Unbalanced(gap),
        }));
        if furthest.is_none_or(|(_, after)| last >= after) {
            furthest = Some((next, last));
        }
    }
    breaks
}

fn days_between(after: NaiveDate, until: NaiveDate) -> impl Iterator<Item = NaiveDate> {
    after.iter_days().skip(1).take_while(move |day| *day < until)
}

fn is_weekday(day: NaiveDate) -> bool {
    !matches!(day.weekday(), Weekday::Sat | Weekday::Sun)
}

impl fmt::Display for Break {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let until = self.until;
        let after = match self.fault {
            Fault::Unbalanced(gap) => {
                return write!(
                    f,
                    "The statement that ends on {until} does not balance: its closing balance \
                     differs by {gap} from its opening balance plus its lines."
                );
            }
            Fault::Jump { after, closing, opening } => {
                let gap = Money { minor: opening.minor.saturating_sub(closing.minor), ..opening };
                write!(
                    f,
                    "The statement that ends on {after} closes at {closing}, but the one from \
                     {until} opens at {opening}: a gap of {gap}."
                )?;
                if days_between(after, until).next().is_some() {
                    f.write_str(" ")?;
                }
                after
            }
            Fault::Uncovered { after } => after,
        };
        match days_between(after, until).next().zip(until.pred_opt()) {
            Some((first, last)) if first == last => write!(f, "No statement covers {first}."),
            Some((first, last)) => write!(f, "No statement covers {first} to {last}."),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use domain::{Currency, ImportId};

    use super::{
        statements::{Figures, StatementId},
        *,
    };

    /// Days of March 2026, which begins on a Sunday.
    fn statement(days: (u32, u32), balances: Option<(i64, i64)>) -> Statement {
        Statement {
            id: StatementId::generate(),
            account_id: AccountId::generate(),
            import_id: ImportId::generate(),
            side: Side::Bank,
            currency: Currency::EUR,
            repeated_count: 0,
            figures: Figures {
                first_date: NaiveDate::from_ymd_opt(2026, 3, days.0),
                last_date: NaiveDate::from_ymd_opt(2026, 3, days.1),
                opening_minor: balances.map(|(opening, _)| opening),
                closing_minor: balances.map(|(_, closing)| closing),
                line_count: 1,
                total_minor: balances.map_or(0, |(opening, closing)| closing - opening),
            },
        }
    }

    fn said(statements: &[Statement]) -> Vec<String> {
        find(statements).iter().map(Break::to_string).collect()
    }

    #[test]
    fn a_missing_day_is_named_with_its_exact_gap() {
        assert_eq!(
            said(&[statement((2, 2), Some((0, 100))), statement((4, 4), Some((350, 400)))]),
            ["The statement that ends on 2026-03-02 closes at 1.00 EUR, but the one from \
              2026-03-04 opens at 3.50 EUR: a gap of 2.50 EUR. No statement covers 2026-03-03."]
        );
    }

    #[test]
    fn without_balances_only_working_days_are_missed() {
        assert!(said(&[statement((2, 6), None), statement((9, 10), None)]).is_empty());
        assert_eq!(
            said(&[statement((2, 3), None), statement((9, 10), None)]),
            ["No statement covers 2026-03-04 to 2026-03-08."]
        );
    }

    #[test]
    fn quiet_days_overlaps_and_parts_of_a_day_in_any_order_are_no_break() {
        let statements = [
            statement((2, 2), Some((0, 100))),
            statement((5, 5), Some((200, 300))),
            statement((5, 5), Some((100, 200))),
            statement((6, 13), Some((300, 900))),
            statement((9, 16), Some((450, 950))),
            statement((17, 17), Some((950, 0))),
        ];
        assert_eq!(said(&statements), [""; 0]);
    }

    #[test]
    fn a_statement_whose_lines_do_not_add_up_is_a_break() {
        let mut short = statement((2, 2), Some((0, 100)));
        short.figures.total_minor = 99;
        assert_eq!(find(&[short])[0].fault, Fault::Unbalanced(Money::new(1, Currency::EUR)));
    }
}
