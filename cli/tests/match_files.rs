//! `counterfoil match`, which needs no server.

use std::process::{Command, Output};

use serde_json::{Value, json};

/// No reader knows the header `Who`, so its cells are taken as the description.
const LEDGER: &str = "id;Date;Who;Reference;Amount;Currency
L1;2026-03-02;Fabrikam GmbH;INV-40117;4812,35;EUR
L2;2026-03-03;Northwind Trading;INV-40388;-611,07;EUR
L3;2026-03-04;Litware;INV-40952;77,70;EUR
";

fn run(bank: &str, options: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("bank.csv"), bank).unwrap();
    std::fs::write(folder.path().join("ledger.csv"), LEDGER).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_counterfoil"));
    command.current_dir(&folder).args(["match", "bank.csv", "ledger.csv"]).args(options);
    command.output().unwrap()
}

#[test]
fn two_files_are_matched_even_if_one_repeats_an_id_and_names_no_currency() {
    let bank = "id,date,amount,description
X,2026-03-03,4787.35,FABRIKAM 40117
X,2026-03-04,-611.07,NORTHWIND TRAD
";
    let printed: Value = serde_json::from_slice(&run(bank, &["--json"]).stdout).unwrap();
    let matches = printed["matches"].as_array().unwrap();
    let found: Vec<_> =
        matches.iter().map(|m| [&m["bank"], &m["ledger"], &m["confidence"]]).collect();
    assert_eq!(json!(found), json!([[["X"], ["L1"], "certain"], [["X#2"], ["L2"], "certain"]]));
    assert_eq!(
        matches[0]["difference"],
        json!({"kind": "fee", "amount": "-25.00", "currency": "EUR"})
    );
    assert_eq!(printed["unmatched"], json!({"bank": [], "ledger": ["L3"]}));

    let table = String::from_utf8(run(bank, &[]).stdout).unwrap();
    assert!(table.contains("Matches: 2 certain, 0 likely."), "{table}");
    assert!(table.contains("INV-40952 Litware"), "{table}");
}

#[test]
fn a_file_that_is_no_statement_is_named() {
    let refused = run("nothing,useful\nhere,either\n", &["--json"]);
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("bank.csv"));
    assert!(refused.stdout.is_empty());
}
