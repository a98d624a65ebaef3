//! Hides account and card numbers, keeping their last four characters.

use std::{borrow::Cow, sync::LazyLock};

use regex::{Captures, Regex};

/// Anything shaped like an IBAN, a card number in groups, or eight digits in a row. Checksums are
/// not tested: a mistyped account number gives nearly as much away.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let iban = r"(?-u:\b)[A-Za-z]{2}[0-9]{2}(?:\s?[A-Z0-9]{4}){2,7}(?:\s?[A-Z0-9]{1,3})?(?-u:\b)";
    let card = r"[0-9]{4}(?:[\s.-][0-9]{4}){3}|[0-9]{4}[\s.-][0-9]{6}[\s.-][0-9]{4,5}";
    // Our own ids are matched only to be kept whole.
    let id = r"(?<id>(?-u:\b)[a-z]{3}_[0-9a-f]{12}7[0-9a-f]{19}(?-u:\b))";
    Regex::new(&format!("{id}|{iban}|{card}|[0-9]{{8,}}")).expect("a valid pattern")
});

/// `CH93 0076 2011 6238 5295 7` becomes `••••2957`.
pub fn account_number(number: &str) -> String {
    let characters: Vec<char> = number.chars().filter(|c| c.is_alphanumeric()).collect();
    let shown = &characters[characters.len() - (characters.len() / 2).min(4)..];
    "••••".chars().chain(shown.iter().copied()).collect()
}

/// Masks every account or card number inside free text.
pub fn text(text: &str) -> Cow<'_, str> {
    NUMBER.replace_all(text, |found: &Captures<'_>| match found.name("id") {
        Some(id) => id.as_str().to_owned(),
        None => account_number(&found[0]),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_masked_inside_text() {
        for (written, masked) in [
            ("pay CH93 0076 2011 6238 5295 7 today", "pay ••••2957 today"),
            ("IBAN:GB82WEST12345698765432.", "IBAN:••••5432."),
            ("card 4111-1111-1111-1234", "card ••••1234"),
            ("amex 3782 822463 10005", "amex ••••0005"),
            ("DE89\u{A0}3704\u{A0}0044\u{A0}0532\n0130\u{A0}00", "••••3000"),
            ("4111\u{202F}1111\u{202F}1111\u{202F}1234", "••••1234"),
            ("acct#31926819", "acct#••••6819"),
        ] {
            assert_eq!(text(written), masked);
        }
    }

    #[test]
    fn dates_amounts_ids_and_short_references_survive() {
        let ordinary = "INV-041964 of 2026-12-01 2026-12-31 for 1,250,000.00 \
                        mat_019412345678700080001234567890ab";
        assert_eq!(text(ordinary), ordinary);
    }
}
