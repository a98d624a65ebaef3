//! Tells a format from the start of a file.

use domain::Result;

use crate::{Format, refusal};

pub fn refuse_binary(magic: &[u8]) -> Result<()> {
    let what = match magic {
        [b'%', b'P', b'D', b'F', ..] => "a PDF",
        [0xd0, 0xcf, 0x11, 0xe0, ..] => "an old XLS workbook, or a workbook with a password",
        [0x1f, 0x8b, ..] => "a gzip archive",
        [b'P', b'K', 3, 4, ..] => "a zip nested in zips",
        [0x89, b'P', b'N', b'G', ..] | [0xff, 0xd8, 0xff, ..] => "an image",
        _ => return Ok(()),
    };
    Err(unsupported(what))
}

pub fn format_of(head: &str) -> Result<Format> {
    let start = head.trim_start_matches(|c: char| c.is_whitespace() || c.is_control());
    if start.is_empty() {
        return Err(refusal::invalid("The file is empty."));
    }
    if start.matches('\0').count() > start.len() / 4 {
        let doubt = "The file is not text, or is UTF-16 with no byte order mark";
        return Err(refusal::ambiguous(doubt, "encoding", &["utf-16le", "utf-16be"]));
    }
    let has_line = |prefix: &str| start.lines().any(|line| line.trim_start().starts_with(prefix));
    let upper = start.to_ascii_uppercase();
    let is_markup = start.starts_with('<');
    if has_line("OFXHEADER") || has_line("<OFX>") || (is_markup && upper.contains("<OFX")) {
        return Ok(Format::Ofx);
    }
    if is_markup {
        let camt = [
            ("BkToCstmrStmt", Format::Camt053),
            ("BkToCstmrAcctRpt", Format::Camt052),
            ("BkToCstmrDbtCdtNtfctn", Format::Camt054),
        ];
        if let Some((_, format)) = camt.into_iter().find(|(element, _)| start.contains(element)) {
            return Ok(format);
        }
        if upper.contains("<HTML") || upper.contains("<TABLE") {
            return Err(unsupported("a web page or an XML spreadsheet"));
        }
        if start.contains("</") || start.starts_with("<?xml") {
            return Err(unsupported("XML, but not a camt or OFX statement"));
        }
    }
    if [":20:", ":25", ":60", ":61:", ":62"].into_iter().filter(|tag| has_line(tag)).count() > 1 {
        return Ok(Format::Mt940);
    }
    if is_bai2_header(start) {
        return Ok(Format::Bai2);
    }
    if upper.starts_with("!TYPE:") || upper.starts_with("!ACCOUNT") {
        return Err(unsupported("a QIF file"));
    }
    if start.starts_with(['{', '[']) && start.contains("\":") {
        return Err(unsupported("JSON"));
    }
    Ok(Format::Csv)
}

/// `01,sender,receiver,YYMMDD,HHMM,…`, with a group or the trailer to follow.
fn is_bai2_header(start: &str) -> bool {
    let fields: Vec<&str> = start.splitn(6, ',').map(str::trim).collect();
    matches!(fields[..], ["01", _, _, date, time, rest]
        if matches!(date.len(), 6 | 8)
            && time.len() <= 6
            && date.bytes().chain(time.bytes()).all(|byte| byte.is_ascii_digit())
            && (rest.contains("02,") || rest.contains("99,")))
}

fn unsupported(what: &str) -> domain::Error {
    refusal::invalid(format!(
        "The file is {what}. Export it as camt, MT940, BAI2, OFX, CSV or XLSX."
    ))
}
