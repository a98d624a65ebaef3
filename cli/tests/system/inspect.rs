//! `counterfoil inspect`, which needs no server.

use std::{fs, process::Command};

use serde_json::{Value, json};

/// The exit code, and what was printed to each stream.
fn inspect(content: &str, flags: &[&str]) -> (Option<i32>, String, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_counterfoil"));
    let output = command.arg("inspect").arg(file.path()).args(flags).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code(), text(output.stdout), text(output.stderr))
}

#[test]
fn json_gives_each_statement_its_own_lines() {
    let file = "Date,Amount,Currency,Balance\n2026-03-01,-1,EUR,9\n2026-03-01,200,JPY,200\n\
                2026-03-02,3,EUR,12";
    let printed: Value = serde_json::from_str(&inspect(file, &["--json"]).1).unwrap();
    let euros = &printed["statements"][0];
    assert_eq!(
        json!([printed["format"], euros["opening"], euros["closing"], euros["balanced"]]),
        json!(["csv", "10.00", "12.00", true])
    );
    assert_eq!(
        euros["lines"][1],
        json!({"row": 4, "date": "2026-03-02", "amount": "3.00", "currency": "EUR"})
    );
    assert_eq!(printed["statements"][1]["lines"][0]["amount"], "200");
}

#[test]
fn an_ambiguous_file_exits_with_2_until_the_named_flag_is_given() {
    let file = "Date,Debit,Credit\n03/04/2026,5.00,";
    let (code, printed, error) = inspect(file, &["--json"]);
    assert_eq!((code, printed.as_str()), (Some(2), ""));
    assert!(error.contains("--date-format"), "{error}");

    let (code, printed, _) = inspect(file, &["--date-format", "dmy", "--ledger"]);
    assert_eq!(code, Some(0));
    assert!(printed.contains("2026-04-03") && printed.contains("lines 5.00,"), "{printed}");
}
