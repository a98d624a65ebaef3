use std::borrow::Cow;

use rustc_hash::FxHashSet;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Lower-case words without accents or punctuation, one space apart.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut push = |c: char| match c {
        'ß' => folded.push_str("ss"),
        'ł' => folded.push('l'),
        'ø' => folded.push('o'),
        'æ' => folded.push_str("ae"),
        'ı' => folded.push('i'),
        _ if c.is_alphanumeric() => folded.push(c),
        _ if folded.is_empty() || folded.ends_with(' ') => {}
        _ => folded.push(' '),
    };
    if text.is_ascii() {
        text.chars().for_each(|c| push(c.to_ascii_lowercase()));
    } else {
        text.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase).for_each(push);
    }
    folded.truncate(folded.trim_end().len());
    folded
}

/// Full-width digits and letters, as East Asian keyboards type them, in their usual form.
pub fn narrowed(text: &str) -> Cow<'_, str> {
    let is_wide = !text.is_ascii() && text.contains(|c| ('！'..='～').contains(&c));
    if is_wide { text.nfkc().collect::<String>().into() } else { text.into() }
}

/// A set of folded phrases, written as one comma-separated list.
pub struct Vocabulary(FxHashSet<String>);

impl Vocabulary {
    pub fn new(phrases: &str) -> Self {
        Self(phrases.split(',').map(fold).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn has(&self, folded: &str) -> bool {
        self.0.contains(folded)
    }
}
