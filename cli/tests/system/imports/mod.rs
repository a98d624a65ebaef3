//! Importing files: through the admin API, the command line and the console.

mod command;
mod console;
mod faults;
mod markets;
mod samples;
mod statements;

use domain::Error;
use serde_json::{Value, json};

use crate::harness::Tenant;

const MAIN: &[(&str, &str)] = &[("account", "Main")];

/// Each row is a date, an amount in euros and a description.
fn csv(rows: &[&str]) -> String {
    let rows = rows.iter().map(|row| format!("{row},EUR\n"));
    format!("Date,Amount,Description,Currency\n{}", rows.collect::<String>())
}

/// One day of March 2026 with one credit, in whole euros.
fn mt940(day: u32, opening: u32, credit: u32, closing: u32) -> String {
    format!(
        ":20:DAY{day}\n:25:NL91ABNA0417164300\n:28C:{day}/1\n:60F:C2603{day:02}EUR{opening},00\n\
         :61:2603{day:02}C{credit},00NTRFNONREF\n:86:Invoice {day}\n:62F:C2603{day:02}EUR{closing},00\n"
    )
}

async fn attempt(
    tenant: &Tenant<'_>,
    kind: &str,
    options: &[(&str, &str)],
    file: impl Into<Vec<u8>>,
) -> Result<Value, Error> {
    let imported = tenant.api.0.import(kind, options, file.into()).await;
    imported.map_err(|refusal| refusal.downcast().unwrap())
}

/// Uploads a statement for the account Main and previews it, without committing.
async fn preview(tenant: &Tenant<'_>, file: String) -> Value {
    let request = tenant.api.0.request(reqwest::Method::POST, "/api/v1/imports");
    let request = request.query(&[("kind", "statement")]).query(MAIN).body(file);
    tenant.api.0.send(request).await.unwrap()
}

async fn commit(tenant: &Tenant<'_>, import: &Value) -> Result<Value, Error> {
    let run = tenant.api.post("/imports/run", json!({"ids": [import["id"]], "commit": true})).await;
    run.map(|mut run| run["imports"][0].take())
}

async fn undo(tenant: &Tenant<'_>, import: &Value) -> Result<Value, Error> {
    tenant.api.post(&format!("{}/undo", path(import)), json!({})).await
}

fn path(import: &Value) -> String {
    format!("/imports/{}", import["id"].as_str().unwrap())
}

/// Imported, duplicate and rejected, which must add up to the rows read.
fn counts(import: &Value) -> [u64; 3] {
    let count = |name| import["outcome"][name].as_u64().unwrap();
    let counts = ["imported", "duplicate", "rejected"].map(count);
    assert_eq!(count("rows_read"), counts.iter().sum::<u64>());
    counts
}

/// The number and the sum, in minor units, of the tenant's lines.
async fn held(tenant: &Tenant<'_>) -> (i64, i64) {
    let held = "select count(*), coalesce(sum(amount_minor), 0)::bigint
                  from recon.lines where tenant_id = $1";
    sqlx::query_as(held).bind(tenant.id).fetch_one(&mut tenant.stack.sql().await).await.unwrap()
}

async fn accounts(tenant: &Tenant<'_>) -> Vec<Value> {
    tenant.api.get("/accounts").await.unwrap()["accounts"].as_array().unwrap().clone()
}
