mod decisions;
mod properties;
mod stories;
mod vast;

use chrono::{Days, NaiveDate};
use counterfoil_matcher::{Confidence, Line, Match, Matcher, Settings};
use domain::{Currency, Money};

fn bank(day: u64, minor: i64, description: &str) -> Line<'_> {
    Line { description, ..ledger(day, minor, "", "") }
}

fn ledger<'a>(day: u64, minor: i64, counterparty: &'a str, reference: &'a str) -> Line<'a> {
    let date = NaiveDate::from_ymd_opt(2026, 3, 1).unwrap() + Days::new(day);
    Line {
        date,
        amount: Money::new(minor, Currency::EUR),
        counterparty,
        reference,
        description: "",
    }
}

fn reconcile(bank: &[Line], ledger: &[Line]) -> Vec<Match> {
    Matcher::new(bank, ledger, &Settings::default()).matches()
}

/// Each match as `bank positions = ledger positions`, with a `?` if it is only likely.
fn summary(matches: &[Match]) -> Vec<String> {
    let line = |found: &Match| {
        let doubt = if found.confidence == Confidence::Certain { "" } else { "?" };
        format!("{:?}={:?}{doubt}", found.group.members.bank, found.group.members.ledger)
    };
    let mut lines: Vec<_> = matches.iter().map(line).collect();
    lines.sort();
    lines
}
