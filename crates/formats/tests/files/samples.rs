//! Other projects' files, against the values in their manifest.

use std::{collections::HashMap, env, fs, path::PathBuf};

use counterfoil_formats::{Balance, Statement};
use rust_decimal::Decimal;

use crate::{market, try_read};

fn sample(name: &str) -> Vec<u8> {
    fs::read(PathBuf::from(env::var("COUNTERFOIL_SAMPLES").unwrap()).join(name)).unwrap()
}

#[test]
#[ignore = "needs COUNTERFOIL_SAMPLES"]
fn every_statement_gives_the_manifests_figures() {
    let manifest = sample("manifest.tsv");
    let mut manifest = csv::ReaderBuilder::new().delimiter(b'\t').from_reader(&manifest[..]);
    let rows = manifest.deserialize::<HashMap<String, String>>().map(Result::unwrap);
    let folders = ["camt053/", "mt940/", "bai2/", "ofx/", "csv/"];
    let rows: Vec<_> =
        rows.filter(|row| folders.iter().any(|f| row["file"].starts_with(f))).collect();
    assert!(!rows.is_empty());
    for expected in rows {
        let name = &expected["file"];
        let (file, lines) = try_read(sample(name), &[]).unwrap_or_else(|e| panic!("{name}: {e}"));
        let statements = &file.statements;
        let balances = |pick: fn(&Statement) -> Option<Balance>| {
            let each = statements.iter().map(|s| pick(s).map(|b| b.amount.to_string()));
            each.map(Option::unwrap_or_default).collect::<Vec<_>>().join("|")
        };
        let verdict = statements.iter().filter_map(Statement::balanced).min();
        for (column, found) in [
            ("statements", statements.len().to_string()),
            ("transactions", lines.len().to_string()),
            ("currency", statements[0].currency.map(|code| code.to_string()).unwrap_or_default()),
            ("signed_sum", format!("{:.2}", lines.iter().map(|line| line.amount).sum::<Decimal>())),
            ("opening", balances(|statement| statement.opening)),
            ("closing", balances(|statement| statement.closing)),
            (
                "balances",
                verdict.map_or("n/a", |sound| if sound { "yes" } else { "no" }).to_owned(),
            ),
        ] {
            assert_eq!(
                found.trim_end_matches('|'),
                expected[column].trim_end_matches('|'),
                "{column} of {name}"
            );
        }
    }
}

#[test]
#[ignore = "needs COUNTERFOIL_SAMPLES"]
fn market_files_are_read_whole() {
    for (name, first_close) in
        [("market/aapl-ohlcv.csv", "127.830002"), ("market/brent-daily.csv", "18.63")]
    {
        let prices = market::prices(sample(name)).unwrap();
        assert_eq!(prices.len(), String::from_utf8(sample(name)).unwrap().lines().count() - 1);
        assert_eq!(prices[0].close.unwrap().to_string(), first_close);
    }
    let rates = market::rates(sample("market/eurofxref-hist.zip")).unwrap();
    assert_eq!(rates[0], "2026-04-13 EUR/USD 1.1684");
    assert!(rates.iter().any(|rate| rate.starts_with("1999-01-04 EUR/CYP")));
}
