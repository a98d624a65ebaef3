//! Bank accounts, in the console and the admin API.

use axum::{Form, Json, extract::Path, response::Response};
use domain::{AccountId, Result, Scope};
use serde::Deserialize;
use ui::{Button, Column, Field, Markup, Page, Tone, cells, html, icons};
use utoipa_axum::routes;
use wire::{
    Link,
    books::{
        Account, AccountDetail, AccountFields, AccountList, AccountStatement, GetAccountRequest,
        ListAccountsRequest, SaveAccountRequest, books_client::BooksClient,
    },
};

use super::{IMPORT, balance_check, date, money, period};
use crate::{Reply, Routes, Visit};

const PATH: &str = "/console/accounts";

pub fn routes(routes: &mut Routes) {
    const READ: &[Scope] = &[Scope::ReconRead];
    routes.page(PATH, "accounts.list", READ, list_page);
    routes.page("/console/accounts/{id}", "accounts.show", READ, account_page);
    routes.form(PATH, "accounts.create", IMPORT, submit);
    routes.form("/console/accounts/{id}", "accounts.change", IMPORT, submit);
    routes.api("accounts.list", READ, routes!(list));
    routes.api("accounts.show", READ, routes!(show));
    routes.api("accounts.create", IMPORT, routes!(create));
    routes.api("accounts.change", IMPORT, routes!(change));
}

fn books(visit: &Visit) -> BooksClient<Link> {
    BooksClient::new(visit.links().recon.clone())
}

async fn save(visit: &Visit, id: Option<String>, fields: AccountFields) -> Result<Account> {
    let request = visit.request(SaveAccountRequest { id, fields: Some(fields) });
    Ok(books(visit).save_account(request).await?.into_inner())
}

/// List bank accounts
#[utoipa::path(get, path = "/api/v1/accounts", responses((status = 200, body = AccountList)))]
async fn list(visit: Visit) -> Reply<Json<AccountList>> {
    Ok(Json(books(&visit).list_accounts(visit.request(ListAccountsRequest {})).await?.into_inner()))
}

/// Show a bank account, with its statements and any break between them
#[utoipa::path(get, path = "/api/v1/accounts/{id}", params(("id" = String, Path)), responses((status = 200, body = AccountDetail)))]
async fn show(visit: Visit, Path(id): Path<String>) -> Reply<Json<AccountDetail>> {
    Ok(Json(books(&visit).get_account(visit.request(GetAccountRequest { id })).await?.into_inner()))
}

/// Add a bank account
#[utoipa::path(post, path = "/api/v1/accounts", responses((status = 200, body = Account)))]
async fn create(visit: Visit, Json(fields): Json<AccountFields>) -> Reply<Json<Account>> {
    Ok(Json(save(&visit, None, fields).await?))
}

