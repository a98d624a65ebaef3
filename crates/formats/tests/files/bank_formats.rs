use counterfoil_formats::Format;

use crate::{brief, read, refusal, try_read, warns};

pub const CAMT: &str = r#"<?xml version="1.0"?>
<c:Document xmlns:c="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><c:BkToCstmrStmt><Stmt>
<Id>S1</Id><Acct><Id><IBAN>DE00123456780000000001</IBAN></Id></Acct>
<Bal><Tp><CdOrPrtry><Cd>PRCD</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">10</Amt><CdtDbtInd>DBIT</CdtDbtInd></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">85</Amt><CdtDbtInd>CRDT</CdtDbtInd></Bal>
<Ntry><Amt Ccy="EUR">95.000</Amt><CdtDbtInd>CRDT</CdtDbtInd><RvslInd>true</RvslInd>
<BookgDt><DtTm>2026-03-02T23:30:00-05:00</DtTm></BookgDt><NtryDtls><TxDtls><Amt Ccy="EUR">100</Amt>
<RltdPties><Cdtr><Pty><Nm>Oak &amp; Ash</Nm></Pty></Cdtr></RltdPties></TxDtls></NtryDtls></Ntry>
<Ntry><Amt Ccy="EUR">7</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts><Cd>PDNG</Cd></Sts></Ntry>
</Stmt></c:BkToCstmrStmt></c:Document>"#;

pub const MT940: &str = "{1:F01TESTDEFFXXXX}{2:I940}{4:\r\n:20:S1\r\n:25:NL00TEST0123456789EUR\r\n\
:60F:C251231EUR100,\r\n:61:2512310102RC10,NTRFNONREF//B1\r\n:86:Paid at 14\r\n:20:35 by card\r\n\
:61:260230RDR2,5NTRFINV-7\r\n:86:166?00GUTSCHRIFT?20EREF+E-9?21SVWZ+Order 12?32Oak and Ash\r\n\
:62F:C260301EUR92,50\r\n-}";

pub const BAI2: &str = "01,BANK,US,260303,0200,1,,,2/ 02,US,BANK,1,260302,,JPY,2/\n\
03,123,,010,1000,,,100,500,1,S,1,2,3/\n88,015,1300,,/\n\
16,195,500,V,260304,,A/B/1,,Wire, from 1/02,2026/ 16,475,200,0,B2,1042/\n88,Check\n\
49,3500,6/\n98,3500,1,8/\n99,3500,1,10/";

pub const OFX: &str = "OFXHEADER:100\n\n<OFX><STMTRS><CURDEF>USD<BANKACCTFROM><ACCTID>1</BANKACCTFROM>\n\
<BANKTRANLIST><STMTTRN><DTPOSTED>20260302230000.000[-8:PST]<TRNAMT>-1,50<FITID>7<NAME>A&B < C\n\
<BANKACCTTO><ACCTID>2</BANKACCTTO></STMTTRN>\n\
<STMTTRN><DTPOSTED>20260303<TRNAMT>+2<FITID>7<MEMO><![CDATA[<b>]]></STMTTRN></BANKTRANLIST>\n\
<LEDGERBAL><BALAMT>9.00<DTASOF>20260303</LEDGERBAL><AVAILBAL><BALAMT>1</AVAILBAL></STMTRS></OFX>";

#[test]
fn camt_keeps_a_reversals_sign_and_shows_the_charge() {
    for (message, part, format) in [
        ("BkToCstmrStmt", "Stmt", Format::Camt053),
        ("BkToCstmrAcctRpt", "Rpt", Format::Camt052),
        ("BkToCstmrDbtCdtNtfctn", "Ntfctn", Format::Camt054),
    ] {
        let (file, lines) = read(
            CAMT.replace("BkToCstmrStmt", message)
                .replace("<Stmt>", &format!("<{part}>"))
                .replace("</Stmt>", &format!("</{part}>")),
        );
        assert_eq!((file.report.format, file.report.skipped), (format, 1));
        assert_eq!(brief(&lines), "2026-03-02 95.00");
        assert_eq!((lines[0].counterparty.as_str(), lines[0].row), ("Oak & Ash", 6));
        assert_eq!(lines[0].charge, Some((-5).into()));
        assert_eq!(file.statements[0].balanced(), Some(true));
    }
}

