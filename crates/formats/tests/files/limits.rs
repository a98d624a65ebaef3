use std::io::{Cursor, Write};

use counterfoil_formats::{Options, Side, collect_statements, limits};
use domain::Code;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{bank_formats::CAMT, brief, read, refusal};

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn stating_size(mut zip: Vec<u8>, size: u32) -> Vec<u8> {
    let entry = zip.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    zip[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
    zip
}

#[test]
fn a_zip_of_one_file_is_that_file() {
    let one = [("march.xml", CAMT.as_bytes()), ("__MACOSX/._march.xml", b"")];
    assert_eq!(brief(&read(zip(&one)).1), "2026-03-02 95.00");
    assert!(refusal(zip(&[one[0], ("april.xml", b"")])).message.contains("holds 2 files"));
}

#[test]
fn a_zip_cannot_unpack_past_its_limit_or_its_stated_size() {
    for name in ["march.xml", "xl/workbook.xml"] {
        let file = zip(&[(name, CAMT.as_bytes())]);
        assert_eq!(refusal(stating_size(file.clone(), 2 << 30)).code, Code::TooLarge);
        assert!(refusal(stating_size(file, 10)).message.contains("cannot be read"));
    }
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let long = "x".repeat(2 * limits::ROW_BYTES as usize);
    for text in [
        CAMT.replace("<Id>S1</Id>", &"<a>".repeat(limits::XML_DEPTH)),
        CAMT.replace("S1", &long),
        format!("Date,Text,Amount\n2026-03-02,{long},5"),
        format!("Date,Amount\n2026-03-02,5{}", ",1".repeat(limits::COLUMNS)),
        format!(":20:S1\n:25:1\n:86:{long}"),
    ] {
        assert_eq!(refusal(&text).code, Code::TooLarge, "{text:.60}");
    }
    let sparse = tempfile::tempfile().unwrap();
    sparse.set_len(limits::FILE_BYTES + 1).unwrap();
    let refused = collect_statements(sparse, Side::Bank, &Options::default()).unwrap_err();
    assert_eq!(refused.message, "The file is over the limit of 1024 MiB.");
}

#[test]
fn xml_entities_are_never_expanded() {
    let declared = CAMT.replace("<c:Document", "<!DOCTYPE d [<!ENTITY name \"Elm\">]><c:Document");
    assert!(refusal(declared).message.contains("DOCTYPE"));
    assert_eq!(read(CAMT.replace("Oak", "&name;")).1[0].counterparty, "&name; & Ash");
}

#[test]
fn another_kind_of_file_is_named() {
    for (bytes, name) in
        [(&b"%PDF-1.7"[..], "PDF"), (b" \n", "empty"), (b"<html></html>", "web page")]
    {
        assert!(refusal(bytes).message.contains(name));
    }
}
