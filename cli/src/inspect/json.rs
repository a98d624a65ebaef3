//! A file as JSON. Nothing is printed until all of it has been read.

use std::{
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    mem, panic,
    sync::mpsc,
    thread,
};

use domain::{Error, Result};
use formats::{Line, Options, Side, Statement, Statements};
use serde_json::{Value, json};
use tempfile::SpooledTempFile;

/// Lines beyond this wait in a temporary file.
const MEMORY_BYTES: usize = 16 << 20;
const BATCH_LINES: usize = 1_024;

pub struct Inspection {
    read: Statements,
    lines: Lines,
}

impl Inspection {
    pub fn read(source: impl Read + Seek, side: Side, options: &Options) -> Result<Self> {
        let spool = BufWriter::with_capacity(1 << 18, SpooledTempFile::new(MEMORY_BYTES));
        let mut lines = Lines { spool, length: 0, runs: Vec::new(), scratch: Vec::new() };
        // Writing JSON is a third of the work, so it has a thread of its own.
        let (batches, to_write) = mpsc::sync_channel::<Vec<Line>>(4);
        let writer = thread::spawn(move || {
            to_write
                .iter()
                .try_for_each(|batch| batch.iter().try_for_each(|line| lines.push(line)))?;
            io::Result::Ok(lines)
        });
        let mut batch = Vec::new();
        let read = formats::read_statements(source, side, options, |_, line| {
            batch.push(line);
            if batch.len() == BATCH_LINES {
                // If the writer has failed, joining it says why.
                batches.send(mem::replace(&mut batch, Vec::with_capacity(BATCH_LINES))).ok();
            }
            Ok(())
        })?;
        batches.send(batch).ok();
        drop(batches);
        let written = writer.join().unwrap_or_else(|panic| panic::resume_unwind(panic));
        Ok(Self { read, lines: written.map_err(Error::internal)? })
    }

    pub fn write(self, out: &mut impl Write) -> io::Result<()> {
        let Statements { statements, report } = self.read;
        let mut spool = self.lines.spool.into_inner()?;
        write_open(out, &json!(report), "statements")?;
        for (index, statement) in statements.iter().enumerate() {
            out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
            write_open(out, &heading(statement), "lines")?;
            for &(start, end) in self.lines.runs.get(index).into_iter().flatten() {
                spool.seek(SeekFrom::Start(start))?;
                io::copy(&mut (&mut spool).take(end - start), out)?;
            }
            out.write_all(b"]}")?;
        }
        out.write_all(b"]}\n")
    }
}

/// The lines as JSON in the file's order, and the byte ranges that each statement has among them.
struct Lines {
    spool: BufWriter<SpooledTempFile>,
    length: u64,
    runs: Vec<Vec<(u64, u64)>>,
    scratch: Vec<u8>,
}

impl Lines {
    fn push(&mut self, line: &Line) -> io::Result<()> {
        self.runs.resize(self.runs.len().max(line.statement + 1), Vec::new());
        let runs = &mut self.runs[line.statement];
        self.scratch.clear();
        self.scratch.extend(if runs.is_empty() { "\n" } else { ",\n" }.as_bytes());
        serde_json::to_writer(&mut self.scratch, line)?;
        let start = self.length;
        self.length += self.scratch.len() as u64;
        match runs.last_mut() {
            Some((_, end)) if *end == start => *end = self.length,
            _ => runs.push((start, self.length)),
        }
        self.spool.write_all(&self.scratch)
    }
}

/// Writes an object, and leaves it open at the start of one more member, a list.
fn write_open(out: &mut impl Write, object: &Value, list: &str) -> io::Result<()> {
    let mut text = object.to_string();
    text.pop();
    write!(out, "{text},\"{list}\":[")
}

fn heading(statement: &Statement) -> Value {
    json!({
        "account": statement.account,
        "currency": statement.currency,
        "id": statement.id,
        "sequence": statement.sequence,
        "from": statement.from,
        "to": statement.to,
        "opening": statement.opening.map(|balance| balance.amount),
        "opening_date": statement.opening.and_then(|balance| balance.date),
        "closing": statement.closing.map(|balance| balance.amount),
        "closing_date": statement.closing.and_then(|balance| balance.date),
        "total": statement.total,
        "balanced": statement.balanced(),
        "gap": statement.gap(),
    })
}
