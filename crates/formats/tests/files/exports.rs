//! The same two payments, in the layouts of many banks.

use std::io::Cursor;

use counterfoil_formats::{Line, Options, STATEMENT, Side, Statements, collect_statements, layout};

use crate::{brief, read, try_read, warns};

const PAYMENTS: &str = "2026-03-02 -1250.00, 2026-03-13 4300.50";

const LAYOUTS: &[&str] = &[
    "Transaction Date,Merchant,Type,Amount (USD)\n03/02/2026,Airline,Purchase,1250.00\n03/13/2026,Bank,Payment,-4300.50\nNumber of rows,,,2",
    "Date;Inflow\n2.3.2026;-1250,00\n13.3.2026;4300,50",
    "date,amount\n2026-03-02,-1250\n2026-03-13,4300.5",
    "sep=;\r\nMy account\r\n\r\nDATE;AMOUNT\r\n2 Mar 2026;(1,250.00)\r\n;\r\nMarch 13th, 2026;4,300.50\r\n",
    "Date\tDetails\tPaid out\tPaid in\r02/03/26\tRent\t£1,250.00\t\r13/03/26\tSale\t\t£4,300.50\r\tTotal\t1,250.00\t4,300.50",
    "Details,Posting Date,Description,Amount,Type,Balance,Check or Slip #\nDEBIT,03/02/2026,Rent,-1250.00,ACH_DEBIT,50.00,,\nCREDIT,03/13/2026,Sale,4300.50,ACH_CREDIT,4350.50,,",
    "Description,,Summary Amt.\nBeginning balance as of 03/01/2026,,\"1,300.00\"\nTotal credits,,\"4,300.50\"\nEnding balance as of 03/31/2026,,\"4,350.50\"\n\nDate,Description,Amount,Running Bal.\n03/01/2026,Beginning balance as of 03/01/2026,,\"1,300.00\"\n03/02/2026,Rent,\"-1,250.00\",50.00\n03/13/2026,Sale,\"4,300.50\",\"4,350.50\"",
    "\"03/02/2026\",\"-1250.00\",\"*\",\"1042\",\"CHECK 1042\"\n\"03/13/2026\",\"4300.50\",\"*\",\"\",\"DEPOSIT\"",
    "Date,Description,Card Member,Account #,Amount\n03/02/2026,AIRLINE,A CLERK,-11002,1250.00\n03/13/2026,ONLINE PAYMENT - THANK YOU,A CLERK,-11002,-4300.50",
    "Status,Date,Description,Debit,Credit\nCleared,03/02/2026,Rent,1250.00,\nCleared,03/13/2026,Refund,,-4300.50\nPending,03/14/2026,Fuel,20.00,",
    "Type,Product,Started Date,Completed Date,Description,Amount,Fee,Currency,State,Balance\nTRANSFER,Current,2026-03-01 23:10:00,2026-03-02 09:00:00,Rent,-1245.00,5.00,EUR,COMPLETED,50.00\nCARD_PAYMENT,Current,2026-03-05 10:00:00,,Fuel,-20.00,0.00,EUR,REVERTED,\nTOPUP,Current,2026-03-13 10:00:00,2026-03-13 10:00:01,Sale,4302.50,2.00,EUR,COMPLETED,4350.50",
    "Date,Time,Name,Type,Status,Currency,Gross,Fee,Net,Balance\n02/03/2026,10:00:00,Landlord,Payment,Completed,EUR,\"-1.250,00\",\"0,00\",\"-1.250,00\",\"50,00\"\n13/03/2026,11:00:00,Buyer,Payment,Completed,EUR,\"4.400,50\",\"-100,00\",\"4.300,50\",\"4.350,50\"",
    "Transaction ID,Date,Time,Type,Name,Amount,Currency,Local amount,Local currency,Money Out,Money In\ntx_1,02/03/2026,10:00:00,Card payment,Hotel,-1250.00,GBP,-1450.00,EUR,-1250.00,\ntx_2,13/03/2026,10:00:00,Faster payment,Buyer,4300.50,GBP,4300.50,GBP,,4300.50",
    "Number,Date,Account,Amount,Subcategory,Memo\n,02/03/2026,20-00-00 12345678,-1250.00,DD,Rent, March\n,13/03/2026,20-00-00 12345678,4300.50,DIRECTDEP,Sale",
    "Date,Description,Amount\n02-Mar-26,Rent,\"1,250.00\"\n13-Mar-26,Refund,\"4,300.50 CR\"",
    "Datum;Naam / Omschrijving;Rekening;Tegenrekening;Code;Af Bij;Bedrag (EUR);Mededelingen\n20260302;Huur;NL00TEST0123456789;;IC;Af;1250,00;maart\n20260313;Klant;NL00TEST0123456789;NL00TEST0987654321;OV;Bij;4300,50;factuur",
    "Auftragskonto;Buchungstag;Valutadatum;Verwendungszweck;Kontonummer/IBAN;Betrag;Waehrung;Info\nDE00123456780000000001;02.03.26;02.03.26;Miete;DE001;-1250,00;EUR;Umsatz gebucht\nDE00123456780000000001;13.03.26;13.03.26;Erlös;DE002;4300,50;EUR;Umsatz gebucht\nDE00123456780000000001;14.03.26;14.03.26;Tanken;DE003;-20,00;EUR;Umsatz vorgemerkt",
    "Buchungstag;Valuta;Vorgang;Währung;Umsatz; \n02.03.2026;02.03.2026;Miete;EUR;1.250,00;S\n13.03.2026;13.03.2026;Erlös;EUR;4.300,50;H\n\n01.03.2026;;Anfangssaldo;EUR;1.300,00;H\n31.03.2026;;Endsaldo;EUR;4.350,50;H",
    "Date;Libellé;Débit euros;Crédit euros\n02/03/2026;\"LOYER\nMARS\";1\u{202f}250,00;\n13/03/2026;VENTE;;4\u{a0}300,50",
    "FECHA OPERACIÓN;FECHA VALOR;CONCEPTO;IMPORTE EUR;SALDO\n02/03/2026;02/03/2026;Alquiler;-1.250,00;50,00\n13/03/2026;13/03/2026;Venta;4.300,50;4.350,50",
    "Data contabile;Valuta;Descrizione;Accrediti;Addebiti\n2 mar 2026;2 mar 2026;Affitto;;-1.250,00\n13 mar 2026;13 mar 2026;Vendita;4.300,50;",
    "#Data operacji;#Opis operacji;#Rachunek;#Kwota;\n2026-03-02;Czynsz;eKonto;-1 250,00 PLN;\n2026-03-13;Sprzedaż;eKonto;4 300,50 PLN;",
    "Bokföringsdag;Belopp;Avsändare;Mottagare;Rubrik;Saldo;Valuta\nReserverat;-20,00;;;Bensin;;SEK\n2026/03/02;\u{2212}1250,00;;;Hyra;50,00;SEK\n2026/03/13;4300,50;;;Sålt;4350,50;SEK",
    "Datum|Text|Belastung|Gutschrift\n2.3.2026|Miete|1'250.-|\nDatum|Text|Belastung|Gutschrift\n13.3.2026|Erlös||4'300.50",
    "Kuupäev;Selgitus;Kogus;Jääk\n02.03.2026;Üür;-1250,00;50,00\n13.03.2026;Müük;4300,50;4350,50",
    "Date,Payee,Type,Amount\n2026-03-02,Landlord,Payment,1250.00\n2026-03-13,Buyer,Receipt,4300.50",
    "Date,Description,Type,Amount\n2026-03-02,Rent,ACH Debit,1250.00\n2026-03-13,Sale,ACH Credit,4300.50",
    "Date,Description,Type,Amount\n2026-03-02,Fare,Credit card purchase,1250.00\n2026-03-13,Sale,Check deposit,4300.50",
    "Trans. Date,Post Date,Description,Amount,Category\n03/02/2026,03/02/2026,AIRLINE,1250.00,Travel\n03/13/2026,03/13/2026,FULL BALANCE PAID,-4300.50,Payments and Credits",
    "Dato;Tekst;Beløb;Status\n02.03.2026;Leje;-1.250,00;Udført\n03.03.2026;Fejl;-7,00;Slettet\n13.03.2026;Salg;4.300,50;Udført",
];

