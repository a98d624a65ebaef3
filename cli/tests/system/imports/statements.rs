use std::collections::HashMap;

use domain::{Code, Role};
use platform::secrets::{hex, sha256};
use reqwest::Method;

use super::*;
use crate::harness::Stack;

const COFFEE: &str = "2026-03-02,-4.50,Coffee";
const RENT: &str = "2026-03-03,-900.00,Rent";
const SALE: &str = "2026-03-04,120.00,Sale";

#[tokio::test]
async fn a_preview_changes_nothing_and_its_commit_keeps_the_original_and_each_lines_row() {
    let acme = Stack::shared().await.tenant().await;
    let file = csv(&[COFFEE, RENT]);
    let previewed = preview(&acme, file.clone()).await;
    assert_eq!((counts(&previewed), &previewed["status"]), ([2, 0, 0], &json!("previewed")));
    assert_eq!((held(&acme).await, accounts(&acme).await), ((0, 0), vec![]));

    let committed = commit(&acme, &previewed).await.unwrap();
    assert_eq!(commit(&acme, &previewed).await.unwrap(), committed);
    assert_eq!(
        (held(&acme).await, &committed["sha256"]),
        ((2, -90450), &json!(hex(sha256(&file))))
    );
    let download = acme.api.0.request(Method::GET, &format!("/api/v1{}/file", path(&committed)));
    assert_eq!(download.send().await.unwrap().text().await.unwrap(), file);
    let rows =
        sqlx::query_scalar("select source_row from recon.lines where tenant_id = $1 order by id");
    let rows: Vec<i64> = rows.bind(acme.id).fetch_all(&mut acme.stack.sql().await).await.unwrap();
    assert_eq!(rows, [2, 3]);
    assert_eq!(acme.log().await.iter().filter(|it| it.action == "import.committed").count(), 1);
}

#[tokio::test]
async fn repeated_and_overlapping_files_add_nothing_twice_but_twins_both_count() {
    let acme = Stack::shared().await.tenant().await;
    let import = async |kind, rows: &[&str]| counts(&acme.import(kind, MAIN, csv(rows)).await);
    assert_eq!(import("ledger", &[COFFEE]).await, [1, 0, 0]);
    assert_eq!(import("statement", &[COFFEE, COFFEE, RENT]).await, [3, 0, 0]);
    assert_eq!(import("statement", &[COFFEE, COFFEE, RENT]).await, [0, 3, 0]);
    assert_eq!(import("statement", &[SALE, RENT, COFFEE, COFFEE, COFFEE]).await, [2, 3, 0]);
    assert_eq!((held(&acme).await.0, accounts(&acme).await.len()), (6, 1));

    let reworded = acme.import("statement", MAIN, csv(&["2026-03-03,-900.00,Lease"])).await;
    assert_eq!(counts(&reworded), [1, 0, 0]);
    assert!(reworded["outcome"]["warnings"].to_string().contains("count twice"));
}

#[tokio::test]
async fn every_row_of_random_overlapping_files_is_imported_duplicate_or_rejected() {
    let acme = Stack::shared().await.tenant().await;
    let options = [("account", "Main"), ("skip_rejected", "true")];
    let mut copies_held: HashMap<String, u64> = HashMap::new();
    for seed in 0..25_u8 {
        let (mut copies, mut expected) = (HashMap::new(), [1, 0, 0]);
        let mut rows = vec![format!("2026-03-01,10.25,File {seed}")];
        for byte in &sha256([seed])[..usize::from(seed) + 4] {
            let amount = ["1.50", "-2.25", "30.10", "4.5001"][usize::from(byte % 4)];
            let row = format!("2026-03-{:02},{amount},Item {}", byte / 4 % 5 + 1, byte / 64);
            let copy = copies.entry(row.clone()).and_modify(|copy| *copy += 1).or_insert(1);
            let held = copies_held.entry(row.clone()).or_default();
            expected[if byte % 4 == 3 { 2 } else { usize::from(*copy <= *held) }] += 1;
            *held = (*held).max(*copy);
            rows.push(row);
        }
        let file = csv(&rows.iter().map(String::as_str).collect::<Vec<_>>());
        let before = held(&acme).await.0;
        assert_eq!(counts(&acme.import("statement", &options, file).await), expected, "{rows:?}");
        assert_eq!((held(&acme).await.0 - before).unsigned_abs(), expected[0]);
    }
}

#[tokio::test]
async fn a_bad_file_or_an_unreadable_row_is_named_and_leaves_nothing() {
    let acme = Stack::shared().await.tenant().await;
    let refusal = async |file: String| attempt(&acme, "statement", MAIN, file).await.unwrap_err();
    let unreadable = refusal(csv(&[COFFEE, RENT, "2026-03-04,twelve,Sale", SALE])).await;
    assert!(unreadable.message.contains("Row 4"), "{unreadable}");
    for file in ["", "<Document><BkToCstmrStmt><Stmt>", "Dear customer,\nthank you."] {
        assert_eq!(refusal(file.into()).await.code, Code::InvalidFile);
    }
    assert_eq!((held(&acme).await, accounts(&acme).await), ((0, 0), vec![]));
    assert_eq!(acme.api.get("/imports").await.unwrap(), json!({"imports": []}));
}

