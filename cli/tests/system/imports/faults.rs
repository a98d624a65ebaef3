use domain::Peer;
use futures::future::join_all;
use nix::sys::signal::Signal;
use sqlx::Connection;

use super::*;
use crate::harness::{Stack, eventually};

fn sales(count: u32) -> String {
    let rows: Vec<_> =
        (0..count).map(|n| format!("2026-03-{:02},1.25,Sale {n}", n % 28 + 1)).collect();
    csv(&rows.iter().map(String::as_str).collect::<Vec<_>>())
}

#[tokio::test]
async fn racing_imports_of_one_file_add_it_once() {
    let acme = Stack::shared().await.tenant().await;
    let imports = join_all((0..5).map(|_| acme.import("statement", MAIN, sales(200)))).await;
    let mut imported: Vec<_> = imports.iter().map(|import| counts(import)[0]).collect();
    imported.sort_unstable();
    assert_eq!((imported, held(&acme).await.0), (vec![0, 0, 0, 0, 200], 200));
}

#[tokio::test]
async fn a_service_killed_after_writing_the_lines_leaves_none_and_the_retry_brings_all() {
    let stack = Stack::start().await;
    let acme = stack.tenant().await;
    let stored = preview(&acme, sales(10_000)).await;

    // Statements are written after their lines, so this holds the import there.
    let mut holder = stack.sql().await;
    let mut hold = holder.begin().await.unwrap();
    sqlx::query("lock table recon.statements in share mode").execute(&mut *hold).await.unwrap();
    let kill = async {
        let all_read = async || {
            let progress = acme.api.get(&path(&stored)).await.unwrap()["progress"].take();
            (progress["rows"] == 10_000 && progress["committing"] == true).then_some(())
        };
        eventually("progress to show every row", all_read).await;
        let waiting =
            "select 1 from pg_locks where not granted and relation = 'recon.statements'::regclass";
        let held_up = async || sqlx::query(waiting).fetch_optional(&mut *hold).await.unwrap();
        eventually("the import to be held up", held_up).await;
        stack.signal("recon", Signal::SIGKILL);
    };
    let (interrupted, ()) = tokio::join!(commit(&acme, &stored), kill);
    interrupted.unwrap_err();
    hold.rollback().await.unwrap();

    let _recon = stack.revive(Peer::Recon).await;
    let listed = eventually("recon to answer", async || acme.api.get("/accounts").await.ok()).await;
    assert_eq!((held(&acme).await, listed), ((0, 0), json!({"accounts": []})));
    assert_eq!(counts(&commit(&acme, &stored).await.unwrap()), [10_000, 0, 0]);
    assert_eq!(held(&acme).await, (10_000, 1_250_000));
}
