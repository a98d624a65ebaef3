//! Prices and rates, under licences.

use domain::{Code, Role};
use serde_json::{Value, json};

use crate::harness::{Agent, Stack, Tenant};

const PRICES: &str = "instrument,venue,currency,date,open,high,low,close,bid,ask,volume
ONE,XDMO,EUR,2026-12-03,10.00,10.90,9.95,10.50,10.49,10.51,1200
ONE,XDMO,EUR,2026-12-04,10.50,11.25,10.40,11.123456,11.12,11.13,900
ONE,XDMO,EUR,2026-12-07,11.10,12.00,11.00,12.00,11.99,12.01,800
TWO.P,XPRM,USD,2026-12-04,5.00,5.00,5.00,5.00,4.99,5.01,10
";

/// A tenant with [`PRICES`], where everyone is licensed for XDMO alone.
pub async fn tenant_with_prices(stack: &Stack) -> Tenant<'_> {
    let tenant = stack.tenant().await;
    tenant.import("prices", &[], PRICES).await;
    tenant.api.post("/licences", json!({"licences": [{"venue": "XDMO"}]})).await.unwrap();
    tenant
}

pub async fn quotes(agent: &Agent, instruments: &[&str]) -> domain::Result<Value> {
    agent.call("get_quotes", json!({"instruments": instruments, "as_of": "2026-12-06"})).await
}

#[tokio::test]
async fn a_sunday_gets_fridays_exact_prices_and_says_so() {
    let acme = tenant_with_prices(Stack::shared().await).await;
    let arguments = json!({"instruments": ["ONE", "ONE"], "asOf": "2026-12-06", "depth": "ohlc"});
    assert_eq!(
        acme.admin.agent.call("get_quotes", arguments).await.unwrap(),
        json!({"as_of": "2026-12-06", "denied": [], "rows": [{
            "instrument": "ONE", "venue": "XDMO", "currency": "EUR", "date": "2026-12-04",
            "open": "10.50", "high": "11.25", "low": "10.40", "close": "11.123456",
            "bid": "11.12", "ask": "11.13", "last": "11.123456", "volume": "900",
        }]})
    );
    let too_early = json!({"instruments": ["ONE"], "as_of": "2026-12-02"});
    let reply = acme.admin.agent.call("get_quotes", too_early).await.unwrap();
    assert_eq!(reply["denied"], json!([{"instrument": "ONE", "reason": "no_price"}]));
}

#[tokio::test]
async fn a_licence_decides_each_call_even_for_a_cached_quote() {
    let acme = tenant_with_prices(Stack::shared().await).await;
    let (analyst, viewer) = (acme.member(Role::Analyst).await, acme.member(Role::Viewer).await);
    assert_eq!(
        quotes(&analyst.agent, &["ONE", "TWO.P", "NONE"]).await.unwrap()["denied"],
        json!([
            {"instrument": "TWO.P", "reason": "not_entitled"},
            {"instrument": "NONE", "reason": "unknown_instrument"},
        ])
    );
    let sees = async |agent| quotes(agent, &["TWO.P"]).await.unwrap()["rows"] != json!([]);
    let grant = async |ends_on| {
        let licence = json!({"person_id": analyst.id, "venue": "XPRM", "ends_on": ends_on});
        acme.api.post("/licences", json!({"licences": [licence]})).await.unwrap()
    };

    grant("2020-01-01").await;
    assert!(!sees(&analyst.agent).await, "it has ended");
    let granted = grant("2999-01-01").await;
    assert!(sees(&analyst.agent).await && !sees(&viewer.agent).await);
    let id = granted["licences"][0]["id"].as_str().unwrap();
    acme.api.delete(&format!("/licences/{id}")).await.unwrap();
    assert!(!sees(&analyst.agent).await);
}

#[tokio::test]
async fn a_correction_replaces_a_cached_price_and_no_other_tenants() {
    let stack = Stack::shared().await;
    let (acme, globex) = (tenant_with_prices(stack).await, tenant_with_prices(stack).await);
    let last = async |tenant: &Tenant<'_>| {
        quotes(&tenant.admin.agent, &["ONE"]).await.unwrap()["rows"][0]["last"].clone()
    };
    assert_eq!(last(&acme).await, "11.123456");

    acme.import(
        "prices",
        &[],
        "instrument,venue,currency,date,close\nONE,XDMO,EUR,2026-12-04,11.20\n",
    )
    .await;

    assert_eq!([last(&acme).await, last(&globex).await], ["11.20", "11.123456"]);
}

#[tokio::test]
async fn a_tenant_with_thousands_of_instruments_gets_the_same_answers() {
    let acme = tenant_with_prices(Stack::shared().await).await;
    let before = quotes(&acme.admin.agent, &["ONE", "TWO.P", "NONE"]).await.unwrap();
    let more: String = (0..2100).map(|n| format!("S{n},XDMO,EUR,2026-12-04,1.50\n")).collect();
    acme.import("prices", &[], format!("instrument,venue,currency,date,close\n{more}")).await;

    assert_eq!(quotes(&acme.admin.agent, &["ONE", "TWO.P", "NONE"]).await.unwrap(), before);
    assert_eq!(quotes(&acme.admin.agent, &["S2099"]).await.unwrap()["rows"][0]["last"], "1.50");
}

#[tokio::test]
async fn fifty_instruments_are_answered_and_fifty_one_refused() {
    let acme = Stack::shared().await.tenant().await;
    let symbols: Vec<String> = (0..51).map(|n| format!("S{n}")).collect();
    let symbols: Vec<&str> = symbols.iter().map(String::as_str).collect();
    assert!(quotes(&acme.admin.agent, &symbols[..50]).await.is_ok());
    let refusal = quotes(&acme.admin.agent, &symbols).await.unwrap_err();
    assert_eq!(refusal.code, Code::InvalidArguments);
    assert_eq!(refusal.message, "`instruments` has more than 50 items");
}

#[tokio::test]
async fn rates_are_exact_against_the_euro_and_crossed_against_others() {
    let acme = Stack::shared().await.tenant().await;
    acme.import(
        "fx-rates",
        &[],
        "Date,USD,GBP,ISK,\n2026-12-07,1.3,0.9,N/A,\n2026-12-04,1.2000,0.85,N/A,\n",
    )
    .await;
    let rates = async |arguments| acme.admin.agent.call("get_fx_rates", arguments).await;

    assert_eq!(
        rates(json!({"as_of": "2026-12-06"})).await.unwrap(),
        json!({"as_of": "2026-12-06", "date": "2026-12-04", "base": "EUR", "missing": [],
               "rows": [{"currency": "GBP", "rate": "0.85"}, {"currency": "USD", "rate": "1.2000"}]})
    );
    let crossed =
        rates(json!({"as_of": "2026-12-06", "base": "usd", "currencies": ["GBP", "ISK"]}))
            .await
            .unwrap();
    assert_eq!(crossed["rows"], json!([{"currency": "GBP", "rate": "0.7083333333"}]));
    assert_eq!(crossed["missing"], json!(["ISK"]));
    assert_eq!(
        rates(json!({"as_of": "2026-12-06", "base": "ISK"})).await.unwrap_err().code,
        Code::NotFound
    );
}
