//! The words in a statement that are not about any one payment: directions, states and labels.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use crate::{
    Side,
    value::{Unit, Vocabulary, fold, is_month},
};

macro_rules! vocabularies {
    ($($name:ident = $phrases:literal;)+) => {
        $(static $name: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::new($phrases));)+
    };
}

vocabularies! {
    DEBIT = "debit, dr, d, db, dbit, dbt, s, soll, debet, dare, debe, débito, wn";
    CREDIT = "credit, cr, c, crdt, cdt, h, haben, kredit, k, avere, haber, crédito, ma";
    OUT = "out, money out, paid out, outgoing, outflow, withdrawal, expense, spend, spent, sent, \
        purchase, fee, check, cheque, direct debit, af, uit, ausgang, ausgabe, belastung, lastschrift, \
        sortie, dépense, cargo, gasto, uscita, addebito, saída, uttag, obciążenie";
    IN = "in, money in, paid in, incoming, inflow, deposit, income, receipt, receive, received, \
        refund, bij, eingang, einnahme, gutschrift, entrée, recette, abono, ingreso, entrata, \
        accredito, entrada, insättning, uznanie";
    LEDGER_OUT = "bp, pp, pa, cp, spend money, bill payment";
    LEDGER_IN = "br, sr, sa, receive money, sales receipt";
    UNDOING = "return, returned, reversal, reversed, refund, refunded, cancelled, unpaid";
    VOID = "void, voided, deleted, cancelled, canceled, declined, denied, failed, rejected, reverted, \
        expired, memo, abgelehnt, annulé, refusé, cancelado, rechazado, annullato, slettet, afvist, \
        avvist, makulerad, geannuleerd, geweigerd";
    PENDING = "pending, processing, authorised, authorized, authorization, scheduled, reserved, \
        vorgemerkt, umsatz vorgemerkt, offen, ausstehend, en attente, en cours, in behandeling, \
        pendiente, in attesa, non contabilizzato, pendente, oczekująca, blokada, reserverat, \
        reservert, venter, afventer";
    OPENING = "opening balance, balance opening, beginning balance, starting balance, start balance, \
        initial balance, previous balance, balance brought forward, brought forward, balance forward, \
        balance b f, balance b d, anfangssaldo, anfangsbestand, anfangskontostand, alter kontostand, \
        alter saldo, startsaldo, eröffnungssaldo, saldovortrag, letzter kontostand, solde initial, \
        ancien solde, solde précédent, solde début, solde départ, beginsaldo, vorig saldo, \
        saldo inicial, saldo anterior, saldo iniziale, saldo precedente, saldo contabile iniziale, \
        saldo początkowe, ingående saldo, ingående balans, inngående saldo, alkusaldo, eb wert";
    CLOSING = "closing balance, balance closing, ending balance, end balance, final balance, \
        new balance, balance carried forward, carried forward, balance c f, balance c d, endsaldo, \
        endbestand, schlusssaldo, neuer kontostand, neuer saldo, solde final, nouveau solde, \
        solde fin, eindsaldo, nieuw saldo, saldo final, saldo finale, saldo contabile finale, \
        saldo końcowe, utgående saldo, utgående balans, loppusaldo";
    BALANCE = "balance, account balance, current balance, ledger balance, statement balance, \
        daily balance, end day balance, saldo, kontostand, aktueller kontostand, tagessaldo, \
        tagesendsaldo, solde, solde comptable, saldo actual, saldo atual, saldo dia, saldo contabile";
    TOTAL = "total, totals, subtotal, sub total, grand total, sum, net total, total debits, \
        total credits, total amount, summe, gesamt, gesamtsumme, gesamtbetrag, zwischensumme, totaal, \
        totale, totales, totaux, total général, suma, summa, razem, totalt";
    FILLER = "as, of, on, at, per, the, period, vom, am, zum, in, au, du, de, en, al, a, el, em, do, \
        op, na, dzień";
}

