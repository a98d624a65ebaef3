//! Numbers that nearly agree: cut short, buried in a longer one, or mistyped.

use smallvec::SmallVec;

use super::{codes::is_joiner, head};
use crate::Line;

pub const SHORTEST: usize = 4;
pub const LONGEST_FRAGMENT: usize = 10;
const MOST_NUMBERS: usize = 8;
const MOST_DIGITS: usize = 40;

type Digits = SmallVec<[u8; 24]>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Overlap {
    /// So many digits in a row agree.
    Fragment(usize),
    Transposed,
}

/// The closest that a number on one line comes to a different number on the other.
pub fn overlap(one: &Line, other: &Line) -> Option<Overlap> {
    let ours = numbers(one);
    if ours.is_empty() {
        return None;
    }
    numbers(other).iter().flat_map(|b| ours.iter().filter_map(move |a| compare(a, b))).max()
}

pub fn is_transposition(a: &[u8], b: &[u8]) -> bool {
    let at = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    a.len() == b.len()
        && at + 1 < a.len()
        && (a[at], a[at + 1]) == (b[at + 1], b[at])
        && a[at + 2..] == b[at + 2..]
}

fn compare(a: &[u8], b: &[u8]) -> Option<Overlap> {
    let (a, b) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let (short, long) = (unpadded(a), unpadded(b));
    if short == long {
        return None;
    }
    if is_transposition(a, &b[b.len() - a.len()..]) || is_transposition(short, long) {
        return Some(Overlap::Transposed);
    }
    if short.len() >= SHORTEST && long.windows(short.len()).any(|part| part == short) {
        return Some(Overlap::Fragment(short.len().min(LONGEST_FRAGMENT)));
    }
    if b.ends_with(a) {
        return Some(Overlap::Fragment(SHORTEST));
    }
    // Two numbers of one series begin alike, and that says that they are not the same.
    if short.len() == long.len() && short.get(..2) == long.get(..2) {
        return None;
    }
    let shared = |&length: &usize| {
        short.windows(length).any(|part| long.windows(length).any(|other| part == other))
    };
    (SHORTEST + 2..=LONGEST_FRAGMENT).take_while(shared).last().map(Overlap::Fragment)
}

fn unpadded(digits: &[u8]) -> &[u8] {
    &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..]
}

fn numbers(line: &Line) -> SmallVec<[Digits; 4]> {
    let fields = [line.reference, line.description].map(|field| head(field).as_bytes());
    let runs = fields.iter().flat_map(|text| text.split(|&b| !b.is_ascii_digit() && !is_joiner(b)));
    runs.filter(|run| run.len() >= SHORTEST)
        .map(|run| run.iter().copied().filter(u8::is_ascii_digit).take(MOST_DIGITS).collect())
        .filter(|digits: &Digits| digits.len() >= SHORTEST)
        .take(MOST_NUMBERS)
        .collect()
}
