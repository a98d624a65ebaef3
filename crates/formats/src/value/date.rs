use chrono::{Days, NaiveDate};

use super::{fold, words::narrowed};
use crate::DateFormat;

/// How month names begin, in English, German, French, Spanish, Italian, Dutch, Portuguese, Polish
/// and the Nordic languages.
const MONTHS: [&[&str]; 12] = [
    &["jan", "ene", "gen", "sty"],
    &["feb", "fev", "lut"],
    &["mar", "mrz", "mrt", "maa", "mae"],
    &["apr", "avr", "abr", "kwi"],
    &["may", "mai", "mag", "mei", "maj"],
    &["jun", "juin", "giu", "cze"],
    &["jul", "juil", "lug", "lip"],
    &["aug", "aou", "ago", "sie"],
    &["sep", "set", "wrz"],
    &["oct", "okt", "ott", "out", "paz"],
    &["nov", "lis"],
    &["dec", "dez", "dic", "des", "gru"],
];

/// A date as written, before its column's order is known. A time and zone after it are dropped, so
/// the writer's calendar date is kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SpelledDate {
    Sure(NaiveDate),
    /// `readings` follow the order of [`DateFormat::ALL`]; at least one is a real date.
    Numeric {
        readings: [Option<NaiveDate>; 3],
        separator: Option<char>,
    },
}

#[derive(Clone, Copy)]
enum Part {
    Short(u32),
    Year(i32),
    Month(u32),
}

impl SpelledDate {
    pub fn parse(text: &str) -> Option<Self> {
        // The two usual shapes, which are most of a long file.
        let number = |digits: &[u8]| {
            digits.iter().try_fold(0, |n, &digit| Some(n * 10 + char::from(digit).to_digit(10)?))
        };
        match *text.as_bytes() {
            [y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] => {
                if let (Some(y), Some(m), Some(d)) =
                    (number(&[y1, y2, y3, y4]), number(&[m1, m2]), number(&[d1, d2]))
                {
                    return day(y as i32, m, d).map(Self::Sure);
                }
            }
            [a1, a2, mark @ (b'.' | b'/'), b1, b2, b'.' | b'/', y1, y2, y3, y4] => {
                if let (Some(a), Some(b), Some(y)) =
                    (number(&[a1, a2]), number(&[b1, b2]), number(&[y1, y2, y3, y4]))
                {
                    return Self::year_last(a, b, y as i32, Some(mark.into()));
                }
            }
            _ => {}
        }
        let text = narrowed(text);
        let text = text.trim_start_matches('\'');
        let (digits, rest) = split_while(text, |c| c.is_ascii_digit());
        match digits.len() {
            8 | 12 | 14 if is_time(rest) || digits.len() == 14 => Self::compact(&digits[..8]),
            _ if text.len() > 64 => None,
            _ => Self::separated(text),
        }
    }

    /// Also takes bare numbers, which are dates only in a column that is known to hold dates: a
    /// spreadsheet's day count, or six digits.
    pub fn parse_in_date_column(text: &str) -> Option<Self> {
        Self::parse(text).or_else(|| {
            let (digits, rest) = split_while(text, |c| c.is_ascii_digit());
            let number: u32 = digits.parse().ok()?;
            let is_fraction = |time: &str| time.bytes().all(|byte| byte.is_ascii_digit());
            match digits.len() {
                5 if (32_874..55_000).contains(&number)
                    && is_fraction(rest.strip_prefix(['.', ',']).unwrap_or(rest)) =>
                {
                    let epoch = NaiveDate::from_ymd_opt(1899, 12, 30)?;
                    epoch.checked_add_days(Days::new(number.into())).map(Self::Sure)
                }
                6 if rest.is_empty() => {
                    Self::three_pairs(number / 10_000, number / 100 % 100, number % 100, None)
                }
                _ => None,
            }
        })
    }

    /// With no order given, only a date that has one reading with the year last has a value.
    pub fn value(self, order: Option<DateFormat>) -> Option<NaiveDate> {
        match (self, order) {
            (Self::Sure(date), _) => Some(date),
            (Self::Numeric { readings, .. }, Some(order)) => readings[order as usize],
            (Self::Numeric { readings: [day_first, month_first, _], separator }, None) => {
                match (day_first, month_first) {
                    (Some(one), Some(other)) if one != other && separator != Some('.') => None,
                    _ => day_first.or(month_first),
                }
            }
        }
    }

