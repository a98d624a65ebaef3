use domain::Peer;
use nix::sys::signal::Signal;
use sqlx::Connection;

use super::*;

#[tokio::test]
async fn a_pass_reports_progress_and_another_replica_finishes_it_after_a_crash() {
    let (stack, rows) = (Stack::start().await, plain_rows(30));
    let books = Books::on(&stack, &borrowed(&rows), &borrowed(&rows)).await;

    // Holds the pass up just before it stores its matches.
    let mut connection = stack.sql().await;
    let mut hold = connection.begin().await.unwrap();
    sqlx::query("lock table recon.matches in share mode").execute(&mut *hold).await.unwrap();
    let started = books.tenant.api.post("/recon/passes", json!({})).await.unwrap();
    let path = format!("/recon/passes/{}", text(&started["pass_id"]));
    let at_stage = async |stage: &str| {
        eventually(stage, async || {
            books.tenant.api.get(&path).await.ok().filter(|it| it["stage"] == stage)
        })
        .await
    };
    assert_eq!(at_stage("storing").await["accounts_done"], 0);
    assert!(
        books.controller.browser.get(&format!("/console{path}")).await.html.contains("Storing")
    );

    let _second = stack.replica(Peer::Recon, &[]).await;
    stack.signal("recon", Signal::SIGKILL);
    let _revived = stack.revive(Peer::Recon).await;
    hold.rollback().await.unwrap();

    assert_eq!(at_stage("done").await["proposed"], 30);
    let stored = sqlx::query_scalar("select count(*) from recon.matches where tenant_id = $1");
    let stored: i64 = stored.bind(books.tenant.id).fetch_one(&mut connection).await.unwrap();
    assert_eq!((stored, books.count_in_log("pass.ran").await), (30, 1));
}
