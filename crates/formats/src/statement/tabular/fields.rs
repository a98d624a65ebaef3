//! The columns of statements and ledgers, as banks and accounting programs name them.

use super::guess::guess;
use crate::{
    table::{Field, Holds::*, Kind, fields},
    value::fold,
};

fields! { FIELDS:
    DATE = Field::new("date", Date, "booking date, book date, booked date, date booked, booked, \
        booked at, posting date, posted date, post date, date posted, posted on, posted at, posted, \
        completed date, date completed, entry date, gl date, accounting date, journal date, \
        buchungstag, buchungsdatum, buchung, date comptable, date de comptabilisation, \
        date comptabilisation, écriture date, boekdatum, boekingsdatum, fecha contable, f contable, \
        data contabile, data registrazione, data księgowania, data lançamento, data de lançamento, \
        bokföringsdag, bokföringsdatum, bokförd, bokført, bokført dato, bokføringsdato, bogført, \
        bogføringsdato, kirjauspäivä, datum zaúčtování, könyvelés dátuma, \
        date, datum, dato, fecha, data, päivämäärä, pvm, tarih, 日付");
    VALUE_DATE = Field::new("value_date", Date, "val date, value dt, effective date, interest date, \
        settlement date, wertstellung, wertstellungsdatum, valutadatum, valuta, wert, \
        date de valeur, date valeur, rentedatum, fecha valor, fecha de valor, f valor, data valuta, \
        data valor, data waluty, valutadag, rentedato, valørdato, arvopäivä");
    TRANSACTION_DATE = Field::new("transaction_date", Date, "trans date, txn date, tran date, \
        date of transaction, operation date, payment date, document date, doc date, started date, \
        trade date, date time, date and time, timestamp, created, created at, belegdatum, \
        transaktionsdatum, umsatzdatum, abschlussdatum, date opération, date de l'opération, \
        date d'opération, dateop, transactiedatum, uitvoeringsdatum, fecha operación, \
        fecha de operación, f operación, data operazione, data operacji, data transakcji, \
        data movimento, data mov, data operação, transaktionsdag, maksupäivä, 取引日")
        .or_matching(names_some_date);
    AMOUNT = Field::new("amount", Number, "transaction amount, trans amount, txn amount, amt, \
        signed amount, amount signed, billing amount, billed amount, booked amount, payment amount, \
        betrag, umsatz, buchungsbetrag, montant, montant de l'opération, bedrag, transactiebedrag, \
        importe, monto, importo, valor, montante, kwota, kwota operacji, kwota transakcji, belopp, \
        beløp, beløb, määrä, summa, částka, zaúčtovaná částka, objem, összeg, suma, tutar, 金額, gross, gross amount, \
        brutto, value, sum, total amount, total");
    DEBIT = Field::new("debit", Number, "debit amount, amount debit, debits, debit amt, dr, \
        dr amount, debited, soll, sollbetrag, umsatz soll, debet, débito, débitos, dare, debe, wn");
    CREDIT = Field::new("credit", Number, "credit amount, amount credit, credits, credit amt, cr, \
        cr amount, credited, haben, habenbetrag, umsatz haben, kredit, crédito, créditos, avere, \
        haber, ma");
    MONEY_OUT = Field::new("money_out", Number, "paid out, out, amount out, cash out, funds out, \
        withdrawal, withdrawals, withdrawal amount, withdrawal amt, outflow, outgoing, spent, \
        payment, payments, expense, expenses, disbursements, decrease, belastung, ausgang, ausgabe, \
        ausgaben, auszahlung, sortie, sorties, dépense, dépenses, retrait, af, uit, cargo, cargos, \
        retiros, gastos, uscite, addebiti, saída, saídas, obciążenia, uttag, ut, ut fra konto, \
        ut av konto, hævet, 出金");
    MONEY_IN = Field::new("money_in", Number, "paid in, in, amount in, cash in, funds in, deposit, \
        deposits, deposit amount, deposit amt, inflow, incoming, received, receipts, income, \
        lodgements, increase, gutschrift, eingang, einnahme, einnahmen, einzahlung, entrée, entrées, \
        recette, recettes, dépôt, bij, abono, abonos, depósitos, ingresos, entrate, accrediti, \
        entrada, entradas, uznania, insättning, insättningar, inn, inn på konto, innskudd, indsat, 入金");
    DIRECTION = Field::new("direction", Text, "debit/credit, credit/debit, debit or credit, \
        credit or debit, dr/cr, cr/dr, d/c, c/d, d/k, debit credit indicator, credit debit indicator, \
        cdtdbtind, sign, in/out, af bij, bij af, soll/haben, s/h, soll/haben-kennzeichen, sens, \
        signo, segno");
    FEE = Field::new("fee", Number, "fees, fee amount, transaction fee, gebühr, gebühren, frais, \
        comisión, commissione, opłata");
    NET = Field::new("net", Number, "net amount, amount net, netto, montant net");
    BALANCE = Field::new("balance", Number, "running balance, running bal, bal, account balance, \
        ledger balance, book balance, closing balance, balance after, balance after transaction, \
        current balance, balance amount, running total, saldo, kontostand, saldo nach buchung, \
        guthaben, solde, solde comptable, saldo na mutatie, saldo na trn, eindsaldo, \
        saldo contable, saldo contabile, saldo contabilístico, saldo po operacji, \
        saldo po transakcji, bokfört saldo, zůstatek, egyenleg, bakiye, 残高");
    CURRENCY = Field::new("currency", Text, "account currency, currency code, ccy, cur, curr, \
        währung, whg, wkz umsatz, devise, monnaie, monn, munt, muntsoort, divisa, \
        moneda, moeda, waluta, valuutta, měna");
    STATUS = Field::new("status", Text, "state, transaction status, booking status, statut, état, \
        estado, stato, info, balance impact").repeating();
    ID = Field::new("id", Text, "line id, transaction id, txn id, trans id, tx id, entry id, \
        bank id, ledger id, unique id, fitid, bank reference, bank ref, transferwise id, \
        transaction number, transaction no, n° de transaction, transaktions-nr, transaktionscode, \
        volgnr, arkistointitunnus, identificador");
    COUNTERPARTY = Field::new("counterparty", Text, "counterparty name, partner name, partner, \
        other party, party, payee/payer, payer/payee, name, contact, contact name, customer/vendor, \
        merchant, merchant name, auftraggeber/empfänger, empfänger/auftraggeber, \
        auftraggeber/begünstigter, begünstigter/auftraggeber, begünstigter/zahlungspflichtiger, \
        name zahlungsbeteiligter, gegenpartei, partnername, naam/omschrijving, naam tegenpartij, \
        tegenpartij, naam, tiers, contrepartie, nom de la contrepartie, contraparte, controparte, \
        kontrahent, dane kontrahenta, nadawca/odbiorca, saaja/maksaja, namn, navn, \
        nombre, nome, nom, nazwa, tercero, razón social, ragione sociale");
    PAYEE = Field::new("payee", Text, "payee name, beneficiary, beneficiary name, recipient, vendor, \
        supplier, creditor, zahlungsempfänger*in, zahlungsempfänger, empfänger, begünstigter, \
        bénéficiaire, beneficiario, odbiorca, mottagare, mottaker, modtager, lieferant, \
        fournisseur, proveedor, fornitore, fornecedor, leverancier");
    PAYER = Field::new("payer", Text, "payer name, sender, remitter, customer, debtor, \
        zahlungspflichtige*r, auftraggeber, ordenante, nadawca, avsändare, avsender, afsender, \
        client, cliente, kunde, klant");
    REFERENCE = Field::new("reference", Text, "ref, ref no, reference no, reference number, \
        payment reference, customer reference, transaction reference, end to end id, \
        check number, check no, check, check or slip, cheque number, cheque no, cheque, chq no, \
        chq/ref no, num, invoice, invoice number, invoice no, document, document number, \
        document no, doc no, voucher, voucher no, journal number, journal no, referenz, \
        kundenreferenz, kundenreferenz (end-to-end), zahlungsreferenz, belegnummer, beleg, \
        belegfeld, rechnungsnummer, pièce, pièce ref, \
        betalingskenmerk, referentie, referencia, riferimento, \
        documento, referens, viite, viitenumero, kid, ocr").repeating();
    DESCRIPTION = Field::new("description", Text, "transaction description, desc, narrative, \
        narration, details, transaction details, particulars, memo, memo/description, notes, note, \
        remarks, transaction remarks, text, purpose, message, comment, remittance information, \
        verwendungszweck, vwz, buchungstext, beschreibung, avisierungstext, mitteilung, libellé, \
        libellé opération, libellé de l'opération, libellé simplifié, écriture lib, \
        label, détail, communication, \
        omschrijving, mededelingen, mededeling, concepto, descripción, movimiento, observaciones, \
        descrizione, descrizione operazione, causale, dettagli, descrição, descritivo, histórico, \
        lançamento, opis, opis operacji, opis transakcji, tytuł, tytułem, beskrivning, rubrik, \
        beskrivelse, tekst, forklaring, selitys, viesti, popis, közlemény, açıklama, 摘要").repeating();
    ACCOUNT = Field::new("account", Text, "own account, auftragskonto, iban auftragskonto, \
        iban/bban, bank account, account iban, account number, account no, account id, \
        kontonummer, rekening, rekeningnummer, numéro de compte, produit, account, konto, compte, \
        cuenta, conto, conta, iban, account name");
    COUNTERPARTY_ACCOUNT = Field::new("counterparty_account", Text, "counterparty iban, \
        partner iban, contra account, gegenkonto, kontonummer/iban, iban zahlungsbeteiligter, \
        tegenrekening, tegenrekening iban/bban, rekening tegenpartij, compte de la contrepartie");
    LEDGER_ACCOUNT = Field::new("ledger_account", Text, "gl account, gl code, gl, account code, \
        nominal code, nominal, nominal account, sachkonto, compte général, compte num, grootboek, \
        grootboekrekening");
}

pub const STATEMENT: Kind = Kind {
    name: "statement",
    fields: FIELDS,
    required: &[
        &[DATE, TRANSACTION_DATE, VALUE_DATE],
        &[AMOUNT, DEBIT, CREDIT, MONEY_OUT, MONEY_IN, NET],
    ],
    foreign_words: &["foreign", "orig", "local", "fremd", "ursprung", "due", "tax", "vat"],
    guess: Some(guess),
};

pub const LEDGER: Kind = Kind { name: "ledger", ..STATEMENT };

fn names_some_date(header: &str) -> bool {
    let folded = fold(header);
    let is_date = |word: &str| ["date", "fecha"].contains(&word) || word.ends_with("datum");
    folded.split(' ').any(is_date) || folded.starts_with("data ")
}
