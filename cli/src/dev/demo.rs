//! The demo. Its companies, instruments and prices are fictional, and it goes in through the same
//! doors as a customer's data.

use std::{fmt::Write, fs, path::Path};

use anyhow::{Context, Result};
use chrono::{Datelike, Days, NaiveDate};
use domain::{Clock, Money, Role};
use reqwest::Method;
use serde_json::{Value, json};

use super::{Provisioner, Tenant};
use crate::remote::Remote;

const TENANTS: [(&str, &str, &str); 2] =
    [("acme", "Acme Demo Ltd", "EUR"), ("globex", "Globex Demo Inc", "USD")];

/// Symbol, venue, and price in cents. Only admins and controllers are licensed for XPRM.
const INSTRUMENTS: [(&str, &str, u32); 4] = [
    ("DEMO.A", "XDMO", 12_450),
    ("DEMO.B", "XDMO", 4_815),
    ("DEMO.C", "XDMO", 910),
    ("DEMO.P", "XPRM", 30_275),
];
/// Real venues are licensed too, so that prices which you import can be read at once.
const VENUES_FOR_EVERYONE: [&str; 6] = ["XDMO", "XNAS", "XNYS", "XLON", "XETR", "XPAR"];

const OPENING_CENTS: i64 = 8_425_000;
/// Days ago, cents, counterparty, reference, and which books have it: Bank, Ledger or both.
const LINES: [(u64, i64, &str, &str, &str); 12] = [
    (24, 1_845_000, "Demo Harbour Foods", "INV-2041", "BL"),
    (22, -420_000, "Demo Quayside Property", "RENT-118", "BL"),
    (20, -128_735, "Demo Northlight Energy", "EL-77310", "BL"),
    (18, 731_020, "Demo Fernhill Clinics", "INV-2044", "BL"),
    (15, -3_264_018, "Demo Payroll Bureau", "PAY-0917", "BL"),
    (13, 297_500, "Demo Kestrel Logistics", "INV-2047", "BL"),
    (11, -86_490, "Demo Paperworks", "PO-5521", "BL"),
    (9, 1_208_050, "Demo Harbour Foods", "INV-2052", "BL"),
    (7, -215_000, "Demo Tern Software", "SUB-3390", "BL"),
    (5, -3_500, "Demo Bank", "Account fee", "B"),
    (4, 64_000, "Demo Larch Studio", "Transfer", "B"),
    (3, -192_000, "Demo Osprey Freight", "CHQ-1044", "L"),
];

/// Makes the demo the first time, and afterwards returns the same sign-ins.
pub async fn load(dir: &Path, url: &str) -> Result<Vec<Tenant>> {
    let saved = dir.join("secrets/demo.json");
    if saved.exists() {
        return Ok(serde_json::from_slice(&fs::read(saved)?)?);
    }
    let provisioner = Provisioner::connect(dir).await?;
    let mut tenants = Vec::new();
    for (slug, name, currency) in TENANTS {
        let tenant = provisioner.tenant(slug, name, Role::ALL).await;
        let tenant = tenant.context("cannot make the demo; start afresh with --reset")?;
        fill(url, &tenant, currency).await.context("cannot load the demo data")?;
        tenants.push(tenant);
    }
    devstack::write_private(&saved, serde_json::to_vec(&tenants)?)?;
    Ok(tenants)
}

async fn fill(url: &str, tenant: &Tenant, currency: &str) -> Result<()> {
    let admin = Remote::new(url, &tenant.api_token);
    let licences = (VENUES_FOR_EVERYONE.iter().map(|venue| json!({"venue": venue})))
        .chain([Role::Admin, Role::Controller].map(|role| json!({"role": role})));
    let licences = json!({"licences": licences.collect::<Vec<_>>()});
    admin.send::<Value>(admin.request(Method::POST, "/api/v1/licences").json(&licences)).await?;

    let today = Clock::System.now().date_naive();
    admin.import("prices", &[("file_name", "demo-prices.csv")], prices(today, currency)?).await?;
    for (kind, books, days_earlier) in [("statement", 'B', 0), ("ledger", 'L', 1)] {
        let file_name = format!("demo-{kind}.csv");
        let options = [("account", "Demo operating account"), ("file_name", &file_name)];
        admin
            .import(kind, &options, lines(today - Days::new(days_earlier), books, currency)?)
            .await?;
    }

    // The accountant's agent leaves proposals to review, and one request in the inbox.
    let accountant = tenant.person(Role::Accountant).context("no accountant")?;
    let agent = Remote::new(url, &accountant.token);
    let pass = agent.call_tool("run_recon_pass", json!({})).await?;
    let request = json!({"match_id": pass["proposals"][0]["match_id"], "rationale": "Same amount and invoice number."});
    agent.call_tool("confirm_match", request).await.map(drop)
}

fn prices(today: NaiveDate, currency: &str) -> Result<Vec<u8>> {
    let mut csv =
        String::from("instrument,venue,currency,date,open,high,low,close,bid,ask,volume\n");
    let weekdays = (0..90)
        .map(|ago| today - Days::new(ago))
        .filter(|day| day.weekday().num_days_from_monday() < 5);
    for day in weekdays {
        for (symbol, venue, base) in INSTRUMENTS {
            let wobble = (day.ordinal() * 37 + base) % 41;
            let close = base * (980 + wobble) / 1000;
            let cents =
                [close - wobble, close + 9, close - wobble - 7, close, close - 1, close + 1];
            let figures =
                cents.map(|cents| format!("{}.{:02}", cents / 100, cents % 100)).join(",");
            writeln!(
                csv,
                "{symbol},{venue},{currency},{day},{figures},{}",
                40_000 + wobble * 1371
            )?;
        }
    }
    Ok(csv.into())
}

fn lines(today: NaiveDate, books: char, currency: &str) -> Result<Vec<u8>> {
    let mut csv = String::from("date,amount,balance,currency,counterparty,reference\n");
    let (currency, mut balance) = (currency.parse()?, OPENING_CENTS);
    for (days_ago, cents, counterparty, reference, _) in
        LINES.iter().filter(|line| line.4.contains(books))
    {
        balance += cents;
        let day = today - Days::new(*days_ago);
        let [amount, balance] =
            [*cents, balance].map(|cents| Money::new(cents, currency).decimal());
        writeln!(csv, "{day},{amount},{balance},{currency},{counterparty},{reference}")?;
    }
    Ok(csv.into())
}
