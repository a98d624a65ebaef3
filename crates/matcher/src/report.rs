//! Turns weighed groups into what callers see.

use domain::Money;

use crate::{
    Confidence, Difference, DifferenceKind, Evidence, Group, Kind, Match, Members, PartPayment,
    Rarity,
    books::Id,
    choose::Choice,
    weigh::{NameLevel, Proposal, ReferenceLevel, Scales},
};

pub fn describe_match(scales: &Scales, choice: &Choice) -> Match {
    let mut group = describe(scales, &choice.group);
    if choice.is_certain() {
        return Match { group, confidence: Confidence::Certain, alternatives: Vec::new() };
    }
    if let count @ 1.. = choice.close_rivals() as u32 {
        group.evidence.push(Evidence::Rivals { count });
    }
    let alternatives = choice.rivals.iter().map(|(_, rival)| describe(scales, rival)).collect();
    Match { group, confidence: Confidence::Likely, alternatives }
}

pub fn describe(scales: &Scales, proposal: &Proposal) -> Group {
    let (books, Proposal { ids, weighing }) = (scales.books, proposal);
    let positions = |ids: &[Id]| {
        let mut positions: Vec<_> = ids.iter().map(|&id| books.row(id).position as usize).collect();
        positions.sort_unstable();
        positions
    };
    let (bank, ledger) = books.split(ids);
    let members = Members { bank: positions(bank), ledger: positions(ledger) };
    let difference = weighing.amount.difference.map(|kind| {
        let minor = (books.total(bank) - books.total(ledger)) as i64;
        Difference { kind, amount: Money::new(minor, books.line(ids[0]).amount.currency) }
    });
    let unpaid = difference.filter(|difference| difference.kind == DifferenceKind::PartPayment);
    let part_payment = unpaid.and_then(|Difference { amount, .. }| {
        let id = scales.partly_used(ids)?;
        let (side, row) = (books.side(id), books.row(id));
        let allocated = Money { minor: row.minor - amount.minor * side.pick(1, -1), ..amount };
        Some(PartPayment { side, line: row.position as usize, allocated })
    });
    let kind = members.kind();
    let (evidence, score) = (evidence(scales, proposal, kind), weighing.score.round() as i32);
    Group { members, kind, difference, part_payment, evidence, score }
}

fn evidence(scales: &Scales, Proposal { ids, weighing }: &Proposal, kind: Kind) -> Vec<Evidence> {
    let (name, reference) = (weighing.name, weighing.reference);
    let amount = match (weighing.amount.difference, kind) {
        (Some(kind), _) => Evidence::AmountsDiffer { kind, usual: weighing.amount.is_usual },
        (None, Kind::Offset) => Evidence::CancelOut,
        (None, Kind::OneToOne) => {
            Evidence::SameAmount { rarity: rarity(scales.books.amounts.repeats(ids[0])) }
        }
        (None, _) => Evidence::TotalsAgree { lines: ids.len() as u32 },
    };
    let date = match kind {
        Kind::Offset => Evidence::DaysApart { days: weighing.lag_days.unsigned_abs() },
        _ => Evidence::DateLag { days: weighing.lag_days, usual: weighing.lag_bits >= 2.0 },
    };
    let reference = match (reference.level, reference.link) {
        (ReferenceLevel::Differs, _) => Some(Evidence::ReferencesDiffer),
        (_, Some(link)) if reference.bits >= 2.0 => {
            Some(Evidence::Reference { link, rarity: rarity(reference.holders) })
        }
        _ => None,
    };
    let name = match name.level {
        NameLevel::Nearby | NameLevel::Differs | NameLevel::Denied => Some(Evidence::NamesDiffer),
        _ => name.link.map(|link| Evidence::Name { link, rarity: rarity(name.lines) }),
    };
    let batch = weighing.is_batch.then_some(Evidence::OneBatch);
    [Some(amount), reference, name, batch, Some(date)].into_iter().flatten().collect()
}

fn rarity(lines: u32) -> Rarity {
    match lines {
        ..=1 => Rarity::Unique,
        2..=25 => Rarity::Rare,
        _ => Rarity::Common,
    }
}
