//! Clearing leftovers with adjusting entries, and undoing a mistake.

use domain::Code;

use super::*;

const FEE: &str = "2026-06-30,-35.00,The bank,Account fee";
const PAID: &str = "2026-06-12,975.40,Kestrel Logistics,INV-20471";
const BILLED: &str = "2026-06-10,990.40,Kestrel Logistics,INV-20471";

async fn export(books: &Books<'_>) -> String {
    let number = books.tenant.api.post("/recon/exports", json!({})).await.unwrap()["number"].take();
    books.accountant.browser.get(&format!("/console/recon/exports/{number}")).await.html
}

#[tokio::test]
async fn a_fee_is_booked_exported_and_cleared_when_it_comes_back() {
    let books = Books::new(&[FEE], &[]).await;
    let fee = books.id("bank", "-35.00").await;
    let splits = |tax| json!([{"ledger_account": "=1+1", "amount": "30"}, {"ledger_account": "VAT", "amount": tax}]);
    let lopsided =
        books.try_call("propose_adjustment", json!({"line_id": fee, "splits": splits("4")})).await;
    assert!(lopsided.unwrap_err().message.contains("does not balance"));

    let entry = json!({"line_id": fee, "kind": "fee", "splits": splits("5"), "memo": "@June"});
    let pending = books.controller.agent.call("propose_adjustment", entry).await.unwrap();
    assert_eq!(
        books.tenant.api.post("/recon/exports", json!({})).await.unwrap_err().code,
        Code::Conflict
    );
    assert!(books.approve(&books.controller, &pending).await.unwrap_err().contains("own work"));
    books.approve(&books.tenant.admin, &pending).await.unwrap();
    assert_eq!(
        export(&books).await,
        "date,reference,account,debit,credit,currency,description\n\
         2026-06-30,ADJ-000001,Main,,35.00,EUR,'@June\n\
         2026-06-30,ADJ-000001,'=1+1,30.00,,EUR,'@June\n\
         2026-06-30,ADJ-000001,VAT,5.00,,EUR,'@June\n"
    );
    assert_eq!(books.line("bank", "-35.00").await["status"], "awaiting_ledger");
    assert_eq!(books.statement("2026-06-30").await["unbooked_charges"], "35.00");

    let posted = books.import("ledger", &["2026-06-30,-35.00,,ADJ-000001"]).await.unwrap();
    assert_eq!(column(&json!(books.lines(json!({})).await), "status"), ["matched", "matched"]);
    assert_eq!(books.statement("2026-06-30").await["reconciling_items"], 0);

    books.undo(&posted).await.unwrap();
    assert_eq!(books.dossier(&fee).await["adjustments"][0]["status"], "exported");
    assert_eq!(books.statement("2026-06-30").await["unbooked_charges"], "35.00");
}

#[tokio::test]
async fn an_unmatch_needs_a_reason_keeps_the_history_and_cancels_an_unexported_entry() {
    let books = Books::new(&[PAID], &[BILLED]).await;
    let id = books.matched("975.40", "990.40", json!({"part_payment": false})).await;
    assert_eq!(books.dossier(&id).await["adjustments"][0]["amount"], "-15.00");
    assert_eq!(books.statement("2026-06-30").await["unbooked_charges"], "15.00");

    let unexplained = books.try_call("unmatch", json!({"match_id": id, "reason": " "})).await;
    assert_eq!(unexplained.unwrap_err().message, "Give a reason.");
    books.approved("unmatch", json!({"match_id": id, "reason": "Wrong customer"})).await;

    assert_eq!(books.pass().await["totals"]["proposals"], 0, "the engine does not pair them again");
    assert_eq!(
        column(&json!(books.lines(json!({})).await), "open_amount"),
        [Value::Null, Value::Null]
    );
    let found =
        books.call("investigate_exception", json!({"match_id": id, "with_text": true})).await;
    assert_eq!(found["adjustments"][0]["status"], "cancelled");
    assert_eq!(
        column(&found["history"], "action"),
        ["unmatched", "cancelled", "confirmed", "proposed"]
    );
    assert!(text(&found["history"][0]["note"]).contains("Wrong customer"));
}

#[tokio::test]
async fn an_exported_entry_is_reversed_whether_or_not_it_has_come_back() {
    let (original, reversal) = ("2026-06-12,-15.00,,ADJ-000001", "2026-06-13,15.00,,ADJ-000002");
    for back_already in [true, false] {
        let books = Books::new(&[PAID], &[BILLED]).await;
        books.open_at("2026-05-31", "0", "0").await.unwrap();
        let id = books.matched("975.40", "990.40", json!({"part_payment": false})).await;
        export(&books).await;
        if back_already {
            books.import("ledger", &[original]).await.unwrap();
        }
        books.approved("unmatch", json!({"match_id": id, "reason": "Wrong customer"})).await;
        assert!(export(&books).await.contains("ADJ-000002,Main,15.00,,EUR"));
        assert_eq!(books.statement("2026-06-30").await["unexplained"], "0.00");

        books.import("ledger", &[original, reversal]).await.unwrap();
        let open = json!(books.lines(json!({"status": "open"})).await);
        assert_eq!(column(&open, "amount"), ["990.40", "975.40"]);
        let statement = books.statement("2026-06-30").await;
        assert_eq!(
            (&statement["reconciling_items"], &statement["unexplained"]),
            (&json!(2), &json!("0.00"))
        );
    }
}

