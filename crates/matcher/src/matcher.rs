use domain::{Error, Result};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::{
    DifferenceKind, Group, Line, Match, Members, Settings, Side,
    books::{Books, Id, Ids},
    choose::Choice,
    habits::Habits,
    report::{describe, describe_match},
    rounds,
    weigh::{Proposal, Scales},
};

/// One account's books, read and weighed.
pub struct Matcher<'a> {
    books: Books<'a>,
    settings: &'a Settings,
    positions: Positions,
    rejected: FxHashSet<Ids>,
    habits: Habits,
    choices: Vec<Choice>,
}

impl<'a> Matcher<'a> {
    /// Reads both books and learns their habits. This and the methods below keep every core busy,
    /// so async code calls them through `spawn_blocking`.
    ///
    /// The order of the lines changes nothing, except among lines that are equal in every field:
    /// those are taken in the order given, so pass lines in the order of their ids.
    pub fn new(bank: &'a [Line<'a>], ledger: &'a [Line<'a>], settings: &'a Settings) -> Self {
        let books = Books::read(bank, ledger, &settings.aliases);
        let positions = Positions(Side::BOTH.map(|side| books.ids_by_position(side)));
        let rejected = settings.rejected.iter().filter_map(|group| positions.ids(group)).collect();
        let (choices, habits) = rounds::reconcile(&books, settings, &rejected);
        Self { books, settings, positions, rejected, habits, choices }
    }

    /// Every match, earliest first. No line is in two of them.
    pub fn matches(&self) -> Vec<Match> {
        let firsts = self.choices.par_iter().map(|choice| choice.group.ids[0]).enumerate();
        let mut order: Vec<_> = firsts.map(|(at, id)| (self.books.day(id), id, at)).collect();
        order.par_sort_unstable();
        let scales = self.scales();
        order.par_iter().map(|&(.., at)| describe_match(&scales, &self.choices[at])).collect()
    }

    /// The difference, evidence and score of a group that a person made, however poor it is.
    /// It is an error to give fewer than two lines, an unknown or repeated line, or two currencies.
    pub fn explain(&self, members: &Members) -> Result<Group> {
        let unknown = || Error::invalid("the group names a line that is not in the books");
        let ids = self.positions.ids(members).ok_or_else(unknown)?;
        if ids.len() < 2 {
            return Err(Error::invalid("a group needs at least two lines"));
        }
        if ids.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(Error::invalid("the group names a line twice"));
        }
        let currency = |id: Id| self.books.line(id).amount.currency;
        if let Some(&other) = ids.iter().find(|&&id| currency(id) != currency(ids[0])) {
            let (ours, theirs) = (currency(ids[0]), currency(other));
            return Err(Error::invalid(format!("one group cannot hold both {ours} and {theirs}")));
        }
        if !self.has_a_total(&ids) {
            return Err(Error::invalid("the group's total is too large"));
        }
        let scales = self.scales();
        Ok(describe(&scales, &Proposal { weighing: scales.weigh(&ids), ids }))
    }

    /// The best groups for one line, best first, even if they are too weak to propose or their
    /// other lines have better partners.
    pub fn candidates(&self, side: Side, line: usize, limit: usize) -> Vec<Group> {
        let Some(&id) = self.positions.0[side as usize].get(line) else { return Vec::new() };
        let scales = self.scales();
        let pair = |other: Id| {
            let ids = Ids::from_slice(&[id.min(other), id.max(other)]);
            let weighing = (id != other && scales.allows(&ids)).then(|| scales.weigh(&ids))?;
            let is_worth_a_look = match weighing.amount.difference {
                None => true,
                Some(_) if self.books.side(other) == side => false,
                Some(DifferenceKind::PartPayment | DifferenceKind::Unexplained) => {
                    weighing.is_supported()
                }
                Some(_) => true,
            };
            is_worth_a_look.then_some(Proposal { ids, weighing })
        };
        let mut found: Vec<_> =
            (0..self.books.len() as Id).into_par_iter().filter_map(pair).collect();
        let considered = self
            .choices
            .iter()
            .flat_map(|choice| choice.rivals.iter().map(|(_, rival)| rival).chain([&choice.group]));
        found.extend(
            considered.filter(|group| group.ids.len() > 2 && group.ids.contains(&id)).cloned(),
        );
        found.sort_by(|a, b| {
            b.weighing.score.total_cmp(&a.weighing.score).then_with(|| a.ids.cmp(&b.ids))
        });
        found.dedup_by(|a, b| a.ids == b.ids);
        found.retain(|group| self.has_a_total(&group.ids));
        found.iter().take(limit).map(|group| describe(&scales, group)).collect()
    }

    fn has_a_total(&self, ids: &[Id]) -> bool {
        let (bank, ledger) = self.books.split(ids);
        i64::try_from(self.books.total(bank) - self.books.total(ledger)).is_ok()
    }

    fn scales(&self) -> Scales<'_> {
        Scales {
            books: &self.books,
            habits: &self.habits,
            settings: self.settings,
            rejected: &self.rejected,
        }
    }
}

/// For each side, the id of each of the caller's positions.
struct Positions([Vec<Id>; 2]);

impl Positions {
    fn ids(&self, members: &Members) -> Option<Ids> {
        let [bank, ledger] = &self.0;
        let bank = members.bank.iter().map(|&at| bank.get(at).copied());
        let ledger = members.ledger.iter().map(|&at| ledger.get(at).copied());
        let mut ids: Ids = bank.chain(ledger).collect::<Option<_>>()?;
        ids.sort_unstable();
        Some(ids)
    }
}