#[tokio::test]
async fn a_missing_day_and_a_gap_are_shown_exactly_until_the_day_arrives() {
    let acme = Stack::shared().await.tenant().await;
    let warnings =
        async |file| acme.import("statement", &[], file).await["outcome"]["warnings"].take();
    assert_eq!(warnings(mt940(2, 100, 10, 110)).await, json!([]));
    let skipped = warnings(mt940(4, 135, 5, 140)).await.to_string();
    assert!(skipped.contains("a gap of 25.00 EUR. No statement covers 2026-03-03."), "{skipped}");
    assert_eq!(accounts(&acme).await[0]["breaks"].as_array().unwrap().len(), 1);

    assert_eq!(warnings(mt940(3, 110, 25, 135)).await, json!([]));
    let account = &accounts(&acme).await[0];
    assert_eq!((&account["breaks"], &account["balance"]["amount"]), (&json!([]), &json!("140.00")));
    assert_eq!(account["number"], "••••4300");

    let short = acme
        .import("statement", &[("account", "nl91 abna 0417 1643 00")], mt940(5, 140, 1, 150))
        .await;
    assert_eq!(
        short["outcome"]["statements"][0]["gap"],
        json!({"amount": "9.00", "currency": "EUR"})
    );
}

#[tokio::test]
async fn undoing_waits_for_a_later_file_that_relies_on_the_same_lines() {
    let acme = Stack::shared().await.tenant().await;
    let first = acme.import("statement", MAIN, csv(&[COFFEE, RENT])).await;
    let again = acme.import("statement", MAIN, csv(&[COFFEE, RENT])).await;
    let later = acme.import("statement", MAIN, csv(&[RENT, SALE])).await;
    assert_eq!(undo(&acme, &first).await.unwrap_err().details["import_id"], later["id"]);

    undo(&acme, &later).await.unwrap();
    assert_eq!(held(&acme).await, (2, -90450));
    undo(&acme, &first).await.unwrap();
    assert_eq!((held(&acme).await, accounts(&acme).await), ((0, 0), vec![]));
    assert_eq!(acme.api.get(&path(&again)).await.unwrap()["status"], "undone");
    assert_eq!(commit(&acme, &first).await.unwrap_err().code, Code::Conflict);
    assert_eq!(counts(&acme.import("statement", MAIN, csv(&[COFFEE, RENT])).await), [2, 0, 0]);
}

#[tokio::test]
async fn a_mapping_is_corrected_once_and_only_for_its_tenant() {
    let stack = Stack::shared().await;
    let (acme, globex) = (stack.tenant().await, stack.tenant().await);
    let file = |day| csv(&[&format!("0{day}/04/2026,10.50,Sale")]);
    let doubt = attempt(&acme, "statement", MAIN, file(3)).await.unwrap_err();
    assert_eq!(doubt.details["option"], "date_format");

    let corrected = [("account", "Main"), ("date_format", "dmy"), ("save_mapping", "true")];
    acme.import("statement", &corrected, file(3)).await;
    let next = acme.import("statement", MAIN, file(6)).await;
    assert_eq!(next["outcome"]["statements"][0]["to"], "2026-04-06");
    assert!(attempt(&globex, "statement", MAIN, file(6)).await.is_err());

    let saved = acme.api.get("/import-mappings").await.unwrap()["mappings"][0]["id"].take();
    acme.api.delete(&format!("/import-mappings/{}", saved.as_str().unwrap())).await.unwrap();
    assert!(attempt(&acme, "statement", MAIN, file(7)).await.is_err());
}

#[tokio::test]
async fn another_tenant_finds_no_import_or_account() {
    let stack = Stack::shared().await;
    let (acme, globex) = (stack.tenant().await, stack.tenant().await);
    let import = acme.import("statement", MAIN, csv(&[COFFEE])).await;
    let account = import["outcome"]["statements"][0]["account_id"].as_str().unwrap();
    for refused in [
        globex.api.get(&path(&import)).await,
        globex.api.get(&format!("{}/file", path(&import))).await,
        globex.api.get(&format!("/accounts/{account}")).await,
        attempt(&globex, "ledger", &[("account", account)], csv(&[COFFEE])).await,
        undo(&globex, &import).await,
    ] {
        assert_eq!(refused.unwrap_err().code, Code::NotFound);
    }
}

#[tokio::test]
async fn an_accountant_cannot_rename_an_account_out_of_its_policy_rules() {
    let acme = Stack::shared().await.tenant().await;
    let fields = json!({"name": "Payroll", "currency": "chf", "entity": "Acme AG"});
    let account = acme.api.post("/accounts", fields.clone()).await.unwrap();
    assert_eq!(acme.api.post("/accounts", fields).await.unwrap_err().code, Code::Conflict);
    let page = format!("/console/accounts/{}", account["id"].as_str().unwrap());
    let accountant = acme.member(Role::Accountant).await.browser;
    accountant.submit(&page, &[("name", "Payroll"), ("number", "3192 6819")]).await.unwrap();
    accountant.submit(&page, &[("name", "Petty cash")]).await.unwrap_err();
    acme.admin.browser.submit(&page, &[("name", "Wages")]).await.unwrap();
    let account = &accounts(&acme).await[0];
    assert_eq!(
        [&account["name"], &account["number"], &account["entity"]],
        ["Wages", "••••6819", "Acme AG"]
    );
}
