use rust_decimal::Decimal;

use super::{Unit, words::narrowed};
use crate::DecimalMark;

/// With ten million rows, sums of such numbers stay far inside a `Decimal`.
const WHOLE_DIGITS: u32 = 16;
const ALL_DIGITS: u32 = 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Posting {
    Debit,
    Credit,
}

/// A number as written, before its column's decimal mark is known.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Figure {
    pub with_point: Option<Decimal>,
    pub with_comma: Option<Decimal>,
    /// From `DR` or `CR` beside the digits. It is not applied to the value.
    pub posting: Option<Posting>,
    pub has_plus: bool,
    pub unit: Option<Unit>,
}

impl Figure {
    pub fn parse(text: &str) -> Option<Self> {
        let text = &*narrowed(text);
        let bytes = text.as_bytes();
        let mut start = bytes.iter().position(u8::is_ascii_digit)?;
        let end = bytes.iter().rposition(u8::is_ascii_digit)? + 1;
        // The point in `.50` is a decimal mark; the one in `Fr.50` is not.
        if let Some(before) = text[..start].strip_suffix(['.', ','])
            && !before.ends_with(char::is_alphabetic)
        {
            start -= 1;
        }
        let digits = &text[start..end];
        // A mark before two last digits cannot be grouping them, which saves trying both.
        let cents_mark = digits.bytes().nth_back(2);
        let mut figure = Self {
            with_point: (cents_mark != Some(b','))
                .then(|| magnitude(digits, '.').or_else(|| scientific(digits)))
                .flatten(),
            with_comma: (cents_mark != Some(b'.')).then(|| magnitude(digits, ',')).flatten(),
            ..Self::default()
        };
        figure.with_point.or(figure.with_comma)?;
        if figure.read_affixes(&text[..start], &text[end..])? {
            figure.with_point = figure.with_point.map(negated);
            figure.with_comma = figure.with_comma.map(negated);
        }
        Some(figure)
    }

    /// With no mark given, only a figure that has one reading has a value.
    pub fn value(&self, mark: Option<DecimalMark>) -> Option<Decimal> {
        match mark {
            Some(DecimalMark::Point) => self.with_point,
            Some(DecimalMark::Comma) => self.with_comma,
            None if self.is_ambiguous() => None,
            None => self.with_point.or(self.with_comma),
        }
    }

    pub fn is_ambiguous(&self) -> bool {
        matches!((self.with_point, self.with_comma), (Some(point), Some(comma)) if point != comma)
    }

    pub fn is_negative(&self) -> bool {
        self.with_point.or(self.with_comma).is_some_and(|value| value.is_sign_negative())
    }

    /// Takes in what surrounds the digits, and says whether it makes the number negative.
    fn read_affixes(&mut self, prefix: &str, suffix: &str) -> Option<bool> {
        if suffix.is_empty() && matches!(prefix, "" | "-") {
            return Some(prefix == "-");
        }
        let is_minus = |c| matches!(c, '-' | '−' | '–' | '—' | '‐' | '‑');
        // `12,-` and `12.–` mean twelve and no cents.
        let suffix = suffix
            .strip_prefix(['.', ','])
            .map_or(suffix, |rest| rest.trim_start_matches(is_minus));
        let bracketed = prefix.contains('(');
        let minuses = prefix.matches(is_minus).count() + suffix.matches(is_minus).count();
        self.has_plus = prefix.contains('+') || suffix.contains('+');
        if bracketed != suffix.contains(')') || minuses + usize::from(self.has_plus) > 1 {
            return None;
        }
        let is_gap =
            |c: char| c.is_whitespace() || is_minus(c) || "+()'\u{200e}\u{200f}".contains(c);
        for word in prefix.split(is_gap).chain(suffix.split(is_gap)).filter(|w| !w.is_empty()) {
            let is = |marks: &[&str]| {
                marks.iter().any(|mark| mark.eq_ignore_ascii_case(word.trim_end_matches('.')))
            };
            if is(&["DR", "DB", "D", "S", "OD"]) {
                self.posting = Some(Posting::Debit);
            } else if is(&["CR", "C", "H"]) {
                self.posting = Some(Posting::Credit);
            } else {
                self.unit = Some(Unit::parse(word)?);
            }
        }
        Some(bracketed || minuses == 1)
    }
}

fn negated(value: Decimal) -> Decimal {
    if value.is_zero() { value } else { -value }
}

/// Reads digits whose thousands, if they are grouped at all, are grouped properly.
fn magnitude(digits: &str, mark: char) -> Option<Decimal> {
    let (mut mantissa, mut significant) = (0_i128, 0);
    let (mut run, mut separator, mut in_fraction) = (0, None, false);
    for c in digits.chars() {
        if let Some(digit) = c.to_digit(10) {
            mantissa = mantissa * 10 + i128::from(digit);
            significant += u32::from(mantissa > 0);
            run += 1;
            if significant > if in_fraction { ALL_DIGITS } else { WHOLE_DIGITS } {
                return None;
            }
            continue;
        }
        let fits = match separator {
            _ if in_fraction => false,
            _ if c == mark => separator.is_none() || run == 3,
            // Lakhs and crores are grouped in twos.
            Some(earlier) => c == earlier && (run == 3 || (run == 2 && c == ',')),
            None => ".,'’` \u{a0}\u{202f}\u{2009}".contains(c) && run <= 3 && mantissa > 0,
        };
        if !fits {
            return None;
        }
        (run, separator, in_fraction) = (0, Some(c), c == mark);
    }
    if !in_fraction && separator.is_some() && run != 3 {
        return None;
    }
    let value =
        Decimal::try_from_i128_with_scale(mantissa, if in_fraction { run } else { 0 }).ok()?;
    Some(if significant >= 14 && value.scale() > 6 { without_float_noise(value) } else { value })
}

/// Spreadsheets write the sum of 0.1 and 0.2 as 0.30000000000000004.
fn without_float_noise(value: Decimal) -> Decimal {
    let round = value.round_dp(4);
    if (value - round).abs() < Decimal::new(1, 7) { round.normalize() } else { value }
}

/// `1.25000E+03` is exact. `1.23457E+11` is not taken: it is how a spreadsheet shows a number that
/// it has rounded to fit.
fn scientific(digits: &str) -> Option<Decimal> {
    let (mantissa, exponent) = digits.split_once(['e', 'E'])?;
    let mut value = magnitude(mantissa, '.')?;
    let places = i64::from(value.scale()) - i64::from(exponent.parse::<i8>().ok()?);
    let is_exact = places >= 2 || (value.scale() >= 5 && mantissa.ends_with('0'));
    value.set_scale(places.try_into().ok().filter(|_| is_exact)?).ok()?;
    (value < Decimal::from(10_u64.pow(WHOLE_DIGITS))).then_some(value)
}
