use crate::Line;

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
        let (bank, ledger) = (only_key(bank)?, only_key(ledger)?);
        (!bank.contains(&ledger)).then_some(Self { bank, ledger, verdict })
    }
}

fn only_key(lines: &[Line]) -> Option<String> {
    let mut keys = lines.iter().map(|line| {
        let name = if line.counterparty.is_empty() { line.description } else { line.counterparty };
        let words = name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join(" ").to_lowercase()
    });
    let first = keys.next().filter(|key| !key.is_empty())?;
    keys.all(|key| key == first).then_some(first)
}
