use counterfoil_matcher::{DifferenceKind, Side};
use domain::{Currency, Money};

use super::*;

#[test]
fn equal_amounts_are_told_apart_by_cut_and_mistyped_names() {
    let paid = [bank(1, -49_900, "DD MUELLER GETRAEN"), bank(1, -49_900, "DD NORTHWNID TRADING")];
    let booked =
        [ledger(0, -49_900, "Northwind Trading", ""), ledger(0, -49_900, "Müller Getränke", "")];
    assert_eq!(summary(&reconcile(&paid, &booked)), ["[0]=[1]", "[1]=[0]"]);
}

#[test]
fn a_tie_is_only_likely_and_shows_its_alternative() {
    let booked = [ledger(0, 81_234, "Fabrikam", "A-7001"), ledger(0, 81_234, "Fabrikam", "A-7950")];
    let [tie] = &reconcile(&[bank(1, 81_234, "FABRIKAM")], &booked)[..] else { panic!() };
    assert_eq!(tie.confidence, Confidence::Likely);
    assert_eq!(tie.alternatives[0].members.ledger, [1 - tie.group.members.ledger[0]]);

    let quoted = reconcile(&[bank(1, 81_234, "FABRIKAM RMR*IV*007950")], &booked);
    assert_eq!(summary(&quoted), ["[0]=[1]"]);
}

#[test]
fn another_partys_line_with_the_same_amount_is_no_match() {
    let booked = [ledger(0, 61_037, "Fabrikam", ""), ledger(0, 7_700, "Northwind Trading", "")];
    assert_eq!(reconcile(&[bank(1, 61_037, "NORTHWIND TRADING")], &booked), []);
}

#[test]
fn each_difference_is_named() {
    for (paid, kind) in [
        (481_237, DifferenceKind::Rounding),
        (478_735, DifferenceKind::Fee),
        (471_610, DifferenceKind::Discount),
        (490_112, DifferenceKind::Currency),
        (418_235, DifferenceKind::Transposition),
        (200_000, DifferenceKind::PartPayment),
    ] {
        let booked = [ledger(0, 481_235, "Fabrikam", "INV-40117")];
        let found = reconcile(&[bank(1, paid, "FABRIKAM 40117")], &booked);
        let difference = found[0].group.difference.unwrap();
        assert_eq!((difference.kind, difference.amount.minor), (kind, paid - 481_235));
        let part = found[0].group.part_payment.map(|part| (part.side, part.allocated.minor));
        assert_eq!(part, (kind == DifferenceKind::PartPayment).then_some((Side::Ledger, paid)));
    }
}

#[test]
fn remittances_instalments_runs_and_shared_payments_are_grouped() {
    let paid = [
        bank(3, 30_579, "FABRIKAM"),
        bank(1, 40_011, "TAILSPIN 88231"),
        bank(9, 52_022, "TAILSPIN 88231"),
        bank(5, -77_790, "BULK RUN55120"),
        bank(7, 60_005, "LITWARE"),
        bank(8, 21_333, "LITWARE"),
    ];
    let booked = [
        ledger(0, 10_123, "Fabrikam", ""),
        ledger(1, 20_456, "Fabrikam", ""),
        ledger(1, 17_777, "Fabrikam", ""),
        ledger(0, 92_033, "Tailspin", "88231"),
        ledger(4, -33_345, "Adatum", "RUN55120"),
        ledger(4, -44_445, "Proseware", "RUN55120"),
        ledger(6, 50_119, "Litware", ""),
        ledger(6, 31_219, "Litware", ""),
    ];
    let groups = ["[0]=[0, 1]", "[1, 2]=[3]", "[3]=[4, 5]", "[4, 5]=[6, 7]"];
    assert_eq!(summary(&reconcile(&paid, &booked)), groups);
}

#[test]
fn a_void_cancels_the_payment_before_it_and_the_bank_clears_the_reissue() {
    let entry = |day, minor| ledger(day, minor, "Fabrikam", "70412");
    let booked = [entry(0, -55_512), entry(2, 55_512), entry(2, -55_512)];
    let found = reconcile(&[bank(3, -55_512, "FABRIKAM 70412")], &booked);
    assert_eq!(summary(&found), ["[0]=[2]", "[]=[0, 1]"]);
}

#[test]
fn a_return_that_both_sides_show_is_two_matches() {
    let paid = [bank(1, -55_512, "FABRIKAM"), bank(4, 55_512, "RETURN FABRIKAM")];
    let booked = [ledger(0, -55_512, "Fabrikam", ""), ledger(4, 55_512, "Fabrikam", "")];
    assert_eq!(summary(&reconcile(&paid, &booked)), ["[0]=[0]", "[1]=[1]"]);
}

#[test]
fn nothing_is_matched_across_currencies_or_outside_the_window() {
    let booked = [ledger(0, 81_234, "Fabrikam", "40117")];
    let paid = |day| bank(day, 81_234, "FABRIKAM 40117");
    let dollars = Line { amount: Money::new(81_234, Currency::USD), ..paid(1) };
    assert_eq!(reconcile(&[dollars, paid(121)], &booked), []);
    assert_eq!(summary(&reconcile(&[paid(120)], &booked)), ["[0]=[0]"]);
}

#[test]
fn a_trading_name_is_learnt_from_other_matches() {
    let paid = [
        bank(0, 71_234, "BLUE YONDER 40117"),
        bank(9, 18_275, "BLUE YONDER 40388"),
        bank(20, 50_000, "BLUE YONDER"),
    ];
    let booked = [
        ledger(0, 71_234, "Fabrikam", "40117"),
        ledger(9, 18_275, "Fabrikam", "40388"),
        ledger(20, 50_000, "Litware", ""),
        ledger(20, 50_000, "Fabrikam", ""),
    ];
    assert_eq!(summary(&reconcile(&paid, &booked)), ["[0]=[0]", "[1]=[1]", "[2]=[3]"]);
}

#[test]
fn a_code_joins_a_return_to_its_payment_even_if_its_digits_are_common() {
    let mut paid =
        vec![bank(3, -31_356, "Fabrikam 497C6966D54B"), bank(5, 31_356, "Returned 497C6966D54B")];
    paid.extend((1..40).map(|n| bank(4, -101 * n, "Charge 497, 6966")));
    let evidence = &reconcile(&paid, &[])[0].group.evidence;
    assert!(evidence.iter().any(|e| e.to_string() == "same reference (rare)"), "{evidence:?}");
}
