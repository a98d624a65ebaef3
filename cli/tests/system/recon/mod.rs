//! Reconciliation, from the first pass to the locked period.

mod agents;
mod close;
mod entries;
mod exceptions;
mod jobs;
mod matching;
mod races;

use domain::{Error, Role};
use serde_json::{Value, json};

use crate::harness::{Member, Stack, Tenant, eventually};

const HEADER: &str = "date,amount,currency,counterparty,reference\n";

/// One account's books, the people who work on them, and their agents.
struct Books<'a> {
    tenant: Tenant<'a>,
    accountant: Member,
    controller: Member,
}

impl Books<'static> {
    async fn new(bank: &[&str], ledger: &[&str]) -> Self {
        Books::on(Stack::shared().await, bank, ledger).await
    }
}

impl<'a> Books<'a> {
    /// A row is `date,amount,counterparty,reference`.
    async fn on(stack: &'a Stack, bank: &[&str], ledger: &[&str]) -> Self {
        let tenant = stack.tenant().await;
        let accountant = tenant.member(Role::Accountant).await;
        let books = Self { controller: tenant.member(Role::Controller).await, accountant, tenant };
        for (kind, rows) in [("statement", bank), ("ledger", ledger)] {
            if !rows.is_empty() {
                books.import(kind, rows).await.unwrap();
            }
        }
        books
    }

    async fn import(&self, kind: &str, rows: &[&str]) -> Result<Value, Error> {
        let rows = rows.iter().map(|row| {
            let cells = Vec::from_iter(row.splitn(3, ','));
            format!("{},{},EUR,{}\n", cells[0], cells[1], cells[2])
        });
        let file = HEADER.to_owned() + &rows.collect::<String>();
        let imported = self.tenant.api.0.import(kind, &[("account", "Main")], file.into()).await;
        imported.map_err(|refusal| refusal.downcast().unwrap())
    }

    async fn undo(&self, import: &Value) -> Result<Value, Error> {
        self.tenant.api.post(&format!("/imports/{}/undo", text(&import["id"])), json!({})).await
    }

    /// Calls a tool as the accountant's agent.
    async fn try_call(&self, tool: &str, arguments: Value) -> Result<Value, Error> {
        self.accountant.agent.call(tool, arguments).await
    }

    async fn call(&self, tool: &str, arguments: Value) -> Value {
        self.try_call(tool, arguments).await.unwrap_or_else(|refusal| panic!("{tool}: {refusal:?}"))
    }

    async fn pass(&self) -> Value {
        eventually("the pass to finish", async || {
            Some(self.call("run_recon_pass", json!({})).await).filter(|it| it["status"] == "done")
        })
        .await
    }

    /// A person lets the engine confirm what the policy allows.
    async fn clear_safe_matches(&self) {
        self.controller.browser.post("/console/recon/passes", &[("confirm", "true")]).await;
        self.passes_finish().await;
    }

    async fn passes_finish(&self) {
        eventually("passes to finish", async || {
            self.tenant.api.get("/recon/status").await.unwrap()["running_pass"]
                .is_null()
                .then_some(())
        })
        .await;
    }

    async fn lines(&self, filter: Value) -> Vec<Value> {
        self.call("search_lines", filter).await["rows"].as_array().unwrap().clone()
    }

    /// The oldest line of this side and amount.
    async fn line(&self, side: &str, amount: &str) -> Value {
        let mut found = self.lines(json!({"side": side, "amount": amount})).await.into_iter();
        found.find(|line| line["amount"] == amount).unwrap_or_else(|| panic!("no {side} {amount}"))
    }

    async fn id(&self, side: &str, amount: &str) -> Value {
        self.line(side, amount).await["line_id"].take()
    }

    async fn propose(&self, bank: &str, ledger: &str, mut more: Value) -> Result<Value, Error> {
        more["bank_line_ids"] = json!([self.id("bank", bank).await]);
        more["ledger_line_ids"] = json!([self.id("ledger", ledger).await]);
        self.try_call("propose_match", more).await
    }

