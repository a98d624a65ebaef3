//! A column whose header the reader does not know may still hold the names or references that
//! matching depends on. Its cells tell which.

use std::collections::HashSet;

use formats::{Layout, Options};

/// Each field, the fields that make it needless, and whether its cells have digits.
const WANTED: [(&str, &[&str], bool); 3] = [
    ("counterparty", &["payee", "payer"], false),
    ("reference", &[], true),
    ("description", &[], false),
];

/// Gives spare columns to the text fields that have none, and returns a note of each.
pub fn adopt(layout: &Layout, options: &mut Options) -> domain::Result<Vec<String>> {
    let mut spare: Vec<_> = layout.columns.iter().enumerate().collect();
    spare.retain(|(_, column)| column.field.is_none());
    let mut notes = Vec::new();
    for (field, others, has_digits) in WANTED {
        let option = format!("column.{field}");
        let mut taken = layout.columns.iter().filter_map(|column| column.field.as_deref());
        let is_chosen = options.pairs().into_iter().any(|(name, _)| name == option);
        if is_chosen || taken.any(|other| other == field || others.contains(&other)) {
            continue;
        }
        if let Some(found) = spare.iter().position(|&(at, _)| holds(layout, at, has_digits)) {
            let number = (spare.remove(found).0 + 1).to_string();
            options.set(&option, &number)?;
            notes.push(format!("column {number} is taken as the {field}; --column overrides that"));
        }
    }
    Ok(notes)
}

/// Most of the sampled cells differ, as a category's do not, and have the right characters.
fn holds(layout: &Layout, column: usize, has_digits: bool) -> bool {
    let cells = layout.sample.iter().filter_map(|row| row.get(column));
    let fitting = cells.filter(|cell| {
        let digits = cell.chars().filter(char::is_ascii_digit).count();
        let letters = cell.chars().filter(|c| c.is_alphabetic()).count();
        // Amounts and dates have digits too, but also separators and no letters.
        let is_code = digits >= 3 && (letters > 0 || digits == cell.len());
        if has_digits { is_code } else { letters >= 2 && letters > 2 * digits }
    });
    fitting.collect::<HashSet<_>>().len() * 2 > layout.sample.len().max(2)
}
