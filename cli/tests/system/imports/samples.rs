use std::path::PathBuf;

use super::*;
use crate::harness::Stack;

/// For the files that name no currency.
const FALLBACK: &[(&str, &str)] = &[("currency", "USD")];

#[tokio::test]
#[ignore = "needs COUNTERFOIL_SAMPLES"]
async fn each_banks_file_imports_all_its_lines_once_and_can_be_undone() {
    let samples = PathBuf::from(std::env::var_os("COUNTERFOIL_SAMPLES").unwrap());
    let acme = Stack::shared().await.tenant().await;
    let (mut tried, mut refused) = (0, Vec::new());
    for folder in ["camt053", "mt940", "bai2", "ofx"] {
        for entry in std::fs::read_dir(samples.join(folder)).unwrap() {
            let file = entry.unwrap().path();
            let bytes = std::fs::read(&file).unwrap();
            let options = formats::Options::default();
            let read = formats::collect_statements(
                std::io::Cursor::new(&bytes),
                formats::Side::Bank,
                &options,
            );
            let Ok((_, lines)) = read else { continue };
            let first = match attempt(&acme, "statement", FALLBACK, bytes.clone()).await {
                Ok(first) => first,
                Err(refusal) => {
                    refused.push(format!("{file:?}: {refusal}"));
                    continue;
                }
            };
            let (second, lines) =
                (acme.import("statement", FALLBACK, bytes).await, lines.len() as u64);
            assert_eq!(
                [counts(&first), counts(&second)],
                [[lines, 0, 0], [0, lines, 0]],
                "{file:?}"
            );
            undo(&acme, &first).await.unwrap();
            assert_eq!((held(&acme).await, accounts(&acme).await), ((0, 0), vec![]), "{file:?}");
            tried += 1;
        }
    }
    assert!(tried > 0 && refused.is_empty(), "{tried} imported; {refused:#?}");
}
