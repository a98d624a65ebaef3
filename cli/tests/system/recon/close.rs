use domain::Code;

use super::*;

/// May's cheque clears in June. June leaves a deposit in transit, a cheque outstanding and a fee.
async fn june() -> Books<'static> {
    let books = Books::new(
        &["2026-06-02,-400.10,Osprey Freight,CHQ-10443", "2026-06-30,-35.00,The bank,Account fee"],
        &[
            "2026-05-28,-400.10,Osprey Freight,CHQ-10443",
            "2026-06-29,-120.55,Paperworks,CHQ-10519",
            "2026-06-30,731.20,Fernhill Clinics,INV-20448",
        ],
    )
    .await;
    books.open_at("2026-05-31", "5400.10", "5000.00").await.unwrap();
    books.matched("-400.10", "-400.10", json!({})).await;
    books
}

fn figures(statement: &Value) -> [&str; 7] {
    [
        "bank_balance",
        "deposits_in_transit",
        "outstanding_payments",
        "ledger_balance",
        "unbooked_credits",
        "unbooked_charges",
        "unexplained",
    ]
    .map(|name| text(&statement[name]))
}

const JUNE: [&str; 7] = ["4965.00", "731.20", "120.55", "5610.65", "0.00", "35.00", "0.00"];

#[tokio::test]
async fn last_months_reconciliation_is_reproduced_and_this_months_balances() {
    let books = june().await;
    let may = books.statement("2026-05-31").await;
    assert_eq!(figures(&may), ["5400.10", "0.00", "400.10", "5000.00", "0.00", "0.00", "0.00"]);
    assert_eq!(figures(&books.statement("2026-06-30").await), JUNE);
}

#[tokio::test]
async fn an_unexplained_amount_or_an_unknown_balance_blocks_the_close() {
    let books = Books::new(&[], &[]).await;
    let statement =
        "date,amount,currency,balance\n2026-06-02,10.00,EUR,110.00\n2026-06-30,-4.00,EUR,106.00\n";
    books.tenant.import("statement", &[("account", "Main")], statement).await;
    let close = async |ledger_balance: Value| {
        let period = json!({"period_end": "2026-06-30", "ledger_balance": ledger_balance});
        books.try_call("close_period", period).await
    };
    assert!(
        close(Value::Null)
            .await
            .unwrap_err()
            .message
            .contains("Nothing gives the ledger's balance")
    );
    assert_eq!(close(json!("99.99")).await.unwrap_err().details["unexplained"], "0.01");
    books.approve(&books.controller, &close(json!("100.00")).await.unwrap()).await.unwrap();
    assert_eq!(books.statement("2026-07-31").await["ledger_balance"], "100.00");
}

#[tokio::test]
async fn a_missing_statement_blocks_its_month_and_a_repeated_one_passes_the_lock() {
    let books = Books::new(&[], &[]).await;
    let import = async |rows: &str| {
        let file = format!("date,amount,currency,balance\n{rows}");
        books.tenant.import("statement", &[("account", "Main")], file).await
    };
    let june = "2026-06-02,5.00,EUR,111.00\n2026-06-30,7.00,EUR,118.00\n";
    import("2026-05-02,10.00,EUR,110.00\n2026-05-31,-4.00,EUR,106.00\n").await;
    import("2026-07-01,1.00,EUR,119.00\n2026-07-31,2.00,EUR,121.00\n").await;
    books.open_at("2026-04-30", "100", "100").await.unwrap();
    assert_eq!(books.statement("2026-05-31").await["status"], "ready");
    assert!(
        books.statement("2026-06-30").await["blockers"].to_string().contains("a gap of 12.00 EUR")
    );

    import(june).await;
    books.approved("close_period", json!({"period_end": "2026-06-30"})).await;
    import(&format!("{june}\n")).await;
    assert_eq!(books.statement("2026-06-30").await["bank_balance"], "118.00");
}

#[tokio::test]
async fn the_reviewer_signs_what_they_saw_and_is_not_the_preparer() {
    let books = june().await;
    let period = json!({"period_end": "2026-06-30"});
    let pending = books.controller.agent.call("close_period", period.clone()).await.unwrap();
    assert!(books.approve(&books.controller, &pending).await.unwrap_err().contains("own work"));
    books.import("statement", &["2026-06-30,2.11,The bank,Interest"]).await.unwrap();
    assert!(books.approve(&books.tenant.admin, &pending).await.unwrap_err().contains("void"));

    books.approved("close_period", period).await;
    let signed = &books.statement("2026-06-30").await["sign_off"];
    assert_eq!(signed["prepared_by"], books.accountant.email);
    assert_eq!(signed["reviewed_by"], books.controller.email);
}

#[tokio::test]
async fn a_small_teams_own_signature_is_marked() {
    let books = june().await;
    books.adopt("small_team: {reason: We are two}").await;
    let pending =
        books.controller.agent.call("close_period", json!({"period_end": "2026-06-30"})).await;
    books.approve(&books.controller, &pending.unwrap()).await.unwrap();
    assert_eq!(books.statement("2026-06-30").await["sign_off"]["small_team_exception"], true);
}

