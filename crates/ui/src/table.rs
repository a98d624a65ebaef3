use maud::{Markup, html};

#[derive(Clone, Copy)]
pub enum Column<'a> {
    Text(&'a str),
    /// Aligned to the right, for money and counts.
    Number(&'a str),
    /// Holds each row's [`row_checkbox`], under one that selects them all.
    Select,
    /// Holds each row's buttons.
    Actions,
}

/// One row of a [`table`], from anything that `html!` can show: `ui::cells![name, ui::money(due)]`.
#[macro_export]
macro_rules! cells {
    ($($cell:expr),+ $(,)?) => { [$($crate::html! { ($cell) }),+] };
}

/// The label names the table for screen readers. It scrolls sideways where it does not fit.
pub fn table<const N: usize>(
    label: &str,
    columns: [Column<'_>; N],
    rows: impl IntoIterator<Item = [Markup; N]>,
) -> Markup {
    let classes = columns.map(|column| match column {
        Column::Text(_) => None,
        Column::Number(_) => Some("number"),
        Column::Select => Some("select"),
        Column::Actions => Some("actions"),
    });
    html! {
        div.table role="region" aria-label=(label) tabindex="0" {
            table {
                thead { tr { @for (column, class) in columns.iter().zip(classes) {
                    th scope="col" class=[class] {
                        @match column {
                            Column::Text(heading) | Column::Number(heading) => { (heading) }
                            Column::Select => {
                                span.visually-hidden { "Select" }
                                input type="checkbox" data-select-all aria-label="Select all";
                            }
                            Column::Actions => { span.visually-hidden { "Actions" } }
                        }
                    }
                } } }
                tbody { @for row in rows {
                    tr { @for (cell, class) in row.iter().zip(classes) {
                        td class=[class] { (cell) }
                    } }
                } }
            }
        }
    }
}

/// For [`Column::Select`]. The label says which row it selects, for screen readers.
pub fn row_checkbox(name: &str, value: impl std::fmt::Display, label: &str) -> Markup {
    html! { input type="checkbox" name=(name) value=(value) aria-label=(label); }
}
