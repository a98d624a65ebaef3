use futures::future::join_all;

use super::*;

/// Lines of which more is taken than they have, and holders whose two sides differ.
async fn faults(books: &Books<'_>) -> i64 {
    let query = sqlx::query_scalar(
        "with taken as (
           select holder_id, line_id, side, taken.amount_minor as minor, line.amount_minor as whole
             from recon.allocations taken join recon.lines line on line.id = line_id
            where taken.tenant_id = $1)
         select (select count(*) from (select from taken group by line_id, whole
                                       having abs(sum(minor)) > abs(whole)) overdrawn)
              + (select count(*) from (select from taken group by holder_id
                                       having sum(case side when 'bank' then minor else -minor end) <> 0) lopsided)",
    );
    query.bind(books.tenant.id).fetch_one(&mut books.tenant.stack.sql().await).await.unwrap()
}

#[tokio::test]
async fn two_approvals_that_want_one_line_give_one_match() {
    for _ in 0..3 {
        let twins = ["2026-06-09,-523.40,Tern,A", "2026-06-09,-523.40,Tern,B"];
        let books = Books::new(&["2026-06-10,-523.40,Tern,"], &twins).await;
        let (bank, mut requests) = (books.id("bank", "-523.40").await, Vec::new());
        for twin in books.lines(json!({"side": "ledger"})).await {
            let lines = json!({"bank_line_ids": [bank], "ledger_line_ids": [twin["line_id"]]});
            let id = books.call("propose_match", lines).await["match_id"].take();
            requests.push(books.call("confirm_match", json!({"match_id": id})).await);
        }
        let (one, other) = tokio::join!(
            books.approve(&books.controller, &requests[0]),
            books.approve(&books.tenant.admin, &requests[1]),
        );
        assert_ne!(one.is_ok(), other.is_ok(), "{one:?} {other:?}");
        assert_eq!((books.matched_references().await.len(), faults(&books).await), (2, 0));
    }
}

#[tokio::test]
async fn racing_passes_and_approvals_match_each_line_once() {
    let rows = plain_rows(40);
    let books = Books::new(&borrowed(&rows), &borrowed(&rows)).await;
    let passes =
        (0..4).map(|at| books.call("run_recon_pass", json!({"request_id": at.to_string()})));
    let passes = join_all(passes).await;
    assert!(passes.iter().all(|pass| pass["proposals"] == passes[0]["proposals"]));

    let mut requests = Vec::new();
    for id in column(&passes[0]["proposals"], "match_id").iter().take(8) {
        requests.push(books.call("confirm_match", json!({"match_id": id})).await);
    }
    let approvals =
        join_all(requests.iter().map(|request| books.approve(&books.tenant.admin, request)));
    let (outcomes, ..) = tokio::join!(approvals, books.clear_safe_matches(), books.pass());
    for refusal in outcomes.into_iter().filter_map(Result::err) {
        assert!(refusal.contains("void"), "{refusal}");
    }
    assert_eq!((books.matched_references().await.len(), faults(&books).await), (80, 0));
}

#[tokio::test]
async fn a_close_racing_a_late_import_never_locks_a_line_that_nobody_saw() {
    for _ in 0..3 {
        let books = Books::new(&["2026-06-30,-35.00,The bank,Fee"], &[]).await;
        books.open_at("2026-05-31", "100", "100").await.unwrap();
        let pending = books.call("close_period", json!({"period_end": "2026-06-30"})).await;
        let (closed, imported) = tokio::join!(
            books.approve(&books.controller, &pending),
            books.import("ledger", &["2026-06-15,9.00,Late,"]),
        );
        assert_ne!(closed.is_ok(), imported.is_ok(), "{closed:?} {imported:?}");
    }
}