#[test]
fn mt940_reads_reversals_year_ends_and_the_thirtieth_of_february() {
    let (file, lines) = read(MT940);
    assert_eq!(brief(&lines), "2026-01-02 -10.00, 2026-02-28 2.50");
    assert_eq!(lines[0].description, "Paid at 14 :20:35 by card");
    assert_eq!(
        (lines[1].reference.as_str(), lines[1].counterparty.as_str()),
        ("INV-7 E-9", "Oak and Ash")
    );
    assert_eq!(file.statements[0].account.as_deref(), Some("NL00TEST0123456789"));
    assert_eq!(file.statements[0].balanced(), Some(true));
}

#[test]
fn bai2_keeps_slashes_and_commas_and_checks_its_totals() {
    let (file, lines) = read(BAI2);
    assert_eq!(brief(&lines), "2026-03-02 500, 2026-03-02 -200");
    assert_eq!(
        (lines[0].id.as_str(), lines[0].description.as_str()),
        ("A/B/1", "Wire, from 1/02,2026")
    );
    assert_eq!((file.statements[0].balanced(), file.report.warnings.len()), (Some(true), 0));
    assert!(warns(&read(BAI2.replace("49,3500", "49,3501")).0, "account control total"));
}

#[test]
fn ofx_keeps_the_banks_date_and_lines_that_share_an_id() {
    let (file, lines) = read(OFX);
    assert_eq!(brief(&lines), "2026-03-02 -1.50, 2026-03-03 2.00");
    assert_eq!((lines[0].counterparty.as_str(), lines[1].description.as_str()), ("A&B < C", "<b>"));
    assert_eq!(file.statements[0].account.as_deref(), Some("1"));
    assert_eq!(file.statements[0].closing.unwrap().amount, 9.into());
}

#[test]
fn a_download_that_stopped_early_does_not_pass_for_whole() {
    assert!(refusal(&CAMT[..CAMT.find("</Stmt>").unwrap()]).message.contains("cut short"));
    assert!(refusal(&OFX[..OFX.find("<LEDGERBAL>").unwrap()]).message.contains("cut short"));
    assert!(warns(&read(&MT940[..MT940.find(":62F:").unwrap()]).0, "cut short"));
    assert!(warns(&read(&BAI2[..BAI2.find("49,").unwrap()]).0, "cut short"));
}

#[test]
fn an_interim_report_that_lost_an_entry_says_so() {
    let report = |totals: &str| {
        let lines = ":20:X\n:25:12345678\n:34F:EUR0,\n:61:2603020302C100,NTRFNONREF";
        read(format!("{lines}\n{totals}\n:90C:1EUR100,\n-")).0
    };
    assert!(warns(&report(":90D:1EUR10,"), "says it has 2 entries, but has 1"));
    assert!(report(":90D:0EUR0,").report.warnings.is_empty());
}

#[test]
fn the_option_sign_mends_an_ofx_file_with_positive_debits() {
    for credit in ["9.00", "-9.00"] {
        let text = format!(
            "<OFX><STMTRS><STMTTRN><TRNTYPE>DEBIT<DTPOSTED>20260302<TRNAMT>5.00</STMTTRN>\
             <STMTTRN><TRNTYPE>CREDIT<DTPOSTED>20260303<TRNAMT>{credit}</STMTTRN></STMTRS></OFX>"
        );
        assert!(warns(&read(&text).0, "out-positive"));
        let (file, lines) = try_read(&text, &[("sign", "out-positive")]).unwrap();
        assert_eq!(brief(&lines), "2026-03-02 -5.00, 2026-03-03 9.00");
        assert!(file.report.warnings.is_empty());
    }
}