static LABELS: [(&LazyLock<Vocabulary>, Label); 4] = [
    (&OPENING, Label::Opening),
    (&CLOSING, Label::Closing),
    (&BALANCE, Label::Balance),
    (&TOTAL, Label::Total),
];
/// A quick test that spares most cells the full one.
static LABEL_STARTS: LazyLock<FxHashSet<[u8; 3]>> = LazyLock::new(|| {
    let phrases = LABELS.iter().flat_map(|(phrases, _)| phrases.iter());
    // Two labels have an accent or a hyphen among their first letters, and one is spaced out.
    phrases.chain(["erö", "eb-", "s a"]).filter_map(first_letters).collect()
});
static REPAYMENT: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = "(?i)payment.{0,20}thank ?you|paiement.{0,20}merci|zahlung.{0,30}dank|\
        ^payments (and|&) credits$";
    Regex::new(phrases).expect("valid")
});

/// Whether a cell such as `DR` or `Bij` means money out.
pub fn is_out(cell: &str, side: Side) -> Option<bool> {
    if let "+" | "-" = cell {
        return Some(cell == "-");
    }
    let word = fold(cell);
    let debit_is_out = side == Side::Bank;
    let meanings = [(&DEBIT, debit_is_out), (&CREDIT, !debit_is_out), (&OUT, true), (&IN, false)];
    meanings.into_iter().find(|(words, _)| words.has(&word)).map(|(_, is_out)| is_out)
}

/// As [`is_out`], for a column of types, which may also say `ATM withdrawal` or give a ledger's code.
pub fn type_is_out(cell: &str, side: Side) -> Option<bool> {
    is_out(cell, side).or_else(|| {
        let phrase = fold(cell);
        if side == Side::Ledger && (LEDGER_OUT.has(&phrase) || LEDGER_IN.has(&phrase)) {
            return Some(LEDGER_OUT.has(&phrase));
        }
        // Only the last word tells: a `Credit card purchase` is money out.
        let (others, last) = phrase.rsplit_once(' ')?;
        match last {
            _ if others.split(' ').any(|word| UNDOING.has(word)) => None,
            "withdrawal" | "purchase" => Some(true),
            "deposit" => Some(false),
            "debit" | "credit" if side == Side::Bank => Some(last == "debit"),
            _ => None,
        }
    })
}

/// A ledger's pending line is booked all the same: it waits for the bank.
pub fn is_unbooked(cell: &str, side: Side) -> bool {
    let word = fold(cell);
    VOID.has(&word) || (side == Side::Bank && PENDING.has(&word))
}

/// How a footer that counts the rows begins.
pub fn is_row_count(cell: &str) -> bool {
    let words = fold(cell);
    ["number of", "count", "anzahl", "nombre d", "aantal"]
        .iter()
        .any(|start| words.starts_with(start))
}

/// `Total for Checking`, under an account's part of a report.
pub fn is_section_total(cell: &str) -> bool {
    fold(cell).starts_with("total for ")
}

/// How a card issuer words a repayment of the card.
pub fn is_card_repayment(text: &str) -> bool {
    REPAYMENT.is_match(text)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Label {
    Opening,
    Closing,
    /// A balance that does not say which.
    Balance,
    Total,
}

impl Label {
    /// Only a whole cell is a label, give or take a date and a number: `Balance transfer` is none.
    pub fn of(cell: &str) -> Option<Self> {
        if cell.len() > 100 || !LABEL_STARTS.contains(&first_letters(cell)?) {
            return None;
        }
        let mut folded = fold(cell);
        if folded == "s a l d o" {
            folded.retain(|c| c != ' ');
        }
        let tells = |word: &&str| {
            !word.starts_with(|c: char| c.is_ascii_digit())
                && !FILLER.has(word)
                && !is_month(word)
                && (word.len() != 3 || Unit::parse(word).is_none())
        };
        let phrase = folded.split(' ').filter(tells).collect::<Vec<_>>().join(" ");
        let label = LABELS.into_iter().find(|(phrases, _)| phrases.has(&phrase));
        label.map(|(_, label)| label).or(is_section_total(&phrase).then_some(Self::Total))
    }
}

fn first_letters(text: &str) -> Option<[u8; 3]> {
    let start = text.bytes().position(|byte| byte.is_ascii_alphabetic())?;
    Some(text.as_bytes()[start..].first_chunk()?.map(|byte| byte.to_ascii_lowercase()))
}
