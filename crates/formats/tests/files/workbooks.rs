use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::{brief, limits::zip, read, refusal, try_read};

/// A cover, then a sheet of payments for each name.
pub fn workbook(sheets: &[&str]) -> Vec<u8> {
    let mut book = Workbook::new();
    book.add_worksheet().write(0, 0, "Prepared for the close").unwrap();
    let as_date = Format::new().set_num_format("mm/dd/yy");
    for name in sheets {
        let sheet = book.add_worksheet().set_name(*name).unwrap();
        sheet.write(0, 1, "Operating account").unwrap();
        sheet.write_row(2, 1, ["Date", "Text", "Amount"]).unwrap();
        let date = ExcelDateTime::from_ymd(2026, 3, 2).unwrap();
        sheet.write_with_format(3, 1, &date, &as_date).unwrap().write(3, 3, 100.0 - 100.1).unwrap();
        sheet.write(5, 1, 46_094).unwrap().write(5, 3, 1.125).unwrap();
        sheet.write_row(6, 1, ["14.03.2026", "Typed as text", "-1.250,00"]).unwrap();
    }
    book.save_to_buffer().unwrap()
}

#[test]
fn a_workbook_is_read_by_its_values_not_their_look() {
    let book = workbook(&["March"]);
    for bytes in [zip(&[("march.xlsx", &book)]), book] {
        let (_, lines) = read(bytes);
        assert_eq!(brief(&lines), "2026-03-02 -0.10, 2026-03-13 1.125, 2026-03-14 -1250.00");
        assert_eq!(lines[1].row, 6);
    }
}

#[test]
fn two_sheets_of_payments_ask_which() {
    let book = workbook(&["March", "April"]);
    assert_eq!(refusal(&book).details["readings"], serde_json::json!(["March", "April"]));
    let (file, _) = try_read(&book, &[("sheet", "april")]).unwrap();
    assert_eq!(file.report.layout.unwrap().sheet.as_deref(), Some("April"));
}
