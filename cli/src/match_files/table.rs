//! The outcome for a person to read, with the totals last.

use std::io::{self, Write};

use comfy_table::{CellAlignment, Table, presets::NOTHING};
use domain::Money;
use matcher::{Confidence, Group, Match};

use super::{Lines, Outcome};

const ROWS_SHOWN: usize = 50;
const IDS_SHOWN: usize = 4;
const TEXT_WIDTH: usize = 60;

pub fn write(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let is_certain = |found: &&Match| found.confidence == Confidence::Certain;
    let (certain, likely): (Vec<_>, Vec<_>) = outcome.matches.iter().partition(is_certain);
    for (title, matches) in [("Certain matches", &certain), ("Likely matches", &likely)] {
        let header = ["Date", "Amount", "Bank", "Ledger", "Evidence"];
        section(out, title, header, matches.iter().map(|found| match_row(outcome, found)))?;
    }
    let (bank, ledger) = (&outcome.bank, &outcome.ledger);
    for (title, book) in [("Unmatched at the bank", bank), ("Unmatched in the ledger", ledger)] {
        let rows = book.unmatched.iter().map(|&at| line_row(outcome, book, at));
        section(out, title, ["Date", "Amount", "Id", "Text"], rows)?;
    }
    writeln!(out, "Matches: {} certain, {} likely.", certain.len(), likely.len())?;
    let left = |book: &Lines| format!("{} of {}", book.unmatched.len(), book.lines.len());
    writeln!(out, "Unmatched lines: {} at the bank, {} in the ledger.", left(bank), left(ledger))
}

fn section<const COLUMNS: usize>(
    out: &mut dyn Write,
    title: &str,
    header: [&str; COLUMNS],
    rows: impl ExactSizeIterator<Item = [String; COLUMNS]>,
) -> io::Result<()> {
    let count = rows.len();
    if count == 0 {
        return Ok(());
    }
    let mut table = Table::new();
    table.load_style(NOTHING).set_header(header).add_rows(rows.take(ROWS_SHOWN));
    if let Some(amounts) = table.column_mut(1) {
        amounts.set_cell_alignment(CellAlignment::Right);
    }
    writeln!(out, "{title} ({count})\n{}", table.trim_fmt())?;
    if count > ROWS_SHOWN {
        writeln!(out, " … and {} more; --json lists them all.", count - ROWS_SHOWN)?;
    }
    writeln!(out)
}

fn match_row(outcome: &Outcome, found: &Match) -> [String; 5] {
    let Group { members, evidence, difference, .. } = &found.group;
    let (book, positions) = match &members.bank[..] {
        [] => (&outcome.ledger, &members.ledger),
        _ => (&outcome.bank, &members.bank),
    };
    let first = book.lines[positions[0]];
    let total =
        positions.iter().map(|&at| book.lines[at].amount.minor).fold(0, i64::saturating_add);
    // Lines that cancel out are known by their size.
    let minor = if total == 0 { first.amount.minor.saturating_abs() } else { total };
    let mut words = evidence.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
    if let Some(difference) = difference {
        words += &format!("\ndifference: {}", money(outcome, difference.amount));
    }
    for Group { members, .. } in &found.alternatives {
        let sides = [ids(&outcome.bank, &members.bank), ids(&outcome.ledger, &members.ledger)];
        let sides: Vec<_> = sides.into_iter().filter(|ids| !ids.is_empty()).collect();
        words += &format!("\nor: {}", sides.join(" with "));
    }
    [
        first.date.to_string(),
        money(outcome, Money { minor, ..first.amount }),
        ids(&outcome.bank, &members.bank),
        ids(&outcome.ledger, &members.ledger),
        words,
    ]
}

fn line_row(outcome: &Outcome, book: &Lines, at: usize) -> [String; 4] {
    let line = book.lines[at];
    let text = [line.counterparty, line.reference, line.description].join(" ");
    [
        line.date.to_string(),
        money(outcome, line.amount),
        printable(book.ids[at]),
        printable(text.trim()),
    ]
}

fn ids(book: &Lines, positions: &[usize]) -> String {
    let shown = printable(&book.ids_of(&positions[..positions.len().min(IDS_SHOWN)]).join(" "));
    match positions.len().saturating_sub(IDS_SHOWN) {
        0 => shown,
        more => format!("{shown} +{more}"),
    }
}

fn money(outcome: &Outcome, amount: Money) -> String {
    if outcome.knows_currency { amount.to_string() } else { amount.decimal().to_string() }
}

/// A file's text must not be able to command the terminal.
fn printable(text: &str) -> String {
    text.chars().take(TEXT_WIDTH).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
