//! The `:86:` field, which banks structure in several ways or not at all.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    Line,
    statement::collector::{append, append_reference},
};

/// Text wraps here, even inside a word. The first line also holds the tag.
const LINE_WIDTH: usize = 65;

static SEPA_KEY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(EREF|KREF|MREF|CRED|DEBT|SVWZ|ABWA|ABWE|COAM|OAMT|IBAN|BIC)\+").expect("valid")
});
static SLASH_KEY: LazyLock<Regex> = LazyLock::new(|| {
    let keys = "ADDR|BENM|BIC|CNTP|CSID|EREF|FX|IBAN|ID|IREF|ISDT|MARF|NAME|ORDP|PREF|PURP|REMI|\
                RTRN|SVCL|TRCD|TRTP|ULTB|ULTC|ULTD";
    Regex::new(&format!("/({keys})/")).expect("valid")
});

pub fn describe(line: &mut Line, text: &str) {
    let unwrapped = text.replace('\n', "");
    if let Some(subfields) = numbered_subfields(&unwrapped) {
        describe_numbered(line, subfields);
    } else if SLASH_KEY.find(&unwrapped).is_some_and(|key| key.start() == 0) {
        describe_slashed(line, &unwrapped);
    } else {
        let mut joined = String::new();
        for (index, piece) in text.lines().enumerate() {
            joined.push_str(piece);
            let width = piece.chars().count();
            if width != LINE_WIDTH && !(index == 0 && width == LINE_WIDTH - 4) {
                joined.push(' ');
            }
        }
        append(&mut line.description, &joined);
    }
}

/// `166?00text?20text…`, as in Germany. Other countries use another sign in place of `?`.
fn numbered_subfields(text: &str) -> Option<impl Iterator<Item = (u8, &str)>> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let separator = rest.chars().next().filter(|c| "?><~^".contains(*c))?;
    rest.get(1..3)?.parse::<u8>().ok()?;
    Some(rest.split(separator).map(|piece| {
        let numbered =
            piece.split_at_checked(2).and_then(|(n, text)| Some((n.parse().ok()?, text)));
        // The sign itself, in the middle of the purpose.
        numbered.unwrap_or((20, piece))
    }))
}

fn describe_numbered<'a>(line: &mut Line, subfields: impl Iterator<Item = (u8, &'a str)>) {
    /// A full subfield runs on into the next.
    const SUBFIELD_WIDTH: usize = 27;
    let (mut kind, mut purpose) = ("", String::new());
    for (number, text) in subfields {
        let target = match number {
            20..=29 | 60..=65 => &mut purpose,
            32 | 33 => &mut line.counterparty,
            0 => {
                kind = text;
                continue;
            }
            _ => continue,
        };
        target.push_str(text);
        if text.chars().count() < SUBFIELD_WIDTH {
            target.push(' ');
        }
    }
    for (key, value) in keyed(&SEPA_KEY, &purpose) {
        match key {
            "EREF" | "KREF" => append_reference(&mut line.reference, value),
            "" | "SVWZ" | "ABWA" | "ABWE" => append(&mut line.description, value),
            _ => {}
        }
    }
    append(&mut line.description, kind);
}

/// `/EREF/…/NAME/…/REMI/…`, as SWIFT suggests and Dutch banks write.
fn describe_slashed(line: &mut Line, text: &str) {
    for (key, value) in keyed(&SLASH_KEY, text) {
        match key {
            "EREF" | "PREF" => append_reference(&mut line.reference, value.trim_matches('/')),
            "NAME" if line.counterparty.is_empty() => {
                append(&mut line.counterparty, value.trim_matches('/'))
            }
            "CNTP" => append(&mut line.counterparty, value.split('/').nth(2).unwrap_or_default()),
            "REMI" | "TRTP" | "RTRN" => {
                let value = ["USTD//", "STRD/CUR/"]
                    .iter()
                    .find_map(|p| value.strip_prefix(p))
                    .unwrap_or(value);
                append(&mut line.description, value.trim_matches('/'));
            }
            _ => {}
        }
    }
}

/// Each key with the text up to the next, starting with the text before any key.
fn keyed<'a>(keys: &'a Regex, text: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let names = keys.find_iter(text).map(|key| key.as_str().trim_matches(['/', '+']));
    std::iter::once("").chain(names).zip(keys.split(text))
}