#[tokio::test]
async fn a_locked_period_refuses_late_lines_and_carries_open_ones_forward() {
    let books = june().await;
    let interest = books
        .import(
            "statement",
            &["2026-06-15,2.11,The bank,Interest", "2026-06-16,-2.11,The bank,Tax"],
        )
        .await;
    books.approved("close_period", json!({"period_end": "2026-06-30"})).await;
    let signed = books.statement("2026-06-30").await;

    let late =
        books.import("ledger", &["2026-06-30,-35.00,The bank,Late", "2026-07-01,1.00,A,B"]).await;
    assert!(late.unwrap_err().message.contains("locked through 2026-06-30"));
    assert!(books.undo(&interest.unwrap()).await.unwrap_err().message.contains("locked"));
    assert_eq!(books.open_at("2026-05-31", "1", "1").await.unwrap_err().code, Code::Conflict);
    assert_eq!(books.line("ledger", "-120.55").await["exception"]["carried_forward"], true);

    books.import("statement", &["2026-07-02,-120.55,Paperworks,CHQ-10519"]).await.unwrap();
    books.matched("-120.55", "-120.55", json!({})).await;
    let fee = json!({"line_id": books.id("bank", "-35.00").await, "kind": "fee"});
    assert_eq!(books.approved("propose_adjustment", fee).await["adjustment"]["date"], "2026-07-01");
    // A person may still pair two of June's lines. They clear in July.
    let pair = [books.id("bank", "2.11").await, books.id("bank", "-2.11").await];
    let pair = pair.each_ref().map(|id| ("bank_line_id", text(id)));
    let page = books.accountant.browser.post("/console/recon/propose", &pair).await.location;
    books
        .approved_form("/console/recon/ask", &[("match_id", page.rsplit('/').next().unwrap())])
        .await;

    let mut after = books.statement("2026-06-30").await;
    after["bank_through"] = signed["bank_through"].clone();
    assert_eq!(after, signed);
    let july = books.statement("2026-07-31").await;
    assert_eq!(figures(&july), ["4844.45", "731.20", "0.00", "5610.65", "0.00", "35.00", "0.00"]);
}

#[tokio::test]
async fn reopening_needs_approval_and_keeps_the_signed_close() {
    let books = june().await;
    books.approved("close_period", json!({"period_end": "2026-06-30"})).await;
    let signed = books.statement("2026-06-30").await;
    let page = format!("/console/recon/close/{}", text(&signed["account_id"]));
    let request = [("id", text(&signed["sign_off"]["close_id"])), ("reason", "A late invoice")];
    let late = ["2026-06-30,-35.00,The bank,Late"];

    books.accountant.browser.submit(&format!("{page}/reopen"), &request).await.unwrap();
    assert!(books.import("ledger", &late).await.is_err());
    books.approved_form(&format!("{page}/reopen"), &request).await;
    books.import("ledger", &late).await.unwrap();
    let shown = books.controller.browser.get(&page).await.html;
    assert!(shown.contains("Reopened") && shown.contains("A late invoice"));
}

#[tokio::test]
async fn a_line_in_another_currency_blocks_the_close_until_a_balance_confirms_the_rest() {
    let books = Books::new(&[], &[]).await;
    let import = async |balances: &str, entries: &[(&str, &str)]| {
        let entries = entries.iter().map(|(currency, day)| {
            format!(
                "<Ntry><Amt Ccy=\"{currency}\">10</Amt><CdtDbtInd>CRDT</CdtDbtInd>\
                 <BookgDt><Dt>2026-06-{day}</Dt></BookgDt></Ntry>"
            )
        });
        let file = format!(
            "<Document xmlns=\"urn:iso:std:iso:20022:tech:xsd:camt.053.001.08\"><BkToCstmrStmt><Stmt>\
             <Acct><Ccy>EUR</Ccy></Acct>{balances}{}</Stmt></BkToCstmrStmt></Document>",
            entries.collect::<String>()
        );
        books.tenant.import("statement", &[("account", "Main")], file).await
    };
    import("", &[("EUR", "02"), ("USD", "03")]).await;
    books.open_at("2026-05-31", "100", "100").await.unwrap();
    let period = json!({"period_end": "2026-06-30"});
    let refusal = books.try_call("close_period", period.clone()).await.unwrap_err();
    assert!(refusal.message.contains("not in EUR"), "{refusal}");

    let closing = "<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy=\"EUR\">120</Amt>\
                   <CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2026-06-30</Dt></Dt></Bal>";
    import(closing, &[("EUR", "30")]).await;
    let shown_to_the_reviewer = async |period| {
        let pending = books.approved("close_period", period).await;
        let page = format!("/console/approvals/{}", text(&pending["approval_id"]));
        books.controller.browser.get(&page).await.html
    };
    assert!(shown_to_the_reviewer(period).await.contains("in another currency, left out: 1"));
    let july = shown_to_the_reviewer(json!({"period_end": "2026-07-31"})).await;
    assert!(!july.contains("another currency") && july.contains("plus the lines since"));
}

#[tokio::test]
async fn a_proxys_owner_who_signs_under_the_exception_is_marked_too() {
    let books = Books::new(&["2026-06-02,8.00,A,B"], &["2026-06-02,8.00,A,B"]).await;
    books.open_at("2026-05-31", "0", "0").await.unwrap();
    books.adopt("small_team: {reason: We are two}").await;
    let acted = sqlx::query("update auth.members set acted_for = array[$2] where person_id = $1");
    let acted = acted.bind(books.controller.id).bind(books.accountant.id);
    acted.execute(&mut books.tenant.stack.sql().await).await.unwrap();

    let id = books.matched("8.00", "8.00", json!({})).await;
    assert!(text(&books.dossier(&id).await["matches"][0]["clause"]).contains("small-team"));
    books.approved("close_period", json!({"period_end": "2026-06-30"})).await;
    assert_eq!(books.statement("2026-06-30").await["sign_off"]["small_team_exception"], true);
}
