//! Splits an MT940 file into its tagged fields.

use domain::Result;

use crate::{input::TextFile, limits, refusal};

const TAGS: &[&str] = &[
    "13", "13D", "20", "21", "25", "25P", "28", "28C", "28D", "34F", "60", "60F", "60M", "61",
    "62", "62F", "62M", "64", "65", "86", "90C", "90D", "NS",
];

pub struct Field {
    pub tag: &'static str,
    pub line: u64,
    /// With its line breaks.
    pub text: String,
}

pub fn each_field(text: &mut TextFile, mut visit: impl FnMut(Field) -> Result<()>) -> Result<()> {
    let mut current: Option<Field> = None;
    text.each_piece(b'\n', |number, line| {
        let line = line.trim_matches(char::is_control);
        let is_envelope = line.starts_with("{1:") || line.starts_with("-}") || line.contains("{4:");
        let line =
            if is_envelope { line.split_once("{4:").map_or("", |(_, body)| body) } else { line };
        let tagged =
            tagged(line).filter(|&(tag, rest)| !continues_a_time(current.as_ref(), tag, rest));
        if tagged.is_some() || is_envelope || line.trim_end() == "-" {
            current.take().map_or(Ok(()), &mut visit)?;
            current = tagged.map(|(tag, rest)| Field { tag, line: number, text: rest.to_owned() });
        } else if let Some(field) = current.as_mut().filter(|_| !line.trim().is_empty()) {
            field.text.push('\n');
            field.text.push_str(line);
            if field.text.len() as u64 > limits::ROW_BYTES {
                let what = format!("The field at line {}", field.line);
                return Err(refusal::too_many_bytes(what, limits::ROW_BYTES));
            }
        }
        Ok(())
    })?;
    current.map_or(Ok(()), visit)
}

fn tagged(line: &str) -> Option<(&'static str, &str)> {
    let (tag, rest) = line.trim_start().strip_prefix(':')?.split_once(':')?;
    Some((TAGS.iter().find(|known| known.eq_ignore_ascii_case(tag))?, rest))
}

/// A narrative that wraps inside `14:20:35` puts `:20:` at the start of a line.
fn continues_a_time(current: Option<&Field>, tag: &str, rest: &str) -> bool {
    let after_hours =
        |field: &Field| field.tag == "86" && field.text.ends_with(|c: char| c.is_ascii_digit());
    tag.len() == 2
        && tag < "60"
        && rest.bytes().take_while(u8::is_ascii_digit).count() == 2
        && current.is_some_and(after_hours)
}
