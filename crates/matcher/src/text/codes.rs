//! The numbers and codes in a text, in forms that survive prefixes, padding and punctuation.

use super::head;

/// So many digits in a row need no letters to tell them from others.
const TELLING_DIGITS: usize = 4;

/// A hash of a number or code, with its length in the lowest bits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Code(pub u64);

impl Code {
    pub fn len(self) -> u32 {
        (self.0 & 15) as u32
    }
}

/// `INV-2026/0041` holds 2026, 0041 and 20260041, and `K7-X2Q` holds K7X2Q.
pub fn find_codes(field: &str, mut found: impl FnMut(Code)) {
    let text = head(field).as_bytes();
    // Digits in one run, joined across punctuation, and joined across single spaces too.
    let mut numbers = [Number::default(); 3];
    let (mut end, mut token_end) = (0, 0);
    while let Some(skipped) = text[end..].iter().position(u8::is_ascii_digit) {
        let start = end + skipped;
        end = start;
        while let Some(&digit @ b'0'..=b'9') = text.get(end) {
            numbers.iter_mut().for_each(|number| number.push(digit));
            end += 1;
        }
        let ended = match text[end..] {
            [byte, b'0'..=b'9', ..] if is_joiner(byte) => 1,
            [b' ', b'0'..=b'9', ..] => 2,
            _ => 3,
        };
        let mut shorter = 0;
        for number in numbers[..ended].iter_mut().map(std::mem::take) {
            if number.written > shorter.max(2) && number.significant > 0 {
                found(number.code());
            }
            shorter = number.written;
        }
        let has_letter_next = text.get(end).is_some_and(u8::is_ascii_alphabetic);
        if start >= token_end && (end - start < TELLING_DIGITS || has_letter_next) {
            let in_token = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'-';
            let before = text[..start].iter().rev().take_while(in_token).count();
            token_end = end + text[end..].iter().take_while(in_token).count();
            mixed_code(&text[start - before..token_end]).into_iter().for_each(&mut found);
        }
    }
}

pub fn is_joiner(byte: u8) -> bool {
    matches!(byte, b'-' | b'/' | b'.' | b'_')
}

/// Letters and digits, where the digits alone would say too little or letters break them up.
fn mixed_code(token: &[u8]) -> Option<Code> {
    let has_number = token.windows(TELLING_DIGITS).any(|run| run.iter().all(u8::is_ascii_digit));
    let is_broken = token.windows(2).any(|w| w[0].is_ascii_digit() && w[1].is_ascii_alphabetic());
    let is_mixed =
        token.len() >= 4 && token.iter().any(u8::is_ascii_alphabetic) && (is_broken || !has_number);
    is_mixed.then(|| {
        let mut code = Number::default();
        let characters = token.iter().filter(|&&byte| byte != b'-');
        characters.for_each(|byte| code.push(byte.to_ascii_uppercase()));
        code.code()
    })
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
