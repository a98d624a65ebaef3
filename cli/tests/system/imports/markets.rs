use super::*;
use crate::harness::Stack;

#[tokio::test]
async fn a_corrected_price_is_quoted_at_once_and_undoing_restores_the_old_one() {
    let acme = Stack::shared().await.tenant().await;
    acme.api.post("/licences", json!({"licences": [{}]})).await.unwrap();
    let listing = [("instrument", "ONE"), ("venue", "XDMO"), ("currency", "EUR")];
    let import = async |close| {
        let file = format!("Date,Close\n2026-03-02,10.25\n2026-03-03,{close}\n");
        acme.import("prices", &listing, file).await
    };
    let last = async || {
        let ask = json!({"instruments": ["ONE"], "as_of": "2026-03-03"});
        acme.admin.agent.call("get_quotes", ask).await.unwrap()["rows"][0]["last"].clone()
    };
    let first = import("10.50").await;
    assert_eq!((counts(&first), last().await), ([2, 0, 0], json!("10.50")));
    let correction = import("10.75").await;
    assert_eq!((counts(&correction), last().await), ([1, 1, 0], json!("10.75")));

    undo(&acme, &first).await.unwrap_err();
    undo(&acme, &correction).await.unwrap();
    assert_eq!(last().await, "10.50");
    undo(&acme, &first).await.unwrap();
    assert_eq!(last().await, Value::Null);
}

#[tokio::test]
async fn rates_count_by_cell_and_a_second_load_adds_none() {
    let acme = Stack::shared().await.tenant().await;
    let file = "Date,USD,GBP,CYP,\n2026-03-03,1.0842,0.8551,N/A,\n2026-03-02,1.0831,0.8547,N/A,\n";
    assert_eq!(counts(&acme.import("fx-rates", &[], file).await), [4, 0, 0]);
    assert_eq!(counts(&acme.import("fx-rates", &[], file).await), [0, 4, 0]);
}
