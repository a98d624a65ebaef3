use crate::{
    Line,
    text::{
        name::Name,
        words::{name_key, without_digraphs},
    },
};

domain::text_enum! {
    /// What a person decided about a group.
    pub enum Verdict {
        Confirmed = "confirmed",
        Rejected = "rejected",
    }
}

/// The bank's name for a party and the ledger's are the same party, or are not.
///
/// Both are name keys: lower-case words without accents or digits. They come from the lines, so
/// they are outside text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Alias {
    pub bank: String,
    pub ledger: String,
    pub verdict: Verdict,
}

impl Alias {
    /// The lesson in a person's verdict on a group, given only that group's lines.
    ///
    /// There is none when a side has no name or several, or when the names already agree: to
    /// reject one of Acme's payments does not say that Acme is not Acme.
    pub fn taught_by(bank: &[Line], ledger: &[Line], verdict: Verdict) -> Option<Self> {
        let alias = Self { bank: only_key(bank)?, ledger: only_key(ledger)?, verdict };
        // A narrative of one word, such as "cheque", says how money moved and not whose it was.
        let names_someone = alias.bank.contains(' ') || !bank[0].counterparty.is_empty();
        (names_someone && !alias.names_agree()).then_some(alias)
    }

    fn names_agree(&self) -> bool {
        let (bank, ledger) = (weighed_by_length(&self.bank), weighed_by_length(&self.ledger));
        let coverage = ledger.found_in(&bank).coverage.max(bank.found_in(&ledger).coverage);
        let first_word = self.ledger.split(' ').next().unwrap_or_default();
        let begins_alike = weighed_by_length(first_word).found_in(&bank).coverage > 0.6;
        coverage >= 0.6 || (self.verdict == Verdict::Rejected && begins_alike)
    }
}

fn weighed_by_length(key: &str) -> Name {
    let words: Vec<_> = key.split(' ').map(without_digraphs).collect();
    Name::new(words.iter().map(|word| (word.as_str(), word.len() as f32)))
}

fn only_key(lines: &[Line]) -> Option<String> {
    let mut keys = lines.iter().map(|line| {
        let mut key = String::new();
        name_key(line, &mut key);
        key
    });
    let first = keys.next().filter(|key| !key.is_empty())?;
    keys.all(|key| key == first).then_some(first)
}
