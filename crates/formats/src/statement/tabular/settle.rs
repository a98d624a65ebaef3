//! Chooses among a table's readings: by the options, then by its running balance, or else asks.

use domain::{Currency, Result};
use rust_decimal::Decimal;

use super::{
    amounts::{Rule, Source},
    dated_rows,
    fields::*,
    rows,
    running::Chain,
    source, words,
};
use crate::{
    DateFormat, DecimalMark, Fee, Options, Side, Sign, refusal,
    table::{Row, Shape, Tally},
    value::fold,
};

pub struct Settling<'a> {
    pub shape: &'a mut Shape,
    pub side: Side,
    pub options: &'a Options,
    pub currency: Option<Currency>,
    pub tally: &'a mut Tally,
}

impl Settling<'_> {
    pub fn rule(&mut self) -> Result<Rule> {
        let (source, contrary) = source::find(self.shape, self.side)?;
        let plain = Rule {
            side: self.side,
            source,
            flipped: contrary,
            separate_fee: None,
            owed: false,
            dates_carry_down: false,
        };
        self.settle_decimals(plain);
        self.shape.settled(&source.fields())?;
        let mut rule = self.best(self.variants(plain));
        let fee_is_proven = self.chain(rule).hits() > self.chain(self.other_fee(rule)).hits();
        if self.has_fees(rule) && self.options.fee.is_none() && !fee_is_proven {
            let column = self.shape.field_column_name(FEE);
            let doubt = format!(
                "Nothing says whether the amounts already include the fees in column {column}"
            );
            return Err(refusal::ambiguous(doubt, "fee", Fee::ALL));
        }
        rule.flipped = match self.options.sign {
            Some(sign) => sign == Sign::OutPositive,
            None => contrary || self.is_flipped(rule)?,
        };
        let rule = self.best([false, true].map(|owed| Rule { owed, ..rule }));
        if rule.flipped && self.options.sign.is_none() {
            let warning = "The file writes card spending as positive. It was read as money out.";
            self.tally.warn(warning.to_owned());
        }
        self.settle_dates(rule);
        self.shape.settled(&[DATE, BALANCE])?;
        rule.separate_fee.map_or(Ok(()), |_| self.shape.settled(&[FEE]))?;
        if self.side == Side::Ledger && self.holds_other_accounts(rule) {
            let warning = "This ledger seems to hold more than one account, and all were read as \
                           one. If so, export the bank account's entries alone.";
            self.tally.warn(warning.to_owned());
        }
        Ok(Rule { dates_carry_down: self.undated_rows_move_the_balance(rule), ..rule })
    }

    /// A row with no date may be a later line of the day above, or a part of the line above. Only a
    /// running balance that needs such rows shows which.
    fn undated_rows_move_the_balance(&self, rule: Rule) -> bool {
        let mut chain = Chain::default();
        for row in self.shape.sample_rows().filter(|row| !super::is_unbooked(*row, self.side)) {
            let is_line = !row.cell(DATE).is_empty() || rows::may_share_a_date(row);
            if is_line && row.date(DATE).is_ok() {
                let amount = rule.amount(row).ok().flatten().unwrap_or_default();
                chain.add(row.record.number, amount, rule.balance(row));
            }
        }
        let dated_alone = self.chain(rule);
        chain.is_unbroken() && chain.hits() > dated_alone.hits()
    }

    /// A general ledger has a total for each account, and a journal both sides of each entry.
    fn holds_other_accounts(&self, rule: Rule) -> bool {
        let is_total = |row: &Row| row.record.filled().next().is_some_and(words::is_section_total);
        let rows: Vec<Row> = self.lines().collect();
        let nets_out = |day: &[Row]| {
            let amounts = day.iter().filter_map(|&row| rule.amount(row).ok()?);
            amounts.sum::<Decimal>().is_zero()
                && day.iter().any(|row| row.cell(LEDGER_ACCOUNT) != day[0].cell(LEDGER_ACCOUNT))
        };
        let days = || rows.chunk_by(|one, other| one.cell(DATE) == other.cell(DATE));
        self.shape.sample_rows().filter(is_total).count() > 1
            || days().filter(|day| nets_out(day)).count() * 2 > days().count()
    }

    /// The readings that a running balance can tell apart, the usual one first.
    fn variants(&self, plain: Rule) -> Vec<Rule> {
        let mut rules = vec![plain];
        if let Source::Split { money_in, money_out, negative } = plain.source {
            // A minus in a column that has few amounts may be its habit, or a reversal.
            for (way, field) in [money_in, money_out].into_iter().enumerate() {
                let mut negative = negative;
                negative[way] ^= self.shape.signs(field).negative > 0;
                rules.push(Rule {
                    source: Source::Split { money_in, money_out, negative },
                    ..plain
                });
            }
        }
        if self.has_fees(plain) {
            let separate: Vec<Rule> = rules.iter().map(|&rule| self.other_fee(rule)).collect();
            match self.options.fee {
                Some(Fee::Included) => {}
                Some(Fee::Separate) => rules = separate,
                None => rules.extend(separate),
            }
        }
        let owed: Vec<Rule> = rules.iter().map(|&rule| Rule { owed: true, ..rule }).collect();
        [rules, owed].concat()
    }

    fn has_fees(&self, rule: Rule) -> bool {
        let fees = self.shape.signs(FEE);
        let is_net = rule.source.fields().contains(&NET);
        !is_net && fees.negative + fees.bare + fees.with_plus > 0
    }

    fn other_fee(&self, rule: Rule) -> Rule {
        let fees = self.shape.signs(FEE);
        Rule { separate_fee: rule.separate_fee.xor(Some(fees.negative > fees.bare)), ..rule }
    }

    /// The first rule, unless the running balance holds with another, and better.
    fn best(&self, rules: impl IntoIterator<Item = Rule, IntoIter: DoubleEndedIterator>) -> Rule {
        let support = |rule: &Rule| Some(self.chain(*rule)).filter(Chain::holds).map(|c| c.hits());
        rules.into_iter().rev().max_by_key(support).expect("there is always the plain rule")
    }

    /// The first rows of the first account and currency.
    fn lines(&self) -> impl Iterator<Item = Row<'_>> {
        let is_booked = |row: &Row| !super::is_unbooked(*row, self.side);
        let first = dated_rows(self.shape).find(is_booked);
        dated_rows(self.shape).filter(is_booked).filter(move |row| {
            first.is_some_and(|first| {
                [ACCOUNT, CURRENCY].iter().all(|&f| row.cell(f) == first.cell(f))
            })
        })
    }

    fn chain(&self, rule: Rule) -> Chain {
        let mut chain = Chain::default();
        if self.shape.mapping.has(BALANCE) {
            for row in self.lines() {
                let amount = rule.amount(row).ok().flatten().unwrap_or_default();
                chain.add(row.record.number, amount, rule.balance(row));
            }
        }
        chain
    }

    fn is_flipped(&mut self, rule: Rule) -> Result<bool> {
        let ask = |doubt: &str| Err(refusal::ambiguous(doubt, "sign", Sign::ALL));
        let is_card = self.side == Side::Bank && self.is_card();
        let Source::Signed { field, bare: None } = rule.source else {
            let is_explicit = matches!(rule.source, Source::Split { money_in: MONEY_IN, .. });
            if rule.owed && !is_card && !is_explicit {
                return ask(
                    "The running balance moves against the debits and credits, so either it \
                            counts what is owed (in-positive) or debit and credit are seen from the \
                            other side, as between a ledger and a statement (out-positive)",
                );
            }
            return Ok(false);
        };
        let column = self.shape.field_column_name(field);
        let signs = self.shape.signs(field);
        let is_unsigned = signs.negative + signs.debits + signs.credits == 0 && signs.bare > 0;
        let mut repayments =
            self.lines().filter(|row| row.record.cells().any(words::is_card_repayment));
        let repayment =
            repayments.find_map(|row| rule.amount(row).ok()?).filter(|_| self.side == Side::Bank);
        drop(repayments);
        let is_proven = !rule.owed && self.chain(rule).holds();
        match repayment {
            Some(amount) if amount < Decimal::ZERO && signs.bare >= signs.negative => {
                return Ok(true);
            }
            Some(amount) if amount > Decimal::ZERO && !is_unsigned => return Ok(false),
            _ => {}
        }
        if rule.owed {
            return ask(&format!(
                "The running balance falls when column {column} is positive, so a positive amount \
                 may be money out"
            ));
        }
        if is_unsigned && !is_proven && signs.with_plus > 0 {
            return ask(&format!(
                "Some amounts in column {column} have a plus and none has a minus, so those with no \
                 sign may be money out"
            ));
        }
        if is_unsigned && !is_proven && !self.chain(rule).is_unbroken() {
            let doubt = format!(
                "The amounts in column {column} have no minus signs, but not all of them can be \
                 money in, and no column is known to give their direction"
            );
            return Err(refusal::ambiguous(
                doubt,
                "column.direction",
                &["its header", "its number"],
            ));
        }
        if is_card && signs.bare > signs.negative && !is_proven {
            return ask(&format!(
                "This looks like a card statement, so the positive amounts in column {column} may \
                 be spending (out-positive) or money in (in-positive)"
            ));
        }
        if is_unsigned && !is_proven && !self.shape.has_header() {
            return ask(&format!(
                "Neither a header nor a minus sign says whether the amounts in column {column} are \
                 money in or money out"
            ));
        }
        if is_unsigned && !is_proven && signs.bare > 2 {
            self.tally.warn(format!(
                "No amount in column {column} is negative, so all were read as money in. If they \
                 are spending, set the option sign to out-positive."
            ));
        }
        Ok(false)
    }

    /// A bank account's export may name cards too, but not on every row.
    fn is_card(&self) -> bool {
        let names_card = |text: &str| {
            let words =
                ["card", "cardholder", "cardmember", "merchant", "kreditkarte", "kartennummer"];
            fold(text).split(' ').any(|word| words.contains(&word))
        };
        let is_filled = |column| {
            self.lines().filter(|row| !row.record.cell(column).is_empty()).count() * 10
                >= self.lines().count() * 9
        };
        let title = self.shape.titles.iter().filter_map(|title| title.filled().next());
        self.shape
            .header
            .cells()
            .enumerate()
            .any(|(column, name)| names_card(name) && is_filled(column))
            || title.into_iter().any(names_card)
    }

    fn settle_decimals(&mut self, plain: Rule) {
        if !self.shape.decimals.is_open() {
            return;
        }
        let has_no_decimals = self.currency.is_some_and(|currency| currency.decimals() == 0);
        let support = [DecimalMark::Point, DecimalMark::Comma].map(|mark| {
            self.shape.decimals.suppose(Some(mark));
            let chain = self.chain(self.best(self.variants(plain)));
            let is_whole =
                |row| plain.amount(row).ok().flatten().is_none_or(|a| a.fract().is_zero());
            (
                (
                    chain.holds().then(|| chain.hits()),
                    has_no_decimals && self.lines().all(is_whole),
                ),
                mark,
            )
        });
        self.shape.decimals.suppose(None);
        let [(one, _), (other, _)] = support;
        self.shape
            .decimals
            .follow(support.iter().max().filter(|_| one != other).map(|(_, mark)| *mark));
    }

    /// Balances that follow from row to row show that the rows are in order of time.
    fn settle_dates(&mut self, rule: Rule) {
        let chain = self.chain(rule);
        let Some(is_newest_first) = chain.is_newest_first() else { return };
        if !self.shape.dates.is_open() || !chain.is_unbroken() {
            return;
        }
        let mut in_order = vec![DateFormat::DayFirst, DateFormat::MonthFirst];
        in_order.retain(|&order| {
            self.shape.dates.suppose(Some(order));
            let dates = self.lines().filter_map(|row| row.date(DATE).ok()?);
            dates.is_sorted_by(|a, b| if is_newest_first { a >= b } else { a <= b })
        });
        self.shape.dates.suppose(None);
        self.shape.dates.follow(in_order);
    }
}
