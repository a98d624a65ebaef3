//! The numbers and codes in a text, in forms that survive prefixes, padding and punctuation.

use super::head;

/// A hash of a number or code, with its length in the lowest bits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Code(u64);

impl Code {
    pub fn len(self) -> u32 {
        (self.0 & 15) as u32
    }
}

/// `INV-2026/0041` holds 2026, 0041 and 20260041, and `K7-X2Q` holds K7X2Q.
pub fn find_codes(field: &str, mut found: impl FnMut(Code)) {
    let text = head(field).as_bytes();
    if !text.iter().any(u8::is_ascii_digit) {
        return;
    }
    // Digits in one run, joined across punctuation, and joined across single spaces too.
    let mut numbers = [Number::default(); 3];
    for (at, &byte) in text.iter().chain(b"\n").enumerate() {
        if byte.is_ascii_digit() {
            numbers.iter_mut().for_each(|number| number.push(byte));
        } else if numbers[0].written > 0 {
            let goes_on = text.get(at + 1).is_some_and(u8::is_ascii_digit);
            let ended = match byte {
                _ if goes_on && is_joiner(byte) => 1,
                b' ' if goes_on => 2,
                _ => 3,
            };
            let mut shorter = 0;
            for number in numbers[..ended].iter_mut().map(std::mem::take) {
                if number.written > shorter.max(2) && number.significant > 0 {
                    found(number.code());
                }
                shorter = number.written;
            }
        }
    }
    let tokens = text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'-');
    for token in tokens.filter(|token| is_mixed(token)) {
        let mut code = Number::default();
        let characters = token.iter().filter(|&&byte| byte != b'-');
        characters.for_each(|byte| code.push(byte.to_ascii_uppercase()));
        found(code.code());
    }
}

pub fn is_joiner(byte: u8) -> bool {
    matches!(byte, b'-' | b'/' | b'.' | b'_')
}

/// Letters and digits, where the digits alone would say too little.
fn is_mixed(token: &[u8]) -> bool {
    token.len() >= 4
        && token.iter().any(u8::is_ascii_digit)
        && token.iter().any(u8::is_ascii_alphabetic)
        && !token.windows(4).any(|run| run.iter().all(u8::is_ascii_digit))
}

#[derive(Clone, Copy, Default)]
struct Number {
    hash: u64,
    written: u32,
    significant: u32,
}

impl Number {
    fn push(&mut self, byte: u8) {
        self.written += 1;
        if byte != b'0' || self.significant > 0 {
            self.significant += 1;
            self.hash = (self.hash.rotate_left(23) ^ u64::from(byte)).wrapping_mul(MIXER);
        }
    }

    fn code(self) -> Code {
        Code(self.hash & !15 | u64::from(self.significant.min(15)))
    }
}

const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