    /// The accountant's agent asks, and the controller approves.
    async fn approved(&self, tool: &str, arguments: Value) -> Value {
        let pending = self.call(tool, arguments).await;
        self.approve(&self.controller, &pending).await.unwrap();
        pending
    }

    async fn matched(&self, bank: &str, ledger: &str, more: Value) -> Value {
        let id = self.propose(bank, ledger, more).await.unwrap()["match_id"].take();
        self.approved("confirm_match", json!({"match_id": id})).await;
        id
    }

    async fn approve(&self, by: &Member, pending: &Value) -> Result<String, String> {
        self.decide(by, pending, "approve").await
    }

    async fn decide(&self, by: &Member, pending: &Value, step: &str) -> Result<String, String> {
        let id = text(&pending["approval_id"]);
        let shown = self.tenant.api.get(&format!("/approvals/{id}")).await.unwrap();
        let path = format!("/console/approvals/{id}/{step}");
        by.browser.submit(&path, &[("digest", text(&shown["digest"])), ("reason", "Not so")]).await
    }

    /// Submits a form that asks for approval, as the accountant, and has the controller approve.
    async fn approved_form(&self, path: &str, fields: &[(&str, &str)]) {
        let next = self.accountant.browser.post(path, fields).await.location;
        let id =
            next.strip_prefix("/console/approvals/").unwrap_or_else(|| panic!("refused: {next}"));
        self.approve(&self.controller, &json!({"approval_id": id})).await.unwrap();
    }

    async fn adopt(&self, yaml: &str) {
        let pending = self.tenant.api.post("/policy/proposals", json!({"yaml": yaml})).await;
        self.approve(&self.tenant.admin, &pending.unwrap()).await.unwrap();
    }

    async fn dossier(&self, id: &Value) -> Value {
        let name = if text(id).starts_with("mat_") { "match_id" } else { "line_id" };
        self.call("investigate_exception", json!({name: id})).await
    }

    async fn status_of(&self, match_id: &Value) -> Value {
        self.dossier(match_id).await["matches"][0]["status"].take()
    }

    async fn open_at(&self, date: &str, bank: &str, ledger: &str) -> Result<Value, Error> {
        let opening = json!({"account": "Main", "date": date, "bank_balance": bank, "ledger_balance": ledger});
        self.tenant.api.put("/recon/opening", opening).await
    }

    async fn statement(&self, as_of: &str) -> Value {
        self.call("generate_close_summary", json!({"as_of": as_of})).await["statements"][0].take()
    }

    /// The references of the lines that are matched, in the order of their dates.
    async fn matched_references(&self) -> Vec<String> {
        let query = sqlx::query_scalar(
            "select reference from recon.lines line where tenant_id = $1 and amount_minor =
               (select sum(amount_minor) from recon.allocations where line_id = line.id)
              order by date, side, reference",
        );
        query.bind(self.tenant.id).fetch_all(&mut self.tenant.stack.sql().await).await.unwrap()
    }

    async fn count_in_log(&self, action: &str) -> usize {
        // A query first moves what the engine has recorded from the outbox into the log.
        self.controller.agent.call("query_audit", json!({})).await.unwrap();
        self.tenant.log().await.iter().filter(|record| record.action == action).count()
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

/// Each row's value of one field.
fn column(rows: &Value, field: &str) -> Vec<Value> {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

/// Distinct pairs that any matcher is sure of, as bank rows and ledger rows alike.
fn plain_rows(count: usize) -> Vec<String> {
    let row = |at: usize| {
        let (day, cents) = (at % 28 + 1, 1_013 + at * 37);
        format!(
            "2026-06-{day:02},{}.{:02},Customer {},INV-{}",
            cents / 100,
            cents % 100,
            at % 97,
            100_000 + at * 7
        )
    };
    (0..count).map(row).collect()
}

fn borrowed(rows: &[String]) -> Vec<&str> {
    rows.iter().map(String::as_str).collect()
}
