//! What the rows above, among and below the lines say: the account, the currency and balances.

use chrono::NaiveDate;
use domain::Currency;
use rust_decimal::Decimal;

use super::{amounts::Rule, fields::*, words::Label};
use crate::{
    Balance,
    table::{Record, Row, Shape},
    value::{Figure, SpelledDate, Unit, fold},
};

/// More than this many balances in a row are daily balances, of which the ends are enough.
const KEPT: usize = 64;

#[derive(Clone, Copy)]
struct Mark {
    label: Label,
    balance: Balance,
}

/// The balances that stand before the first line and after the last. Those in between carry a
/// page or a day forward, and are not the statement's.
#[derive(Default)]
pub struct Stated {
    titles: Vec<Mark>,
    top: Vec<Mark>,
    bottom: Vec<Mark>,
    has_lines: bool,
}

impl Stated {
    pub fn in_titles(shape: &Shape, rule: &Rule) -> Self {
        let marks = shape.titles.iter().flat_map(|record| {
            (0..record.width()).filter_map(move |column| {
                let label = Label::of(record.cell(column))?;
                let row = Row { record, shape };
                let amount = amount_beside(row, column, rule)?;
                Some(Mark { label, balance: Balance { amount, date: date_in(row) } })
            })
        });
        Self { titles: marks.take(KEPT).collect(), ..Self::default() }
    }

    pub fn see_line(&mut self) {
        self.has_lines = true;
        self.bottom.clear();
    }

    pub fn see(&mut self, label: Label, column: usize, row: Row, rule: &Rule) {
        let amount = rule.balance(row).or_else(|| rule.amount(row).ok()?);
        let marks = if self.has_lines { &mut self.bottom } else { &mut self.top };
        if let Some(amount) = amount.or_else(|| amount_beside(row, column, rule)) {
            marks.truncate(KEPT);
            marks.push(Mark { label, balance: Balance { amount, date: date_in(row) } });
        }
    }

    pub fn labelled(&self, label: Label) -> Option<Balance> {
        let marks = self.titles.iter().chain(&self.top).chain(&self.bottom);
        marks.filter(|mark| mark.label == label).map(|mark| mark.balance).next()
    }

    /// The opening and closing balance, from those that do not say which they are.
    pub fn unlabelled(
        &self,
        is_newest_first: bool,
        first_line: Option<NaiveDate>,
    ) -> [Option<Balance>; 2] {
        let plain = |marks: &[Mark]| -> Vec<Balance> {
            marks
                .iter()
                .filter(|mark| mark.label == Label::Balance)
                .map(|mark| mark.balance)
                .collect()
        };
        let (top, bottom) = (plain(&self.top).pop(), plain(&self.bottom).first().copied());
        let [opening, closing] = match bottom {
            Some(Balance { date: None, .. }) if top.is_none() => [None, bottom],
            _ if is_newest_first => [bottom, top],
            _ => [top, bottom],
        };
        let titles = plain(&self.titles);
        let is_earlier = |balance: &&Balance| {
            balance.date.is_some()
                && (balance.date < first_line || titles.iter().any(|b| b.date > balance.date))
        };
        let before = titles.iter().find(is_earlier).copied();
        [opening.or(before), closing.or(titles.iter().find(|b| !is_earlier(b)).copied())]
    }
}

/// The first number after a label: in its own cell after a colon, or in a later one.
fn amount_beside(row: Row, label: usize, rule: &Rule) -> Option<Decimal> {
    let record = row.record;
    let inline =
        record.cell(label).rsplit_once(':').and_then(|(_, text)| Figure::parse(text.trim()));
    let is_undated = |&column: &usize| SpelledDate::parse(record.cell(column)).is_none();
    let is_same_label = |&column: &usize| Label::of(record.cell(column)).is_none();
    let later = (label + 1..record.width()).take_while(is_same_label).filter(is_undated);
    let figure = inline.or_else(|| later.into_iter().find_map(|column| record.figure(column)))?;
    let mut numbers = [BALANCE, AMOUNT, DEBIT, CREDIT, MONEY_OUT, MONEY_IN].into_iter();
    let mark = numbers.find_map(|field| row.shape.decimals.of(row.shape.mapping.column(field)?));
    Some(rule.as_balance((figure.value(None).or(figure.value(mark))?, figure)))
}

fn date_in(row: Row) -> Option<NaiveDate> {
    let order = row.shape.mapping.column(DATE).and_then(|column| row.shape.dates.of(column));
    let words = row.record.cells().flat_map(|cell| cell.split([' ', ':', '(', ')']));
    row.record.cells().chain(words).find_map(|text| SpelledDate::parse(text)?.value(order))
}

/// An IBAN, or else a number beside a word for account.
pub fn account_in(titles: &[Record]) -> Option<String> {
    let pieces =
        titles.iter().flat_map(Record::filled).flat_map(|cell| cell.split([':', '/', '(', ')']));
    let candidates = pieces.flat_map(|piece| [piece].into_iter().chain(piece.split(' ')));
    let compact = candidates.map(|text| text.replace(' ', ""));
    compact.into_iter().find(|text| looks_like_iban(text)).or_else(|| {
        let labels = "account, account number, account no, card number, konto, kontonummer, \
            kreditkarte, compte, numero de compte, numero compte, rekening, rekeningnummer, cuenta, \
            numero de cuenta, conto, conta, numer rachunku";
        let value = value_of(titles, labels)?;
        (value.bytes().filter(u8::is_ascii_digit).count() >= 4).then(|| value.to_owned())
    })
}

pub fn currency_in(titles: &[Record], known: Option<Currency>) -> Option<Currency> {
    let labels = "currency, account currency, wahrung, bewertet in, devise, monnaie, valuta, moneda, \
        divisa, moeda, waluta";
    let balances =
        titles.iter().filter(|title| title.cells().any(|cell| Label::of(cell).is_some()));
    let beside_balance =
        || balances.flat_map(Record::cells).find_map(|cell| Figure::parse(cell)?.unit);
    value_of(titles, labels).and_then(Unit::parse).or_else(beside_balance)?.resolve(known)
}

/// The value of `Label: value`, in one cell or two.
fn value_of<'a>(titles: &'a [Record], labels: &str) -> Option<&'a str> {
    titles.iter().find_map(|title| {
        let mut pieces = title.filled().flat_map(|cell| cell.splitn(2, ':')).map(str::trim);
        pieces.find(|piece| labels.split(", ").any(|label| label == fold(piece)))?;
        pieces.find(|piece| !piece.is_empty())
    })
}

pub fn looks_like_iban(text: &str) -> bool {
    matches!(text.as_bytes(), [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', rest @ ..]
        if (11..=30).contains(&rest.len())
            && rest.iter().all(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
            && rest.iter().filter(|byte| byte.is_ascii_digit()).count() >= 8)
}
