//! Importing files, and the bank accounts that they fill. Each kind of file belongs to a service,
//! and the console gathers them.

mod accounts;
mod api;
mod detail;
mod flow;
mod forms;
mod history;
mod mapping;
mod outcome;

use domain::{Money, Scope};
use ui::{Markup, Tone, html};
use wire::common;

use crate::Routes;

const PATH: &str = "/console/imports";
const IMPORT: &[Scope] = &[Scope::Import];
/// A file's own words are outside text.
const READ: &[Scope] = &[Scope::ReconRead, Scope::TextRead];

pub fn routes(routes: &mut Routes) {
    routes.page(PATH, "imports.list", READ, history::show);
    routes.page("/console/imports/{id}", "imports.show", READ, detail::show);
    routes.page("/console/imports/{id}/file", "imports.download", READ, api::download);
    routes.upload(PATH, "imports.upload", IMPORT, forms::upload);
    routes.form("/console/imports/{id}/settings", "imports.configure", IMPORT, forms::configure);
    routes.form("/console/imports/{id}/commit", "imports.run", IMPORT, forms::commit);
    routes.form("/console/imports/{id}/undo", "imports.undo", IMPORT, forms::undo);
    routes.form("/console/imports/{id}/discard", "imports.discard", IMPORT, forms::discard);
    let forget = "/console/import-mappings/{id}/forget";
    routes.form(forget, "imports.forget_mapping", IMPORT, forms::forget_mapping);
    accounts::routes(routes);
    api::routes(routes);
}

fn money(amount: &Option<common::Money>) -> Markup {
    html! { @if let Some(Ok(amount)) = amount.as_ref().map(Money::try_from) { (ui::money(amount)) } }
}

fn date(day: Option<&String>) -> Markup {
    html! { @if let Some(Ok(day)) = day.map(|day| day.parse()) { (ui::date(day)) } }
}

fn time(at: &str) -> Markup {
    html! { @if let Ok(at) = at.parse() { (ui::time(at)) } }
}

fn period(from: Option<&String>, to: Option<&String>) -> Markup {
    html! { (date(from)) @if from != to { " to " (date(to)) } }
}

fn balance_check(gap: &Option<common::Money>) -> Markup {
    match gap.as_ref().map(Money::try_from) {
        Some(Ok(Money { minor: 0, .. })) => ui::badge(Tone::Success, "Balances"),
        Some(_) => ui::badge(Tone::Danger, html! { span { "Gap of " (money(gap)) } }),
        None => ui::badge(Tone::Neutral, "Not checked"),
    }
}