#[tokio::test]
async fn undoing_one_part_payment_leaves_the_entry_of_the_other() {
    let payments = ["2026-06-11,500.00,Kestrel Logistics,", "2026-06-12,480.40,Kestrel Logistics,"];
    let books = Books::new(&payments, &[BILLED]).await;
    let first = books.matched("500.00", "990.40", json!({"part_payment": true})).await;
    let second = books.matched("480.40", "990.40", json!({"part_payment": false})).await;
    books.approved("unmatch", json!({"match_id": first, "reason": "Wrong invoice"})).await;
    assert_eq!(books.dossier(&second).await["adjustments"][0]["status"], "approved");
    assert_eq!(books.line("ledger", "990.40").await["open_amount"], "500.00");
}

#[tokio::test]
async fn an_entry_of_its_own_can_be_undone() {
    let books = Books::new(&[FEE], &[]).await;
    let fee = json!({"line_id": books.id("bank", "-35.00").await});
    let entry =
        books.approved("propose_adjustment", fee).await["adjustment"]["adjustment_id"].take();
    books
        .approved_form("/console/recon/reverse", &[("id", text(&entry)), ("reason", "Refunded")])
        .await;
    assert_eq!(books.line("bank", "-35.00").await["status"], "unmatched");
}

#[tokio::test]
async fn splitting_or_renaming_a_write_off_does_not_evade_the_limit() {
    let owed = [
        "2026-06-01,300.00,Larch Studio,A",
        "2026-06-02,250.00,LARCH STUDIO,B",
        "2026-06-03,260.00,Osprey,C",
        "2026-06-04,900.00,Larch Studio,D",
    ];
    let books = Books::new(&["2026-06-20,610.00,Larch Studio,D"], &owed).await;
    let write_off = async |amount, kind| {
        let entry = json!({"line_id": books.id("ledger", amount).await, "kind": kind});
        books.try_call("propose_adjustment", entry).await
    };
    write_off("300.00", "write_off").await.unwrap();
    assert_eq!(write_off("250.00", "fee").await.unwrap_err().details["clause"], "write_off_limit");
    write_off("260.00", "write_off").await.unwrap();
    let inside_a_match = books.propose("610.00", "900.00", json!({"part_payment": false})).await;
    assert!(inside_a_match.unwrap_err().message.contains("590.00 EUR"));
}

#[tokio::test]
async fn withdrawing_a_write_off_or_offsetting_its_splits_does_not_evade_the_limit() {
    let owed = ["2026-06-01,300.00,Larch Studio,A", "2026-06-02,250.00,Larch Studio,B"];
    let books = Books::new(&[], &owed).await;
    let first = json!({"line_id": books.id("ledger", "300.00").await});
    let mut inflated = first.clone();
    inflated["splits"] = json!([
        {"ledger_account": "Write-offs", "amount": "9300"},
        {"ledger_account": "Receivables", "amount": "-9000"},
    ]);
    let refusal = books.try_call("propose_adjustment", inflated).await.unwrap_err();
    assert_eq!(refusal.details["clause"], "write_off_limit");

    let pending = books.call("propose_adjustment", first.clone()).await;
    books.decide(&books.accountant, &pending, "withdraw").await.unwrap();
    let second = json!({"line_id": books.id("ledger", "250.00").await});
    books.approved("propose_adjustment", second).await;
    let refusal = books.try_call("propose_adjustment", first).await.unwrap_err();
    assert!(refusal.message.contains("550.00 EUR"), "{refusal}");
}

#[tokio::test]
async fn a_sensitive_account_is_known_however_its_code_and_name_are_joined() {
    let books = Books::new(&[FEE], &[]).await;
    books.adopt("sensitive_accounts: [Payroll, 2100]").await;
    let fee = books.id("bank", "-35.00").await;
    for (written, material) in
        [("7000 - Payroll", true), ("2100:Wages", true), ("21000 Fees", false)]
    {
        let entry = json!({"line_id": fee, "ledger_account": written});
        let pending = books.call("propose_adjustment", entry).await;
        let path = format!("/approvals/{}", text(&pending["approval_id"]));
        assert_eq!(books.tenant.api.get(&path).await.unwrap()["material"], material, "{written}");
    }
}
