//! What a preview found or a commit did.

use ui::{Column, Markup, Tone, cells, html};
use wire::import::{LeftOut, Outcome, Statement};

use super::{balance_check, money, period};

pub fn figures(outcome: &Outcome) -> Markup {
    let unless_none = |count, note| html! { @if count > 0 { (ui::number(count)) " " (note) } };
    let skipped = unless_none(outcome.skipped, "more skipped as totals, notes or pending");
    html! {
        (ui::stats(html! {
            (ui::stat("Rows read", ui::number(outcome.rows_read), skipped))
            (ui::stat("New", ui::number(outcome.imported), unless_none(outcome.replaced, "are corrections")))
            (ui::stat("Duplicate", ui::number(outcome.duplicate), "Already imported"))
            (ui::stat("Rejected", ui::number(outcome.rejected), "Cannot be read"))
        }))
        @if !outcome.warnings.is_empty() {
            (ui::notice(Tone::Warning, html! { @for warning in &outcome.warnings { p { (warning) } } }))
        }
    }
}

pub fn details(outcome: &Outcome) -> Markup {
    html! {
        @if !outcome.statements.is_empty() { (ui::card("Balances", statements(&outcome.statements))) }
        @if !outcome.left_out.is_empty() { (ui::card("Rows left out", left_out(&outcome.left_out))) }
    }
}

pub fn sample(outcome: &Outcome) -> Markup {
    let Some((headings, rows)) = outcome.sample.split_first() else { return html! {} };
    let is_text = |heading: &str| ["Counterparty", "Reference", "Description"].contains(&heading);
    let is_number = |heading: &str| ["Row", "Amount", "Close", "For one euro"].contains(&heading);
    let table = html! {
        div.table role="region" aria-label="First rows" tabindex="0" { table {
            thead { tr { @for heading in &headings.cells {
                th.number[is_number(heading)] scope="col" { (heading) }
            } } }
            tbody { @for row in rows { tr { @for (cell, heading) in row.cells.iter().zip(&headings.cells) {
                td.number[is_number(heading)].nowrap[!is_text(heading)] {
                    @if is_text(heading) && !cell.is_empty() { (ui::outside_text(cell)) } @else { (cell) }
                }
            } } } }
        } }
    };
    html! { (ui::card("First rows", table).description("As they were understood.")) }
}

fn statements(statements: &[Statement]) -> Markup {
    let row = |statement: &Statement| {
        let name = &statement.account_name;
        cells![
            html! {
                @if let Some(id) = &statement.account_id { a href={ "/console/accounts/" (id) } { (name) } }
                @else { (name) }
                @if statement.new_account { " " (ui::badge(Tone::Info, "New")) }
                span.sub { (period(statement.from.as_ref(), statement.to.as_ref())) }
            },
            money(&statement.opening),
            money(&statement.total),
            money(&statement.closing),
            balance_check(&statement.gap),
        ]
    };
    let columns = [
        Column::Text("Account"),
        Column::Number("Opening"),
        Column::Number("Lines"),
        Column::Number("Closing"),
        Column::Text("Check"),
    ];
    ui::table("Balances", columns, statements.iter().map(row))
}

fn left_out(rows: &[LeftOut]) -> Markup {
    let row = |row: &LeftOut| {
        let (tone, label) =
            if row.rejected { (Tone::Danger, "Rejected") } else { (Tone::Neutral, "Skipped") };
        cells![row.row, ui::badge(tone, label), row.reason]
    };
    let columns = [Column::Number("Row"), Column::Text("Outcome"), Column::Text("Why")];
    ui::table("Rows left out", columns, rows.iter().map(row))
}