/// Change a bank account's name, number or entity
#[utoipa::path(patch, path = "/api/v1/accounts/{id}", params(("id" = String, Path)), responses((status = 200, body = Account)))]
async fn change(
    visit: Visit,
    Path(id): Path<String>,
    Json(fields): Json<AccountFields>,
) -> Reply<Json<Account>> {
    Ok(Json(save(&visit, Some(id), fields).await?))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Submitted {
    name: String,
    number: String,
    currency: String,
    entity: String,
}

async fn submit(
    visit: Visit,
    id: Option<Path<AccountId>>,
    Form(form): Form<Submitted>,
) -> Response {
    let Submitted { name, number, currency, entity } = form;
    let id = id.map(|Path(id)| id.to_string());
    let back = id.as_ref().map_or(PATH.to_owned(), |id| format!("{PATH}/{id}"));
    match save(&visit, id, AccountFields { name, number, currency, entity }).await {
        Ok(account) => visit.done(&format!("{PATH}/{}", account.id), "The account was saved."),
        Err(error) => visit.refused(&back, error),
    }
}

async fn list_page(visit: Visit) -> Reply {
    let Json(AccountList { accounts }) = list(visit.clone()).await?;
    let row = |account: &Account| {
        cells![
            html! {
                a href={ (PATH) "/" (account.id) } { (account.name) }
                span.sub { (account.currency) " " (account.number()) }
            },
            account.entity,
            html! { (money(&account.balance)) span.sub { (date(account.balance_date.as_ref())) } },
            date(account.bank_until.as_ref()),
            date(account.ledger_until.as_ref()),
            continuity(account),
        ]
    };
    let columns = [
        Column::Text("Account"),
        Column::Text("Entity"),
        Column::Number("Bank balance"),
        Column::Text("Statements to"),
        Column::Text("Ledger to"),
        Column::Text("Check"),
    ];
    let table = match accounts.is_empty() {
        true => ui::empty_state(
            icons::LuLandmark,
            "No accounts yet",
            "Importing a statement creates its account.",
        ),
        false => ui::table("Accounts", columns, accounts.iter().map(row)),
    };
    let body = html! {
        (ui::card("Bank accounts", table))
        @if visit.caller.may(Scope::Import) { (ui::card("Add an account", form(&visit, None))) }
    };
    Ok(visit.page(Page::new("Accounts", body)))
}

async fn account_page(visit: Visit, id: Path<String>) -> Reply {
    let Json(AccountDetail { account, statements }) = show(visit.clone(), id).await?;
    let account = account.unwrap_or_default();
    let row = |statement: &AccountStatement| {
        let period = period(statement.from.as_ref(), statement.to.as_ref());
        let side = if statement.side == "bank" { "Statement" } else { "Ledger" };
        cells![
            html! {
                @if visit.caller.may(Scope::TextRead) { a href={ (super::PATH) "/" (statement.import_id) } { (side) } }
                @else { (side) }
                span.sub { (period) }
            },
            money(&statement.opening),
            html! { (money(&statement.total)) span.sub { "Count: " (ui::number(statement.lines)) } },
            money(&statement.closing),
            balance_check(&statement.gap),
        ]
    };
    let columns = [
        Column::Text("Period"),
        Column::Number("Opening"),
        Column::Number("Lines"),
        Column::Number("Closing"),
        Column::Text("Check"),
    ];
    let table = match statements.is_empty() {
        true => ui::empty_state(
            icons::LuUpload,
            "Nothing has been imported",
            "Import a statement or a ledger for it.",
        ),
        false => ui::table("Statements and ledgers", columns, statements.iter().map(row)),
    };
    let body = html! {
        @if !account.breaks.is_empty() {
            (ui::notice(Tone::Warning, html! { @for found in &account.breaks { p { (found) } } }))
        }
        (ui::card("Statements and ledgers", table))
        @if visit.caller.may(Scope::Import) { (ui::card("Details", form(&visit, Some(&account)))) }
    };
    let description = format!("{} · {} {}", account.entity, account.currency, account.number());
    let page = Page::new(&account.name, body).back("Accounts", PATH).description(description);
    Ok(visit.page(page.status(continuity(&account))))
}

fn continuity(account: &Account) -> Markup {
    match account.breaks.len() {
        0 if account.bank_until.is_none() => ui::badge(Tone::Neutral, "No statement"),
        0 => ui::badge(Tone::Success, "No gap"),
        1 => ui::badge(Tone::Warning, "1 gap"),
        count => ui::badge(Tone::Warning, format!("{count} gaps")),
    }
}

fn form(visit: &Visit, account: Option<&Account>) -> Markup {
    let action = account.map_or(PATH.to_owned(), |account| format!("{PATH}/{}", account.id));
    let Account { name, entity, number, .. } = account.cloned().unwrap_or_default();
    let fields = html! {
        div.columns {
            (Field::text("name", "Name").value(name).required())
            (Field::text("number", "IBAN or number").placeholder(&number.unwrap_or_default()).hint("Statements find it by this."))
            @if account.is_none() { (Field::text("currency", "Currency").required().hint("A code such as EUR.")) }
            (Field::text("entity", "Legal entity").value(entity).hint("A new name creates one."))
        }
        div.row { (Button::secondary(if account.is_some() { "Save" } else { "Add account" })) }
    };
    ui::post_form(&action, &visit.csrf, fields)
}
