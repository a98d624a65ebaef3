//! A file with two readings is never guessed at, and a bad cell is never zero.

use counterfoil_formats::Options;

use crate::{brief, read, refusal, try_read, warns};

#[test]
fn a_doubt_names_the_option_that_settles_it() {
    for (text, option, value, settled) in [
        ("Date,Amount\n03/04/2026,-5", "date_format", "DD/MM/YYYY", "2026-04-03 -5.00"),
        ("Date,Amount\n26/03/02,-5\n26/03/13,1", "date_format", "ymd", "2026-03-02 -5.00"),
        ("Date,Amount\n13/04/2026,-5\n04/13/2026,1", "date_format", "dmy", "2026-04-13 -5.00"),
        ("Date;Amount\n2026-03-02;-1.000", "decimal", "comma", "2026-03-02 -1000.00"),
        ("Date;Amount\n2026-03-02;-1,50\n2026-03-02;2.50", "decimal", ",", "2026-03-02 -1.50"),
        ("2026-03-02,Kiosk,7.80,", "sign", "out-positive", "2026-03-02 -7.80"),
        ("Date,Amount\n2026-03-02,+5\n2026-03-03,7", "sign", "out-positive", "2026-03-02 5.00"),
        ("Date,Amount,Fee\n2026-03-02,-5,1", "fee", "separate", "2026-03-02 -6.00"),
        ("Date,Card number,Amount\n2026-03-02,1234,5", "sign", "out-positive", "2026-03-02 -5.00"),
        (
            "Date,Amount,Balance\n2026-03-02,5,15\n2026-03-03,-2,17\n2026-03-04,7,10",
            "sign",
            "out-positive",
            "2026-03-02 -5.00",
        ),
        (
            "Date,Amount (EUR),Amount (USD)\n2026-03-02,-5,-6",
            "column.amount",
            "3",
            "2026-03-02 -6.00",
        ),
    ] {
        assert_eq!(refusal(text).details["option"], option, "{text}");
        let (_, lines) = try_read(text, &[(option, value)]).unwrap();
        assert_eq!(brief(&lines[..1]), settled, "{text}");
    }
}

#[test]
fn a_doubt_names_the_cell_and_its_readings() {
    assert_eq!(
        refusal("Date,Amount\n03/04/2026,-5").message,
        "The date in column 1 `Date`, row 2 (`03/04/2026`), is ambiguous: it could be 2026-04-03 \
         (dmy) or 2026-03-04 (mdy). Set the option date_format (--date-format) to dmy or mdy."
    );
}

#[test]
fn the_last_row_of_a_long_file_settles_the_first() {
    let text = format!("Date;Amount\n{}04/13/2026;1,5", "03/04/2026;-1.000\n".repeat(3_000));
    assert_eq!(brief(&read(text).1[..1]), "2026-03-04 -1000.00");
}

#[test]
fn running_balances_arbitrate() {
    let (_, lines) = read("Date;Amount;Balance\n2026-03-02;-200;300\n2026-03-03;1.000;1300");
    assert_eq!(brief(&lines[1..]), "2026-03-03 1000.00");
    let (_, lines) = read("Date,Amount,Balance\n11/03/2026,-1,9\n12/03/2026,-2,7\n01/04/2026,-3,4");
    assert_eq!(brief(&lines[2..]), "2026-04-01 -3.00");
}

#[test]
fn an_unreadable_row_is_rejected_by_number() {
    let (file, lines) = read(
        "Date,Text,Amount\r\n\r\n2026-03-01,Good,-1.50\r\n2026-02-30,No such day,2\r\n\
         2026-03-03,Letter,1O.00\r\n2026-03-04,Empty,\r\n2026-03-05,Unquoted,1,234.50\r\n,Undated,9",
    );
    assert_eq!(brief(&lines), "2026-03-01 -1.50");
    let rejected = file.report.left_out.iter().filter(|row| row.rejected).map(|row| row.row);
    assert_eq!(rejected.collect::<Vec<_>>(), [4, 5, 6, 7, 8]);
    assert!(warns(&file, "Row 5 was not read: `1O.00` in column 3 `Amount` is not a number."));
}

#[test]
fn a_statement_that_lost_its_first_row_is_not_called_balanced() {
    let (file, _) =
        read("Date,Text,Amount,Balance\n2026-03-01,A,,9\n2026-03-02,B,-2,7\n2026-03-03,C,-3,4");
    assert_eq!((file.report.rejected, file.statements[0].balanced()), (1, None));
}

#[test]
fn rows_that_would_be_lost_or_shifted_refuse_the_file() {
    for (text, cause) in [
        ("Date,Text,Amount\n2026-03-01,\"Open,-1\n2026-03-02,Next\",-2\n", "Row 2 opens a quote"),
        (
            "Date,Debit,Credit\n2026-03-01,1,\nDate,Credit,Debit\n2026-03-02,2,",
            "Row 3 starts a second table",
        ),
        ("Date,Amount,Balance\n2026-03-01,5,9\n2026-03-02,2,7\n2026-03-03,4,11", "no minus signs"),
    ] {
        let message = refusal(text).message;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn options_survive_a_form() {
    let pairs = [
        ("date-format", "%m/%d/%Y"),
        ("column.amount", "Betrag"),
        ("sheet", ""),
        ("delimiter", ";"),
    ];
    let options = Options::from_pairs(pairs).unwrap();
    assert_eq!(options.pairs().len(), 3);
    assert_eq!(Options::from_pairs(options.pairs()).unwrap(), options);
    assert!(Options::from_pairs([("dates", "dmy")]).unwrap_err().message.contains("date_format"));
}
