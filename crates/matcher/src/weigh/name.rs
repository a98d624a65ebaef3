//! Whether a bank line names a ledger line's party, somebody else, or nobody.

use super::Scales;
use crate::{
    NameLink, Side, Verdict,
    books::{Id, NO_WORDS, rarity_bits},
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum NameLevel {
    Agrees,
    /// An alias or other matches join the names.
    Joined,
    /// The bank names another party whose name is much like this one's.
    Nearby,
    Differs,
    /// A person said that the names are different parties.
    Denied,
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Default)]
pub struct NameFit {
    pub level: NameLevel,
    pub link: Option<NameLink>,
    pub bits: f32,
    /// How many ledger lines the name could mean.
    pub lines: u32,
}

impl NameFit {
    pub fn supports(&self) -> bool {
        self.link.is_some() && self.bits >= 1.0
    }

    pub(super) fn unlinked(level: NameLevel, bits: f32) -> Self {
        Self { level, bits, ..Self::default() }
    }
}

impl Scales<'_> {
    pub(super) fn weigh_name(&self, bank: Id, ledger: Id) -> NameFit {
        let (names, agreement) = (&self.books.names, &self.habits.agreement);
        let party = names.wording(ledger);
        if party == NO_WORDS {
            return NameFit::default();
        }
        let rarity = |lines| rarity_bits(lines, self.books.ids(Side::Ledger).len());
        let own_lines = names.lines_of_party(party);
        let joined = |link, doubt: f32| {
            let bits = (rarity(own_lines) - doubt).max(1.0);
            NameFit { level: NameLevel::Joined, link: Some(link), bits, lines: own_lines }
        };
        let rulings = names.rulings(bank);
        if rulings.contains(&(party, Verdict::Rejected)) {
            return NameFit::unlinked(NameLevel::Denied, -18.0);
        }
        if rulings.contains(&(party, Verdict::Confirmed)) {
            return joined(NameLink::Alias, (rulings.len() as f32).log2());
        }

        let named = names.named(bank);
        let listed = named.likeness_of(party);
        let likeness = listed.unwrap_or_else(|| names.name(ledger).found_in(names.name(bank)));
        let learnt = self.habits.associations.party(bank);
        if named.is_rivalled_by(likeness) {
            let lines = named.lines + if listed.is_some() { 0 } else { own_lines };
            let missing =
                (1.0 - likeness.coverage) + (named.best.coverage - likeness.coverage).max(0.0);
            let bits = (likeness.bits + 1.0).min(rarity(lines)) - 3.0 * missing;
            if likeness.coverage >= 0.6 || (bits >= 2.5 && likeness.coverage >= 0.3) {
                let link =
                    if likeness.coverage > 0.99 { NameLink::Same } else { NameLink::Similar };
                return NameFit { level: NameLevel::Agrees, link: Some(link), bits, lines };
            }
        }
        match learnt {
            Some((found, is_repeated)) if found == party => {
                joined(NameLink::Learnt, if is_repeated { 0.5 } else { 2.0 })
            }
            _ if named.is_clear() && likeness.bits >= 0.6 * named.best.bits => {
                NameFit::unlinked(NameLevel::Nearby, agreement.nearby_name)
            }
            _ if named.is_clear() => NameFit::unlinked(NameLevel::Differs, agreement.other_name),
            Some((_, true)) => NameFit::unlinked(NameLevel::Differs, agreement.other_name / 2.0),
            _ => NameFit::unlinked(NameLevel::Unknown, 0.4 * likeness.bits),
        }
    }

    /// The parties that a line may belong to.
    pub fn parties_of(&self, id: Id) -> impl Iterator<Item = u32> {
        let names = &self.books.names;
        let mut parties = smallvec::SmallVec::<[u32; 4]>::new();
        if self.books.side(id) == Side::Ledger {
            parties.push(names.wording(id));
        } else {
            let named =
                names.named(id).parties.iter().filter(|(_, likeness)| likeness.coverage >= 0.3);
            parties.extend(named.map(|found| found.0));
            parties.extend(self.habits.associations.party(id).map(|found| found.0));
            let confirmed =
                names.rulings(id).iter().filter(|ruling| ruling.1 == Verdict::Confirmed);
            parties.extend(confirmed.map(|ruling| ruling.0).take(8));
            parties.sort_unstable();
            parties.dedup();
        }
        parties.into_iter().filter(|&party| party != NO_WORDS)
    }
}
