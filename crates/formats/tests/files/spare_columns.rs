//! Columns with headers that the reader does not know.

use crate::{read, try_read, warns};

const NAMES: [&str; 6] = ["Fabrikam", "Northwind", "Contoso", "Tailspin", "Litware", "Adatum"];

/// Twelve payments, each with the cells that `rest` gives for its number.
fn file(headers: &str, rest: impl Fn(usize) -> String) -> String {
    let rows = (0..12).map(|n| format!("\n2026-03-{:02},-{n}.50,{}", n + 1, rest(n)));
    format!("Date,Amount,{headers}{}", rows.collect::<String>())
}

#[test]
fn names_references_and_descriptions_are_told_by_their_cells() {
    let cells = |n| format!("{},F-{},Order of {} crates", NAMES[n % 6], 4100 + n, n + 2);
    let (statements, lines) = read(file("Who,Which,Why", cells));
    let line = &lines[1];
    let texts = [&line.counterparty, &line.reference, &line.description];
    assert_eq!(texts, ["Northwind", "F-4101", "Order of 3 crates"]);
    assert_eq!(line.named_texts(), ["", "", ""]);
    assert!(warns(&statements, "was read as the counterparty"));
    let columns = statements.report.layout.unwrap().columns;
    assert_eq!(columns[3].field.as_deref(), Some("reference"));
}

#[test]
fn a_column_that_starts_empty_is_judged_by_the_rest() {
    let cells = |n| format!("Payment,{}", if n < 5 { "" } else { NAMES[n % 6] });
    assert_eq!(read(file("Memo,Who", cells)).1[6].counterparty, "Fabrikam");
}

#[test]
fn categories_dates_and_accounts_are_not_taken() {
    let cells = |n| {
        let (class, name) = (["Rent", "Travel", "Wages"][n % 3], NAMES[n % 6]);
        format!("{class},{name},202604{},DE443705019800000123{n:02}", n + 10)
    };
    let (statements, lines) = read(file("Bucket,Category,When,Whither", cells));
    assert_eq!([&lines[0].counterparty, &lines[0].reference, &lines[0].description], [""; 3]);
    assert!(!warns(&statements, "By its content"));
}

#[test]
fn a_header_or_an_option_overrides_the_cells() {
    let cells = |n: usize| format!("Payment,Me,{}", NAMES[n % 6]);
    assert_eq!(read(file("Memo,Nombre,Who", cells)).1[0].counterparty, "Me");
    let ignored = try_read(file("Memo,Own,Who", cells), &[("column.counterparty", "none")]);
    assert_eq!(ignored.unwrap().1[0].counterparty, "");
}
