//! Tells which of a file's lines an account already holds.
//!
//! Each held line answers for one line of the file. So two identical rows both count, and a file
//! that overlaps them adds only what goes beyond the two.

use std::collections::{BTreeSet, HashMap, HashSet};

use chrono::{Datelike, NaiveDate};
use domain::{AccountId, Currency, ImportId, Result};
use futures::TryStreamExt;
use matcher::Side;
use platform::secrets::sha256;
use sqlx::PgConnection;

/// A bank's own reference of this length names one transaction, whatever text comes with it.
const TELLING_ID_BYTES: usize = 8;

/// The same for the same line in any file. `currency` is its statement's.
pub(super) fn fingerprint(line: &formats::Line, currency: Option<Currency>) -> i64 {
    let mut said = Vec::with_capacity(256);
    said.extend(line.date.num_days_from_ce().to_le_bytes());
    said.extend(line.amount.normalize().serialize());
    let foreign = line.currency.filter(|own| Some(*own) != currency).map_or("", Currency::as_str);
    let telling = line.id.len() >= TELLING_ID_BYTES && line.id.contains(|c| matches!(c, '1'..='9'));
    let [counterparty, reference, description] = line.named_texts();
    let texts = [foreign, &line.id, counterparty, reference, description];
    for text in &texts[..if telling { 2 } else { texts.len() }] {
        said.extend((text.len() as u64).to_le_bytes());
        said.extend(text.as_bytes());
    }
    i64::from_le_bytes(*sha256(said).first_chunk().expect("32 bytes"))
}

/// One side of one account, on the days that the file has touched so far.
#[derive(Default)]
pub(super) struct Repeats {
    /// Whether each day already had lines.
    days: HashMap<NaiveDate, bool>,
    held: HashMap<i64, Held>,
    imports: Vec<ImportId>,
    /// Where copies of one line came from several imports, those beside [`Held::import`].
    more_imports: HashMap<i64, Vec<ImportId>>,
    /// The day and amount of each new line on a day that already had lines.
    added: Vec<(NaiveDate, i64)>,
}

struct Held {
    unclaimed: u32,
    /// A position in [`Repeats::imports`].
    import: u32,
    date: NaiveDate,
    minor: i64,
}

impl Repeats {
    /// Reads the held lines of these days. Call it before the file adds any line to them.
    pub async fn learn(
        &mut self,
        db: &mut PgConnection,
        (account, side): (AccountId, Side),
        days: HashSet<NaiveDate>,
    ) -> Result<()> {
        let days: Vec<_> = days.into_iter().filter(|day| !self.days.contains_key(day)).collect();
        if days.is_empty() {
            return Ok(());
        }
        self.days.extend(days.iter().map(|day| (*day, false)));
        // One look-up a day: for an account that it takes to be empty, the planner would apply
        // `date = any` only after reading every line of the account.
        let select = "select held.* from unnest($3::date[]) day,
                             lateral (select fingerprint, import_id, date, amount_minor from lines
                                       where account_id = $1 and side = $2 and date = day offset 0) held";
        // Planned afresh, since a plan made for an empty table would scan the file's own lines.
        let select = sqlx::query_as(select).persistent(false);
        let mut rows = select.bind(account).bind(side).bind(days).fetch(db);
        while let Some((fingerprint, import, date, minor)) = rows.try_next().await? {
            self.hold(fingerprint, import, date, minor);
        }
        Ok(())
    }

    fn hold(&mut self, fingerprint: i64, import: ImportId, date: NaiveDate, minor: i64) {
        if self.imports.last() != Some(&import) {
            self.imports.push(import);
        }
        let first = Held { unclaimed: 0, import: self.imports.len() as u32 - 1, date, minor };
        let held = self.held.entry(fingerprint).or_insert(first);
        held.unclaimed += 1;
        if self.imports[held.import as usize] != import {
            self.more_imports.entry(fingerprint).or_default().push(import);
        }
        self.days.insert(date, true);
    }

    /// True if the account already holds this line, whose import then joins `overlaps`.
    pub fn claim(
        &mut self,
        fingerprint: i64,
        (date, minor): (NaiveDate, i64),
        overlaps: &mut BTreeSet<ImportId>,
    ) -> bool {
        let Some(held) = self.held.get_mut(&fingerprint).filter(|held| held.unclaimed > 0) else {
            if self.days.get(&date) == Some(&true) {
                self.added.push((date, minor));
            }
            return false;
        };
        held.unclaimed -= 1;
        overlaps.insert(self.imports[held.import as usize]);
        overlaps.extend(self.more_imports.remove(&fingerprint).unwrap_or_default());
        true
    }

    /// How many new lines have the day and amount of a held line that the file did not repeat.
    pub fn lookalikes(&self) -> usize {
        if self.added.is_empty() {
            return 0;
        }
        let unclaimed = self.held.values().filter(|held| held.unclaimed > 0);
        let unclaimed: HashSet<_> = unclaimed.map(|held| (held.date, held.minor)).collect();
        self.added.iter().filter(|added| unclaimed.contains(added)).count()
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    fn line(amount: &str, id: &str, description: &str) -> i64 {
        let (amount, id, description) = (amount.parse().unwrap(), id.into(), description.into());
        fingerprint(&formats::Line { amount, id, description, ..Default::default() }, None)
    }

    #[test]
    fn a_line_is_known_by_a_banks_reference_or_else_by_all_that_it_says() {
        assert_eq!(line("4.50", "", "Coffee"), line("4.5", "", "Coffee"));
        assert_eq!(line("4.50", "2026030100017", "Coffee"), line("4.50", "2026030100017", "Café"));
        for weak in ["", "17", "NOTPROVIDED", "0000000000"] {
            assert_ne!(line("4.50", weak, "Coffee"), line("4.50", weak, "Tea"));
        }
    }

    #[test]
    fn text_from_a_guessed_column_does_not_make_a_line_new() {
        let (description, guessed) = ("Coffee".into(), [false, false, true]);
        let read = formats::Line { description, guessed, ..Default::default() };
        assert_eq!(fingerprint(&read, None), line("0", "", ""));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn an_account_holds_each_line_as_often_as_the_file_with_most_copies(
            files in vec(vec(0..6_i64, 0..12), 1..5),
        ) {
            let (day, mut account) = (NaiveDate::default(), Vec::new());
            for file in &files {
                let (mut repeats, import) = (Repeats::default(), ImportId::generate());
                account.iter().for_each(|&(line, import)| repeats.hold(line, import, day, line));
                let mut is_new = |line: &&i64| !repeats.claim(**line, (day, 0), &mut BTreeSet::new());
                account.extend(file.iter().filter(&mut is_new).map(|line| (*line, import)));
            }
            for line in 0..6 {
                let copies = files.iter().map(|file| file.iter().filter(|l| **l == line).count());
                let held = account.iter().filter(|(held, _)| *held == line).count();
                prop_assert_eq!(Some(held), copies.max());
            }
        }
    }
}
