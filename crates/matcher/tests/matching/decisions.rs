use counterfoil_matcher::{Alias, DifferenceKind, Evidence, Members, Side, Verdict};

use super::*;

fn pair(bank: usize, ledger: usize) -> Members {
    Members { bank: vec![bank], ledger: vec![ledger] }
}

#[test]
fn a_verdict_teaches_an_alias_that_decides_the_next_pass() {
    let earlier = ([bank(0, 100, "DD BLUE YONDER 12")], [ledger(0, 100, "Fabrikam", "")]);
    let paid = [bank(1, 81_234, "DD BLUE YONDER 57")];
    let booked = [ledger(0, 81_234, "Fabrikam", ""), ledger(0, 81_234, "Litware", "")];
    let taught = |verdict| {
        let aliases = vec![Alias::taught_by(&earlier.0, &earlier.1, verdict).unwrap()];
        summary(
            &Matcher::new(&paid, &booked, &Settings { aliases, ..Settings::default() }).matches(),
        )
    };
    assert_eq!(taught(Verdict::Confirmed), ["[0]=[0]"]);
    assert_eq!(taught(Verdict::Rejected), ["[0]=[1]?"]);
}

#[test]
fn rejecting_one_of_a_partys_payments_teaches_nothing_about_its_name() {
    let booked = [ledger(0, 100, "Fabrikam Holdings Limited", "")];
    assert_eq!(Alias::taught_by(&[bank(0, 100, "DD FABRIKAM")], &booked, Verdict::Rejected), None);
}

#[test]
fn a_rejected_pair_is_neither_proposed_nor_a_rival() {
    let paid = [bank(1, 81_234, "FABRIKAM")];
    let booked = [ledger(0, 81_234, "Fabrikam", "7001"), ledger(0, 81_234, "Fabrikam", "7950")];
    let settings = Settings { rejected: vec![pair(0, 0)], ..Settings::default() };
    assert_eq!(summary(&Matcher::new(&paid, &booked, &settings).matches()), ["[0]=[1]"]);
}

#[test]
fn a_person_sees_candidates_and_the_evidence_for_their_own_group() {
    let paid = [bank(1, 81_234, "FABRIKAM")];
    let booked = [ledger(0, -5_000, "Litware", ""), ledger(0, 99_000, "Fabrikam", "")];
    let settings = Settings::default();
    let matcher = Matcher::new(&paid, &booked, &settings);
    assert_eq!(matcher.matches(), []);
    let candidates = matcher.candidates(Side::Bank, 0, 5);
    assert_eq!(candidates.iter().map(|group| &group.members).collect::<Vec<_>>(), [&pair(0, 1)]);

    let poor = matcher.explain(&pair(0, 0)).unwrap();
    assert_eq!(poor.difference.unwrap().kind, DifferenceKind::Unexplained);
    assert!(poor.score < 0 && poor.evidence.contains(&Evidence::NamesDiffer));
    assert!(matcher.explain(&pair(0, 2)).is_err());
    assert!(matcher.explain(&Members { bank: vec![0, 0], ledger: vec![1] }).is_err());
}
