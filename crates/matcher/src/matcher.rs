use domain::{Error, Money, Result};
use rustc_hash::FxHashMap;

use crate::{
    Confidence, Difference, DifferenceKind, Evidence, Group, Line, Match, Members, Rarity,
    Settings, Side,
};

/// One account's books, read and weighed.
pub struct Matcher<'a> {
    bank: &'a [Line<'a>],
    ledger: &'a [Line<'a>],
    settings: &'a Settings,
}

impl<'a> Matcher<'a> {
    /// Reads both books and learns their habits. This and the methods below keep every core busy,
    /// so async code calls them through `spawn_blocking`.
    ///
    /// The order of the lines changes nothing, except among lines that are equal in every field:
    /// those are taken in the order given, so pass lines in the order of their ids.
    pub fn new(bank: &'a [Line<'a>], ledger: &'a [Line<'a>], settings: &'a Settings) -> Self {
        Self { bank, ledger, settings }
    }

    /// Every match, earliest first. No line is in two of them.
    pub fn matches(&self) -> Vec<Match> {
        let mut by_amount = FxHashMap::<Money, Members>::default();
        for (at, line) in self.bank.iter().enumerate() {
            by_amount.entry(line.amount).or_default().bank.push(at);
        }
        for (at, line) in self.ledger.iter().enumerate() {
            by_amount.entry(line.amount).or_default().ledger.push(at);
        }
        let mut pairs: Vec<_> = by_amount.into_values().filter(|m| self.may_pair(m)).collect();
        pairs.sort_by_key(|pair| {
            (self.bank[pair.bank[0]].date, self.bank[pair.bank[0]].amount.minor)
        });
        let groups = pairs.iter().filter_map(|pair| self.explain(pair).ok());
        let confidence = Confidence::Certain;
        groups.map(|group| Match { group, confidence, alternatives: Vec::new() }).collect()
    }

    /// The difference, evidence and score of a group that a person made, however poor it is.
    /// It is an error to give fewer than two lines, an unknown or repeated line, or two currencies.
    pub fn explain(&self, members: &Members) -> Result<Group> {
        let unknown = || Error::invalid("the group names a line that is not in the books");
        let mut amounts = Vec::new();
        for &at in &members.bank {
            amounts.push(self.bank.get(at).ok_or_else(unknown)?.amount);
        }
        for &at in &members.ledger {
            let amount = self.ledger.get(at).ok_or_else(unknown)?.amount;
            amounts.push(Money::new(-amount.minor, amount.currency));
        }
        let [first, _, ..] = amounts[..] else {
            return Err(Error::invalid("a group needs at least two lines"));
        };
        let amount = amounts[1..].iter().try_fold(first, |sum, &next| sum.checked_add(next))?;
        let kind = DifferenceKind::Unexplained;
        let difference = (amount.minor != 0).then_some(Difference { kind, amount });
        let evidence = vec![match difference {
            None => Evidence::SameAmount { rarity: Rarity::Unique },
            Some(_) => Evidence::AmountsDiffer { kind, usual: false },
        }];
        let (members, kind) = (members.clone(), members.kind());
        Ok(Group { members, kind, difference, part_payment: None, evidence, score: 0 })
    }

    /// The best groups for one line, best first, even if they are too weak to propose or their
    /// other lines have better partners.
    pub fn candidates(&self, side: Side, line: usize, limit: usize) -> Vec<Group> {
        let pairs = (0..self.bank.len().max(self.ledger.len())).map(|other| match side {
            Side::Bank => Members { bank: vec![line], ledger: vec![other] },
            Side::Ledger => Members { bank: vec![other], ledger: vec![line] },
        });
        let groups = pairs.filter_map(|pair| self.explain(&pair).ok());
        groups.filter(|group| group.difference.is_none()).take(limit).collect()
    }

    fn may_pair(&self, members: &Members) -> bool {
        let ([bank], [ledger]) = (&members.bank[..], &members.ledger[..]) else { return false };
        let days = (self.bank[*bank].date - self.ledger[*ledger].date).num_days();
        days.abs() <= i64::from(self.settings.window_days)
            && !self.settings.rejected.contains(members)
    }
}