#[test]
fn every_layout_gives_the_same_payments() {
    let misread = LAYOUTS.iter().filter_map(|text| match try_read(text, &[]) {
        Ok((file, lines)) => {
            let is_sound =
                file.report.rejected == 0 && file.statements[0].balanced() != Some(false);
            let is_right = brief(&lines) == PAYMENTS && file.statements.len() == 1 && is_sound;
            (!is_right).then(|| format!("{text}\n{} {:?}", brief(&lines), file.report.warnings))
        }
        Err(error) => Some(format!("{text}\n{error}")),
    });
    let misread: Vec<String> = misread.collect();
    assert!(misread.is_empty(), "{}", misread.join("\n\n"));
}

#[test]
fn the_encoding_makes_no_difference() {
    let text = "Datum;Empfänger;Betrag (€)\r\n02.03.2026;Müller & Söhne;-1.250,00 €\r\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
    for bytes in [format!("\u{feff}{text}").into_bytes(), utf16, windows] {
        let (_, lines) = read(bytes);
        assert_eq!((lines[0].counterparty.as_str(), lines[0].row), ("Müller & Söhne", 2));
    }
}

#[test]
fn a_debit_is_money_in_on_a_ledger() {
    let text =
        "id,Date,Account,Debit,Credit\nJ1,2026-03-02,1200,,1250.00\nJ2,2026-03-13,1200,4300.50,";
    let (_, lines) =
        collect_statements(Cursor::new(text), Side::Ledger, &Options::default()).unwrap();
    assert_eq!(brief(&lines), PAYMENTS);
    assert_eq!((lines[0].id.as_str(), lines[0].ledger_account.as_str()), ("J1", "1200"));
}

