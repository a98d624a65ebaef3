//! The form that corrects how a file is read.

use domain::{Error, Result};
use ui::{Button, Column, Field, Markup, cells, html};
use wire::import::{Import, Layout, Settings};

use super::{PATH, flow, history};
use crate::Visit;

type Choices = &'static [(&'static str, &'static str)];

/// Each option with its label, and its choices if it has a fixed few.
const OPTIONS: &[(&str, &str, Choices)] = &[
    (
        "date_format",
        "Dates",
        &[("dmy", "Day first"), ("mdy", "Month first"), ("ymd", "Year first")],
    ),
    ("decimal", "Decimal mark", &[("point", "Point: 1,234.50"), ("comma", "Comma: 1.234,50")]),
    ("sign", "A positive amount is", &[("in-positive", "Money in"), ("out-positive", "Money out")]),
    ("fee", "A fee column is", &[("included", "Inside the amount"), ("separate", "On top of it")]),
    (
        "delimiter",
        "Separator",
        &[("comma", "Comma"), ("semicolon", "Semicolon"), ("tab", "Tab"), ("pipe", "Pipe")],
    ),
    ("header_row", "Header row", &[]),
    ("sheet", "Sheet", &[]),
    ("encoding", "Encoding", &[]),
];
const AUTOMATIC: &str = "Find from the file";

pub fn form(visit: &Visit, import: &Import) -> Markup {
    let settings = import.settings.clone().unwrap_or_default();
    let value = |name: &str| settings.options.get(name).map_or("", String::as_str);
    let option = |&(name, label, choices): &(&str, &str, Choices)| match choices {
        [] => Field::text(name, label).placeholder(AUTOMATIC).value(value(name)),
        _ => {
            let choices = [("", AUTOMATIC)].into_iter().chain(choices.iter().copied());
            Field::select(name, label, choices).value(value(name))
        }
    };
    // A file that was refused may be a table whose header was not found.
    let is_table = import.layout.is_some() || import.outcome.is_none();
    let fields = html! {
        div.columns {
            @if flow::has_lines(&import.kind) {
                (Field::text("account", "Account").value(settings.account()).hint("A name or number. A new one is created."))
            }
            (Field::text("currency", "Currency").value(value("currency")).hint("Used where the file gives none."))
        }
        @if import.kind == "prices" {
            (history::listing_fields(settings.instrument.as_deref(), settings.venue.as_deref()))
        }
        @if is_table {
            @if let Some(layout) = &import.layout { (columns(layout)) }
            @for row in OPTIONS.chunks(4) { div.columns { @for each in row { (option(each)) } } }
            (Field::checkbox("save_mapping", "Remember this for files with the same header", settings.save_mapping))
        }
        div.row { (Button::secondary("Preview again")) }
    };
    let form = ui::post_form(&format!("{PATH}/{}/settings", import.id), &visit.csrf, fields);
    let description = match import.layout.as_ref().is_some_and(|layout| layout.saved_mapping) {
        true => "A mapping that was saved for this header has been applied.",
        false => "Correct anything that was taken wrongly.",
    };
    html! { (ui::card("How the file is read", form).description(description)) }
}

fn columns(layout: &Layout) -> Markup {
    let row = |(index, column): (usize, &wire::import::Column)| {
        let number = index + 1;
        let fields = layout.fields.iter().map(|field| (field.as_str(), field.replace('_', " ")));
        let choices = [("", "not read".to_owned())].into_iter().chain(fields);
        let label = format!("Read column {number} as");
        cells![
            html! { @if column.header.is_empty() { "Column " (number) } @else { bdi { (column.header) } } },
            html! { @if !column.examples.is_empty() { (ui::outside_text(&column.examples.join(" · "))) } },
            Field::select(&format!("field.{number}"), &label, choices)
                .value(column.field())
                .label_hidden(),
        ]
    };
    let headings = [Column::Text("Column"), Column::Text("Examples"), Column::Text("Read as")];
    ui::table("Columns", headings, layout.columns.iter().enumerate().map(row))
}

/// The submitted form as settings. Only the columns that the person changed become options.
pub fn settings(import: &Import, form: Vec<(String, String)>) -> Result<Settings> {
    let (chosen, rest): (Vec<_>, Vec<_>) =
        form.into_iter().partition(|(name, _)| name.starts_with("field."));
    let earlier = import.settings.clone().unwrap_or_default();
    let mut settings = flow::settings(rest.into_iter().filter(|(name, _)| name != ui::CSRF_FIELD))?;
    settings.reconcile = earlier.reconcile;
    settings
        .options
        .extend(earlier.options.into_iter().filter(|(name, _)| name.starts_with("column.")));
    let Some(layout) = import.layout.as_ref().filter(|_| !chosen.is_empty()) else {
        return Ok(settings);
    };
    for field in &layout.fields {
        let numbered = (1..).zip(&layout.columns).filter(|(_, column)| column.field() == field);
        let before: Vec<_> = numbered.map(|(number, _): (u32, _)| number.to_string()).collect();
        let after = chosen.iter().filter(|(_, chosen)| chosen == field);
        let after: Vec<_> = after.map(|(name, _)| name.trim_start_matches("field.")).collect();
        let column = match after[..] {
            _ if after == before => continue,
            [] => "none",
            [one] => one,
            _ => return Err(Error::invalid(format!("Choose one column to read as {field}."))),
        };
        settings.options.insert(format!("column.{field}"), column.to_owned());
    }
    Ok(settings)
}
