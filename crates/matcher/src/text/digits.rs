//! Numbers that nearly agree: cut short, buried in a longer one, or mistyped.

use std::mem::replace;

use smallvec::SmallVec;

use super::{codes::is_joiner, head};
use crate::Line;

pub const SHORTEST: usize = 4;
pub const LONGEST_FRAGMENT: usize = 10;
const MOST_NUMBERS: usize = 8;
const MOST_DIGITS: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Overlap {
    /// So many digits in a row agree.
    Fragment(usize),
    Transposed,
}

/// The closest that a number on one line comes to a different number on the other.
pub fn overlap(one: &Line, other: &Line) -> Option<Overlap> {
    let ours = Numbers::of(one);
    if ours.ends.is_empty() {
        return None;
    }
    let theirs = Numbers::of(other);
    theirs.iter().flat_map(|b| ours.iter().filter_map(move |a| compare(a, b))).max()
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
    if short.len() >= SHORTEST && holds(long, short) {
        return Some(Overlap::Fragment(short.len().min(LONGEST_FRAGMENT)));
    }
    if b.ends_with(a) {
        return Some(Overlap::Fragment(SHORTEST));
    }
    // Two numbers of one series begin alike, and that says that they are not the same.
    if short.len() == long.len() && short.get(..2) == long.get(..2) {
        return None;
    }
    let shared = |&length: &usize| short.windows(length).any(|part| holds(long, part));
    (SHORTEST + 2..=LONGEST_FRAGMENT).take_while(shared).last().map(Overlap::Fragment)
}

fn holds(digits: &[u8], part: &[u8]) -> bool {
    let start = part.first_chunk::<SHORTEST>();
    digits.windows(part.len()).any(|other| other.first_chunk() == start && other == part)
}

fn unpadded(digits: &[u8]) -> &[u8] {
    &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..]
}

/// The digits of a line's numbers, one after another.
#[derive(Default)]
struct Numbers {
    digits: SmallVec<[u8; 128]>,
    ends: SmallVec<[usize; MOST_NUMBERS]>,
}

impl Numbers {
    fn of(line: &Line) -> Self {
        let mut numbers = Self::default();
        for field in [line.reference, line.description] {
            let mut rest = head(field).as_bytes();
            while let Some(start) = rest.iter().position(u8::is_ascii_digit) {
                let in_run = |&&byte: &&u8| byte.is_ascii_digit() || is_joiner(byte);
                let end = start + rest[start..].iter().take_while(in_run).count();
                numbers.push(&rest[start..end]);
                rest = &rest[end..];
            }
        }
        numbers
    }

    fn push(&mut self, run: &[u8]) {
        if run.len() < SHORTEST || self.ends.len() == MOST_NUMBERS {
            return;
        }
        let start = self.digits.len();
        self.digits.extend(run.iter().copied().filter(u8::is_ascii_digit).take(MOST_DIGITS));
        if self.digits.len() - start < SHORTEST {
            self.digits.truncate(start);
        } else {
            self.ends.push(self.digits.len());
        }
    }

    fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.ends.iter().scan(0, |start, &end| Some(&self.digits[replace(start, end)..end]))
    }
}
