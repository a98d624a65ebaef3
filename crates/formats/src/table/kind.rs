//! What a kind of table declares about itself.

use domain::Result;

use super::{Mapping, Record};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Date,
    Number,
    Text,
}

/// Something that a column can be taken as.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: &'static str,
    pub holds: Holds,
    /// Headers that mean this field, comma-separated, the best first. Case, accents, spaces,
    /// punctuation, a currency and a number at the end do not matter.
    pub synonyms: &'static str,
    /// Takes a header that no synonym names.
    pub pattern: Option<fn(&str) -> bool>,
    /// Takes every column that fits, not only the best.
    pub repeats: bool,
}

impl Field {
    pub const fn new(name: &'static str, holds: Holds, synonyms: &'static str) -> Self {
        Self { name, holds, synonyms, pattern: None, repeats: false }
    }

    pub const fn or_matching(self, pattern: fn(&str) -> bool) -> Self {
        Self { pattern: Some(pattern), ..self }
    }

    pub const fn repeating(self) -> Self {
        Self { repeats: true, ..self }
    }
}

/// Fills in the fields that no header names, from the first rows.
pub type Guess = fn(&[Record], &mut Mapping) -> Result<()>;

/// A kind of table. Its reader names a field by its position in `fields`.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    pub name: &'static str,
    pub fields: &'static [Field],
    /// A table needs one field from each group.
    pub required: &'static [&'static [usize]],
    /// A header with a word that starts with one of these means none of the fields.
    pub foreign_words: &'static [&'static str],
    pub guess: Option<Guess>,
}

/// Declares a kind's fields, and a constant for the position of each.
macro_rules! fields {
    ($list:ident: $($name:ident = $field:expr;)+) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name),+ }
        $(pub const $name: usize = Position::$name as usize;)+
        const $list: &[$crate::table::Field] = &[$($field),+];
    };
}
pub(crate) use fields;
