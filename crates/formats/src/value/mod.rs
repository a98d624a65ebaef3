//! Dates, numbers, currencies and words, as people spell them.

mod currency;
mod date;
mod number;
mod words;

pub use currency::Unit;
pub use date::{SpelledDate, is_month, year_of_two_digits};
pub use number::{Figure, Posting};
pub use words::{Vocabulary, fold};
