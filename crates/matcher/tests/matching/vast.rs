//! Books so large that they are matched in more and narrower rounds.

use super::*;

const INVOICES: usize = 56_000;

/// One word for each number.
fn name(number: usize) -> String {
    let letter = |place: u32| char::from(b"bcdfghklmnprstvz"[number >> (4 * place) & 15]);
    (0..4).flat_map(|place| [letter(place), 'i']).collect()
}

#[test]
fn vast_books_keep_their_pairs_returns_and_remittances() {
    let texts: Vec<_> =
        (0..INVOICES).map(|n| (name(n), format!("{} {}", name(n), 7_000_000 + n))).collect();
    let (mut paid, mut booked) = (Vec::new(), Vec::new());
    for (n, (party, text)) in texts.iter().enumerate() {
        let (day, minor) = (n as u64 % 60, 100_003 + 17 * n as i64);
        // Most are a cent short, so that they stay open beyond the rounds of equal amounts.
        paid.push(bank(day, minor - i64::from(n % 20 > 0), text));
        booked.push(ledger(day, minor, party, &text[party.len()..]));
    }
    // The second invoice is not quoted, and is small enough to pass for a difference.
    paid.push(bank(9, 9_120_411, "Fabrikam 5512345"));
    booked.push(ledger(9, 9_000_400, "Fabrikam", "5512345"));
    booked.push(ledger(9, 120_011, "Fabrikam", "5598760"));
    // Only the bank's own number joins a payment to its return. Then it is paid again.
    paid.push(bank(20, 8_765_431, "Northwind 6612345 trace 880011223"));
    paid.push(bank(21, -8_765_431, "Northwind trace 880011223"));
    paid.push(bank(23, 8_765_431, "Northwind"));
    booked.push(ledger(20, 8_765_431, "Northwind", "6612345"));

    let matches = reconcile(&paid, &booked);
    let (plain, others): (Vec<_>, Vec<_>) =
        matches.into_iter().partition(|found| found.group.members.bank[0] < INVOICES);
    assert_eq!(plain.len(), INVOICES);
    for Match { group, confidence, .. } in plain {
        assert_eq!((group.members.bank, confidence), (group.members.ledger, Confidence::Certain));
    }
    let others: Vec<_> = summary(&others).iter().map(|found| found.replace('?', "")).collect();
    assert_eq!(others, ["[56000]=[56000, 56001]", "[56001, 56002]=[]", "[56003]=[56002]"]);
}