    fn compact(digits: &str) -> Option<Self> {
        let n: u32 = digits.parse().ok()?;
        day((n / 10_000) as i32, n / 100 % 100, n % 100)
            .map(Self::Sure)
            .or_else(|| Self::year_last(n / 1_000_000, n / 10_000 % 100, (n % 10_000) as i32, None))
    }

    fn separated(text: &str) -> Option<Self> {
        use Part::{Month, Short, Year};
        let (first, rest) = next_part(text)?;
        let separator = rest.chars().next();
        let (second, rest) = next_part(rest)?;
        let (third, rest) = next_part(rest)?;
        if !is_time(rest) {
            return None;
        }
        match (first, second, third) {
            (Year(y), Short(m) | Month(m), Short(d))
            | (Short(d), Month(m), Year(y))
            | (Month(m), Short(d), Year(y)) => day(y, m, d).map(Self::Sure),
            (Short(d), Month(m), Short(y)) | (Month(m), Short(d), Short(y)) => {
                day(year_of_two_digits(y), m, d).map(Self::Sure)
            }
            (Short(a), Short(b), Year(y)) => Self::year_last(a, b, y, separator),
            (Short(a), Short(b), Short(c)) => Self::three_pairs(a, b, c, separator),
            _ => None,
        }
    }

    fn year_last(a: u32, b: u32, year: i32, separator: Option<char>) -> Option<Self> {
        Self::numeric([day(year, b, a), day(year, a, b), None], separator)
    }

    fn three_pairs(a: u32, b: u32, c: u32, separator: Option<char>) -> Option<Self> {
        let (first, last) = (year_of_two_digits(a), year_of_two_digits(c));
        Self::numeric([day(last, b, a), day(last, a, b), day(first, b, c)], separator)
    }

    fn numeric(readings: [Option<NaiveDate>; 3], separator: Option<char>) -> Option<Self> {
        readings.iter().any(Option::is_some).then_some(Self::Numeric { readings, separator })
    }
}

/// Whether a folded word is an English month, in full or cut short.
pub fn is_month(word: &str) -> bool {
    word.parse::<chrono::Month>().is_ok()
}

pub fn year_of_two_digits(year: u32) -> i32 {
    year as i32 + if year < 70 { 2000 } else { 1900 }
}

fn day(year: i32, month: u32, day: u32) -> Option<NaiveDate> {
    NaiveDate::from_ymd_opt(year, month, day).filter(|_| (1900..2200).contains(&year))
}

fn split_while(text: &str, keep: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !keep(c)).unwrap_or(text.len()))
}

fn next_part(mut text: &str) -> Option<(Part, &str)> {
    loop {
        text = text.trim_start_matches([' ', '\u{a0}', '/', '-', '–', '.', ',', '\'', '年', '月']);
        let (digits, rest) = split_while(text, |c| c.is_ascii_digit());
        match digits.len() {
            0 => {}
            1 | 2 => return Some((Part::Short(digits.parse().ok()?), rest)),
            4 => return Some((Part::Year(digits.parse().ok()?), rest)),
            _ => return None,
        }
        let (word, rest) = split_while(text, char::is_alphabetic);
        let word = fold(word);
        let starts = |stems: &[&str]| stems.iter().any(|stem| word.starts_with(stem));
        if let Some(month) = MONTHS.iter().position(|stems| starts(stems)) {
            return Some((Part::Month(month as u32 + 1), rest));
        }
        let is_weekday = starts(&["mon", "tue", "wed", "thu", "fri", "sat", "sun"]);
        if !is_weekday && !["st", "nd", "rd", "th", "er", "de", "of"].contains(&word.as_str()) {
            return None;
        }
        text = rest;
    }
}

/// Whether what follows a date is nothing, a time or a zone.
fn is_time(rest: &str) -> bool {
    let time = rest.trim_start_matches([' ', '\u{a0}', ',', '.', 'T', '-', '+', '日']);
    let time = time.strip_prefix("at ").unwrap_or(time);
    let (hour, after) = split_while(time, |c| c.is_ascii_digit());
    match hour.len() {
        0 => matches!(after, "" | "Z") || after.starts_with('['),
        1 | 2 => after.starts_with([':', '.', 'h']) && !after.contains([';', '\t', '|', ',']),
        _ => rest.starts_with('T'),
    }
}
