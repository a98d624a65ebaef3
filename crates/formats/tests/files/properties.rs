use chrono::{Days, NaiveDate};
use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use rust_decimal::Decimal;

use crate::{bank_formats::*, market, try_read, workbooks::workbook};

const TABLE: &str = "Konto:;DE00123456780000000001\nDatum;Text;Soll;Haben;Saldo;Währung\n\
    02.03.2026;\"Miete; März\";1.250,00;;50,00;EUR\n13.03.2026;Erlös;;4.300,50;4.350,50;EUR\n";
const HEADERLESS: &str = "03/02/2026,Rent,-12.50,87.50\n03/13/2026,Sale,1.5e-1,87.65\n";
const RATES: &str = "Date,USD,Close\n2026-03-02,1.105,2.5\n2026-03-03,N/A,3\n";
const SPLINTERS: &[&str] = &[
    "",
    "\"",
    "\n",
    ",",
    ";",
    "/",
    "<",
    ">",
    "&",
    ":",
    "-",
    "é",
    "\0",
    "９",
    "9999999999999999",
    "e99",
];

fn sound_files() -> Vec<Vec<u8>> {
    let texts = [CAMT, MT940, BAI2, OFX, TABLE, HEADERLESS, RATES];
    texts.into_iter().map(Vec::from).chain([workbook(&["March"])]).collect()
}

/// Thousands grouped by `group`, and cents after `mark`.
fn spell(cents: i64, (group, mark): (&str, &str)) -> String {
    let whole = (cents.abs() / 100).to_string();
    let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!(
        "{}{}{mark}{:02}",
        if cents < 0 { "-" } else { "" },
        groups.join(group),
        cents.abs() % 100
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn damage_never_panics_and_every_row_is_counted(
        mut file in select(sound_files()),
        wounds in prop::collection::vec((any::<Index>(), 0..6_usize, select(SPLINTERS)), 1..6),
    ) {
        for (at, length, splinter) in wounds {
            let start = at.index(file.len());
            file.splice(start..file.len().min(start + length), splinter.bytes());
        }
        let _ = (market::prices(&file), market::rates(&file));
        if let Ok((read, lines)) = try_read(&file, &[]) {
            let report = read.report;
            prop_assert_eq!(report.rows_read, (lines.len() + report.left_out.len()) as u64);
            prop_assert_eq!(report.rows_read, report.accepted + report.skipped + report.rejected);
        }
    }

    #[test]
    fn a_table_is_read_exactly_or_asks(
        rows in prop::collection::vec((0..60_u64, -999_999_999..999_999_999_i64), 1..8),
        dates in select(&["%F", "%d/%m/%Y", "%m/%d/%Y", "%-d.%-m.%y", "%m-%d-%y", "%d %b %Y", "%Y%m%d"][..]),
        numbers in select(&[("", "."), (",", "."), (".", ","), (" ", ","), ("'", ".")][..]),
        delimiter in select(&[",", ";", "\t", "|"][..]),
        line_end in select(&["\n", "\r\n", "\r", "\n\n"][..]),
    ) {
        let day = |offset| NaiveDate::from_ymd_opt(2025, 12, 1).unwrap() + Days::new(offset);
        let mut text = format!("Export{line_end}Date{delimiter}Amount");
        for &(offset, cents) in &rows {
            text += &format!("{line_end}{}{delimiter}\"{}\"", day(offset).format(dates), spell(cents, numbers));
        }
        match try_read(&text, &[]) {
            Ok((_, lines)) => {
                let read: Vec<_> = lines.iter().map(|line| (line.date, line.amount)).collect();
                let written: Vec<_> = rows.iter().map(|&(offset, cents)| (day(offset), Decimal::new(cents, 2))).collect();
                prop_assert_eq!(read, written);
            }
            Err(error) => prop_assert_eq!(&error.details["option"], "date_format"),
        }
    }
}
