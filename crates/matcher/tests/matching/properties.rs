use std::collections::HashSet;

use counterfoil_matcher::{DifferenceKind, Group, Side};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use super::*;

/// Few values of each field, so that ties, sums, offsets and differences all occur.
fn book() -> impl Strategy<Value = Vec<Line<'static>>> {
    let minor = prop_oneof![
        30 => select(&[10_123, 20_456, 30_579, 30_577, 29_079, 40_702, -10_123, -30_579, 0][..]),
        1 => select(&[i64::MAX, i64::MIN, i64::MAX - 1][..]),
    ];
    let name = select(&["", "Fabrikam GmbH", "FABRIKMA", "Northwind Trading", "山田商事"][..]);
    let reference = select(&["", "", "INV-40117", "40171", "2026/88231", "K7X2Q"][..]);
    let currency = select(&[Currency::EUR, Currency::EUR, Currency::EUR, Currency::USD][..]);
    let line = (0..6_u64, minor, name, reference, currency).prop_map(
        |(day, minor, name, reference, currency)| Line {
            amount: Money::new(minor, currency),
            ..ledger(day, minor, name, reference)
        },
    );
    prop::collection::vec(line, 0..14)
}

fn lines_of<'a>(group: &Group, bank: &[Line<'a>], ledger: &[Line<'a>]) -> [Vec<Line<'a>>; 2] {
    [(&group.members.bank, bank), (&group.members.ledger, ledger)]
        .map(|(positions, book)| positions.iter().map(|&at| book[at]).collect())
}

/// Every match and alternative, with lines in place of positions.
fn contents(bank: &[Line], ledger: &[Line]) -> Vec<String> {
    let content = |group: &Group| {
        let mut sides = lines_of(group, bank, ledger);
        sides.iter_mut().for_each(|lines| lines.sort_by_cached_key(|line| format!("{line:?}")));
        format!("{sides:?} {:?} {:?}", group.difference, group.evidence)
    };
    let whole = |found: &Match| {
        let alternatives: Vec<_> = found.alternatives.iter().map(content).collect();
        format!("{} {} {alternatives:?}", content(&found.group), found.confidence)
    };
    reconcile(bank, ledger).iter().map(whole).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_line_is_over_allocated_and_groups_balance_in_one_currency(bank in book(), ledger in book()) {
        let mut used = HashSet::new();
        for Match { group, .. } in reconcile(&bank, &ledger) {
            prop_assert!(group.members.bank.iter().all(|&at| used.insert((Side::Bank, at))));
            prop_assert!(group.members.ledger.iter().all(|&at| used.insert((Side::Ledger, at))));

            let sides = lines_of(&group, &bank, &ledger);
            let currencies: HashSet<_> = sides.iter().flatten().map(|line| line.amount.currency).collect();
            prop_assert_eq!(currencies.len(), 1);
            let [paid, booked] = sides.map(|lines| lines.iter().map(|l| i128::from(l.amount.minor)).sum::<i128>());
            let difference = group.difference.map_or(0, |difference| difference.amount.minor);
            prop_assert_eq!(paid - booked, i128::from(difference));

            let kind = group.difference.map(|difference| difference.kind);
            prop_assert_ne!(kind, Some(DifferenceKind::Unexplained));
            prop_assert_eq!(group.part_payment.is_some(), kind == Some(DifferenceKind::PartPayment));
            if let Some(part) = group.part_payment {
                let (book, sign) = if part.side == Side::Bank { (&bank, 1) } else { (&ledger, -1) };
                let (whole, used) = (book[part.line].amount.minor, part.allocated.minor);
                prop_assert!(used.signum() == whole.signum() && used.unsigned_abs() < whole.unsigned_abs());
                prop_assert_eq!(paid - booked, i128::from(whole - used) * sign);
            }
        }
    }

    #[test]
    fn shuffled_input_gives_the_same_groups(bank in book(), ledger in book(), seed: u64) {
        let (mut other_bank, mut other_ledger) = (bank.clone(), ledger.clone());
        let mut random = fastrand::Rng::with_seed(seed);
        random.shuffle(&mut other_bank);
        random.shuffle(&mut other_ledger);
        prop_assert_eq!(contents(&bank, &ledger), contents(&other_bank, &other_ledger));
    }
}
