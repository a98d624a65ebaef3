//! A file as tables for a person.

use std::io::{self, Read, Seek, Write};

use comfy_table::{CellAlignment, Table, presets::NOTHING};
use domain::Result;
use formats::{Balance, Layout, Line, Options, Report, Side, Statement, Statements};

const LINES_SHOWN: u64 = 50;
const CELL_WIDTH: usize = 40;

pub struct Inspection {
    read: Statements,
    /// The first lines of each statement.
    shown: Vec<Vec<Line>>,
}

impl Inspection {
    pub fn read(source: impl Read + Seek, side: Side, options: &Options) -> Result<Self> {
        let mut shown: Vec<Vec<Line>> = Vec::new();
        let read = formats::read_statements(source, side, options, |statement, line| {
            if statement.line_count <= LINES_SHOWN {
                shown.resize(shown.len().max(line.statement + 1), Vec::new());
                shown[line.statement].push(line);
            }
            Ok(())
        })?;
        Ok(Self { read, shown })
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let report = &self.read.report;
        let Report { format, rows_read, accepted, skipped, rejected, .. } = report;
        writeln!(out, "Format   {format}")?;
        writeln!(
            out,
            "Rows     {rows_read} read = {accepted} lines + {skipped} skipped + {rejected} rejected"
        )?;
        if let Some(layout) = &report.layout {
            writeln!(out, "Columns  {}", columns(layout))?;
        }
        for (index, statement) in self.read.statements.iter().enumerate() {
            write_statement(
                out,
                index + 1,
                statement,
                self.shown.get(index).map_or(&[], Vec::as_slice),
            )?;
        }
        if *skipped > 0 || !report.warnings.is_empty() {
            writeln!(out)?;
        }
        for row in report.left_out.iter().filter(|row| !row.rejected).take(LINES_SHOWN as usize) {
            writeln!(out, "Row {} was skipped: {}.", row.row, row.reason)?;
        }
        report.warnings.iter().try_for_each(|warning| writeln!(out, "Warning: {warning}"))
    }
}

fn columns(layout: &Layout) -> String {
    let taken = layout.columns.iter().zip(1..).filter_map(|(column, number)| {
        let name =
            if column.header.is_empty() { format!("{number}") } else { column.header.clone() };
        let date_format = column.date_format.map(|order| format!(" ({order})"));
        let spelling = date_format.or(column.decimal.map(|mark| format!(" (decimal {mark})")));
        Some(format!("{}={name}{}", column.field.as_ref()?, spelling.unwrap_or_default()))
    });
    taken.collect::<Vec<_>>().join(", ")
}

fn write_statement(
    out: &mut impl Write,
    number: usize,
    statement: &Statement,
    lines: &[Line],
) -> io::Result<()> {
    let facts = [
        statement.account.as_ref().map(|account| format!("account {account}")),
        Some(statement.currency.map_or("currency unknown".to_owned(), |code| code.to_string())),
        statement.from.zip(statement.to).map(|(from, to)| format!("{from} to {to}")),
    ];
    writeln!(
        out,
        "\nStatement {number}: {}",
        facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    )?;
    let mut table = Table::new();
    table.load_style(NOTHING).set_header([
        "Row",
        "Date",
        "Amount",
        "Counterparty",
        "Reference",
        "Description",
    ]);
    for line in lines {
        let texts = [&line.counterparty, &line.reference, &line.description].map(|text| cut(text));
        table.add_row(
            [[line.row.to_string(), line.date.to_string(), line.amount.to_string()], texts]
                .concat(),
        );
    }
    for column in table.column_iter_mut().step_by(2).take(2) {
        column.set_cell_alignment(CellAlignment::Right);
    }
    if !lines.is_empty() {
        writeln!(out, "{}", table.trim_fmt())?;
    }
    if statement.line_count > LINES_SHOWN {
        writeln!(out, " … and {} more, which --json prints", statement.line_count - LINES_SHOWN)?;
    }
    let amount =
        |balance: Option<Balance>| balance.map_or("unknown".to_owned(), |b| b.amount.to_string());
    let verdict = match statement.gap() {
        None => "The balance cannot be checked.".to_owned(),
        Some(gap) if gap.is_zero() => "It balances.".to_owned(),
        Some(gap) => format!("It does NOT balance: the gap is {gap}."),
    };
    let (opening, closing) = (amount(statement.opening), amount(statement.closing));
    writeln!(out, "Opening {opening}, lines {}, closing {closing}. {verdict}", statement.total)
}

fn cut(text: &str) -> String {
    match text.char_indices().nth(CELL_WIDTH) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
