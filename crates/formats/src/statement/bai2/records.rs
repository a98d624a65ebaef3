//! Splits a BAI2 file into logical records, and those into fields.

use std::sync::LazyLock;

use domain::Result;
use regex::Regex;

use crate::{input::TextFile, limits, refusal};

/// The end of a record with another after it on the same line. Slashes also stand in references
/// and text, so what follows must have the shape of a record.
static NEXT_RECORD: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = [
        r"0[12],[^,]*,[^,]*,([0-9],)?[0-9]{6},",
        r"03,[^,/]+,([A-Z]{3})?,([0-9]{3})?[,/]",
        r"16,[0-9]{3},[-+]?[0-9]*,",
        r"(49|98|99),[-+]?[0-9]+(,[0-9]+){1,2} *(/|$)",
        r"88,",
    ];
    Regex::new(&format!(r"/[ \t]*({})", shapes.join("|"))).expect("valid")
});

/// A record with its `88` continuations, one on each line of `text`.
pub struct Record {
    pub code: u8,
    pub line: u64,
    text: String,
}

impl Record {
    pub fn fields(&self) -> Fields<'_> {
        Fields { rest: &self.text }
    }
}

pub struct Fields<'a> {
    rest: &'a str,
}

impl<'a> Fields<'a> {
    /// The next field. Those left off the end of a record are empty.
    pub fn take(&mut self) -> &'a str {
        let (field, rest) = self.rest.split_once([',', '\n']).unwrap_or((self.rest, ""));
        self.rest = rest;
        field.trim()
    }

    pub fn skip(&mut self, count: usize) -> &mut Self {
        for _ in 0..count.min(self.rest.len()) {
            self.take();
        }
        self
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    /// The free text that ends a record. It may hold commas.
    pub fn text(&self) -> String {
        let lines = self.rest.lines().map(|line| line.trim_matches([' ', ',']));
        lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

pub fn each_record(
    text: &mut TextFile,
    mut visit: impl FnMut(&Record) -> Result<()>,
) -> Result<()> {
    let mut current: Option<Record> = None;
    text.each_piece(b'\n', |line, mut rest| {
        while !rest.is_empty() {
            let end = NEXT_RECORD.find(rest).map_or(rest.len(), |next| next.start() + 1);
            let (code, body) = physical_record(&rest[..end]);
            rest = &rest[end..];
            match (code, &mut current) {
                (None, _) if body.is_empty() => {}
                (None | Some(88), Some(record)) => {
                    record.text.push('\n');
                    record.text.push_str(body);
                    if record.text.len() as u64 > limits::ROW_BYTES {
                        let what = format!("The record at line {}", record.line);
                        return Err(refusal::too_many_bytes(what, limits::ROW_BYTES));
                    }
                }
                (code, _) => {
                    let next = Record { code: code.unwrap_or(0), line, text: body.to_owned() };
                    current.replace(next).map_or(Ok(()), |record| visit(&record))?;
                }
            }
        }
        Ok(())
    })?;
    current.map_or(Ok(()), |record| visit(&record))
}

/// The record's code, unless it is only text that was wrapped, and what follows it.
fn physical_record(text: &str) -> (Option<u8>, &str) {
    let text = text.trim_matches(|c: char| c.is_whitespace() || c.is_control());
    let text = text.strip_suffix(['/', ',']).unwrap_or(text);
    let code =
        text.split_at_checked(2).and_then(|(code, rest)| match (code, rest.chars().next()) {
            ("01" | "02" | "03" | "16" | "49" | "98" | "99", Some(','))
            | ("88", Some(',' | ':') | None) => {
                Some((code.parse().ok(), rest.get(1..).unwrap_or_default()))
            }
            _ => None,
        });
    code.unwrap_or((None, text))
}