#[test]
fn payments_that_sound_like_totals_are_kept() {
    let (file, lines) = read(
        "Date,Description,Amount\n2026-03-01,Opening balance,100\n2026-03-02,TOTAL,-60\n\
         2026-03-03,Balance transfer,-5\n2026-03-03,NEW BALANCE 0042,-5\n\
         2026-03-31,Closing balance,30\n,Total,-70",
    );
    assert_eq!((lines.len(), file.report.skipped), (3, 3));
    assert_eq!(file.statements[0].balanced(), Some(true));
}

#[test]
fn a_missing_row_shows_as_the_exact_gap() {
    let (file, _) = read(
        "Date,Amount,Balance\n2026-03-05,-1.00,80.25\n2026-03-04,-1.00,81.25\n\
         2026-03-02,-5.00,90.00\n2026-03-01,-5.00,95.00",
    );
    assert_eq!(file.statements[0].gap().unwrap().to_string(), "-7.75");
    assert!(warns(&file, "row 4"));
}

#[test]
fn each_currency_is_a_statement() {
    let (file, lines) =
        read("Date,Amount,Currency\n2026-03-01,-1,EUR\n2026-03-01,-200,JPY\n2026-03-02,3,EUR");
    let totals: Vec<String> = file.statements.iter().map(|s| s.total.to_string()).collect();
    assert_eq!(totals, ["2.00", "-200"]);
    assert_eq!(lines.iter().map(|line| line.statement).collect::<Vec<_>>(), [0, 1, 0]);
}

#[test]
fn a_layout_is_known_again_next_month_even_if_it_is_ambiguous() {
    let known =
        |text: &str| layout(Cursor::new(text), &STATEMENT, &Options::default()).unwrap().unwrap();
    let march = known("Date,Amount\n03/04/2026,1.000");
    assert_eq!(march.fingerprint, known("April\nDATE;AMOUNT\n2026-04-01;5").fingerprint);
    assert_ne!(march.fingerprint, known("Amount,Date\n5,2026-04-01").fingerprint);
    assert_eq!(march.columns[1].field.as_deref(), Some("amount"));
}

fn ledger(text: &str) -> (Statements, Vec<Line>) {
    collect_statements(Cursor::new(text), Side::Ledger, &Options::default()).unwrap()
}

#[test]
fn ledgers_of_several_programs_give_the_same_payments() {
    for text in [
        "Type,Date,Details,Amount\nBP,02/03/2026,Rent,1250.00\nBR,13/03/2026,Sale,4300.50",
        "Datum;Buchungstext;Soll;Haben;Saldo\n01.03.2026;EB-Wert;;;1.300,00 S\n02.03.2026;Miete;;1.250,00;50,00 S\n13.03.2026;Erlös;4.300,50;;4.350,50 S",
        "JournalCode|EcritureDate|CompteNum|PieceRef|PieceDate|EcritureLib|Debit|Credit\nBQ|20260302|512000|F1|20260227|Loyer|0,00|1250,00\nBQ|20260313|512000|F2|20260301|Vente|4300,50|0,00",
    ] {
        let (file, lines) = ledger(text);
        assert_eq!((brief(&lines), file.report.warnings), (PAYMENTS.to_owned(), vec![]), "{text}");
    }
}

#[test]
fn a_ledger_of_several_accounts_gets_a_warning() {
    for text in [
        "Date,Account,Debit,Credit\n2026-03-02,Bank,9.00,\n2026-03-02,Sales,,9.00",
        ",Date,Amount\nChecking,,\n,2026-03-02,-9.00\nTotal for Checking,,-9.00\nRent,,\n,2026-03-02,9.00\nTotal for Rent,,9.00",
    ] {
        assert!(warns(&ledger(text).0, "more than one account"), "{text}");
    }
}

#[test]
fn a_returned_debit_is_not_taken_for_a_debit() {
    let (file, lines) =
        read("Date,Type,Amount\n2026-03-02,ACH Debit,5.00\n2026-03-03,Returned ACH Debit,5.00");
    assert_eq!((brief(&lines).as_str(), file.report.rejected), ("2026-03-02 -5.00", 1));
}

#[test]
fn a_date_carries_down_only_where_the_balance_needs_the_row() {
    let table = |last_balance: &str| {
        read(format!(
            "Date,Details,Paid out,Paid in,Balance\n2026-03-01,Sale,,100.00,100.00\n\
             2026-03-02,Gas,10.00,,\n,Shop,5.00,,\n2026-03-03,Sale,,1.00,{last_balance}"
        ))
    };
    let (file, lines) = table("86.00");
    assert_eq!(brief(&lines[2..3]), "2026-03-02 -5.00");
    assert_eq!(file.statements[0].balanced(), Some(true));
    assert_eq!(table("91.00").0.report.rejected, 1);
}
