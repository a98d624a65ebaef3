//! Name keys: the words of a text in lower case, without accents, digits or punctuation.

use unicode_normalization::{char::decompose_compatible, char::is_combining_mark};

use super::head;
use crate::Line;

const LONGEST_KEY_BYTES: usize = 240;

const LETTER: u8 = 1;
const DIGIT: u8 = 2;
const APOSTROPHE: u8 = 4;
const FOREIGN: u8 = 8;

/// Replaces `key` with the words that name the line's party.
pub fn name_key(line: &Line, key: &mut String) {
    write_key(&[line.counterparty], key);
    if key.is_empty() {
        write_key(&[line.description, line.reference], key);
    }
}

/// Replaces `key` with the words of `fields`, separated by spaces.
pub fn write_key(fields: &[&str], key: &mut String) {
    key.clear();
    for field in fields {
        let mut rest = head(field);
        while let Some(start) = rest.bytes().position(|byte| class(byte) != 0) {
            let mut classes = 0;
            let in_token = rest.as_bytes()[start..].iter().take_while(|&&byte| {
                classes |= class(byte);
                class(byte) != 0
            });
            let end = start + in_token.count();
            let token = &rest[start..end];
            match classes {
                DIGIT => {}
                LETTER => key.extend([token, " "]),
                _ if classes & FOREIGN == 0 => push_ascii(token.as_bytes(), key),
                _ => token.split(is_separator).for_each(|token| push_token(token, key)),
            }
            rest = &rest[end..];
        }
    }
    key.make_ascii_lowercase();
    let end = key.floor_char_boundary(LONGEST_KEY_BYTES);
    key.truncate(key[..end].trim_end().len());
}

/// What kind of character a byte belongs to, or 0 for one that separates words.
fn class(byte: u8) -> u8 {
    const CLASSES: [u8; 256] = {
        let (mut classes, mut byte) = ([FOREIGN; 256], 0_u8);
        while byte.is_ascii() {
            classes[byte as usize] = match byte {
                b'a'..=b'z' | b'A'..=b'Z' => LETTER,
                b'0'..=b'9' => DIGIT,
                // It stays inside its word, as banks write O'Brien as OBRIEN.
                b'\'' => APOSTROPHE,
                _ => 0,
            };
            byte += 1;
        }
        classes
    };
    CLASSES[usize::from(byte)]
}

fn push_token(token: &str, key: &mut String) {
    if token.is_ascii() {
        return push_ascii(token.as_bytes(), key);
    }
    for c in token.chars() {
        if c.is_ascii_alphabetic() {
            key.push(c);
        } else if c.is_numeric() {
            end_word(key);
        } else {
            decompose_compatible(c, |part| part.to_lowercase().for_each(|c| push_letter(c, key)));
        }
    }
    end_word(key);
}

fn push_ascii(token: &[u8], key: &mut String) {
    if token.is_empty() || is_code(token) {
        return;
    }
    for &byte in token {
        match byte {
            b'0'..=b'9' => end_word(key),
            b'\'' => {}
            letter => key.push(letter.into()),
        }
    }
    end_word(key);
}

/// For a text whose ASCII separators are gone.
fn is_separator(c: char) -> bool {
    !(c.is_ascii() || c.is_alphanumeric() || c == '’' || is_combining_mark(c))
}

/// The letters of `X7K2P` or `SI40123` are no word, but those of `ACME2026` are.
fn is_code(token: &[u8]) -> bool {
    let digits = token.iter().filter(|byte| byte.is_ascii_digit()).count();
    let switches = || token.windows(2).filter(|w| w[0].is_ascii_digit() != w[1].is_ascii_digit());
    digits > 0 && (token.len() - digits < 4 || switches().count() > 2)
}

fn push_letter(letter: char, key: &mut String) {
    match letter {
        'ß' => key.push_str("ss"),
        'æ' => key.push_str("ae"),
        'œ' => key.push_str("oe"),
        'þ' => key.push_str("th"),
        'ø' => key.push('o'),
        'ł' => key.push('l'),
        'đ' | 'ð' => key.push('d'),
        'ı' => key.push('i'),
        'ς' => key.push('σ'),
        _ if is_combining_mark(letter) || !letter.is_alphabetic() => {}
        // Chinese and Japanese put no space between words, so each character counts as one.
        '\u{2e80}'..='\u{9fff}' => {
            end_word(key);
            key.push(letter);
            end_word(key);
        }
        _ => key.push(letter),
    }
}

fn end_word(key: &mut String) {
    if !key.is_empty() && !key.ends_with(' ') {
        key.push(' ');
    }
}

/// One spelling for Müller and Mueller, or Århus and Aarhus.
pub fn without_digraphs(word: &str) -> String {
    let mut plain = String::with_capacity(word.len());
    for c in word.chars() {
        if !matches!((plain.chars().last(), c), (Some('a' | 'o' | 'u'), 'e') | (Some('a'), 'a')) {
            plain.push(c);
        }
    }
    plain
}
