//! How often true matches disagree in their text, and how often strangers agree by chance.

use super::Example;
use crate::{
    books::{Books, Id, Names},
    text::digits::{self, LONGEST_FRAGMENT, Overlap, SHORTEST},
    weigh::{NameLevel, ReferenceLevel},
};

const SAMPLE: usize = 2_000;

/// Every figure is in bits.
pub struct Agreement {
    /// The bank clearly names another party.
    pub other_name: f32,
    /// The bank names another party whose name is much like this one's.
    pub nearby_name: f32,
    /// The bank quotes another line's number.
    pub other_reference: f32,
    /// By channel: neither a name nor a reference joins the lines.
    pub nothing: [f32; Names::CHANNELS],
    /// By the number of digits that agree.
    fragment: [f32; LONGEST_FRAGMENT + 1],
    transposed: f32,
}

#[derive(Clone, Copy, Default)]
struct Rate {
    hits: f32,
    trials: f32,
}

impl Rate {
    fn count(&mut self, is_hit: bool) {
        self.hits += f32::from(u8::from(is_hit));
        self.trials += 1.0;
    }

    fn with_prior(self, rate: f32, trials: f32) -> f32 {
        (self.hits + rate * trials) / (self.trials + trials)
    }
}

impl Agreement {
    pub fn learn(books: &Books, examples: &[Example]) -> Self {
        let [mut other_name, mut nearby_name, mut other_reference, mut nothing] =
            [Rate::default(); 4];
        let mut nothing_by_channel = [Rate::default(); Names::CHANNELS];
        let mut pairs = Vec::new();
        for Example { group, .. } in examples {
            let (&[bank, ..], &[ledger, ..]) = books.split(&group.ids) else { continue };
            let (name, reference) = (group.weighing.name.level, group.weighing.reference.level);
            // Each kind of evidence is judged on the matches that the other kind vouches for.
            if reference == ReferenceLevel::Identifies && name != NameLevel::Unknown {
                other_name.count(name == NameLevel::Differs);
                nearby_name.count(name == NameLevel::Nearby);
            }
            if name == NameLevel::Agrees && reference != ReferenceLevel::Unknown {
                other_reference.count(reference == ReferenceLevel::Differs);
            }
            if name != NameLevel::Differs {
                let is_bare = !group.weighing.is_supported();
                nothing.count(is_bare);
                nothing_by_channel[books.names.channel(bank)].count(is_bare);
            }
            pairs.push((bank, ledger));
        }
        let overall = nothing.with_prior(0.1, 20.0);
        let (fragment, transposed) = chance_overlaps(books, &pairs);
        Self {
            // Doubled, as another party's line with the same amount is the commonest false match.
            other_name: (2.0 * other_name.with_prior(0.005, 100.0).log2()).max(-18.0),
            nearby_name: (nearby_name.with_prior(0.01, 50.0).log2() + 3.0).clamp(-8.0, 1.0),
            other_reference: other_reference.with_prior(0.02, 50.0).log2().max(-8.0),
            nothing: std::array::from_fn(|channel| {
                let prior = if channel == Names::SILENT { 0.7 } else { overall };
                (1.5 * nothing_by_channel[channel].with_prior(prior, 4.0).log2()).max(-10.0)
            }),
            fragment,
            transposed,
        }
    }

    pub fn overlap(&self, overlap: Overlap) -> f32 {
        match overlap {
            Overlap::Fragment(length) => self.fragment[length],
            Overlap::Transposed => self.transposed,
        }
    }
}

/// Crosses each sampled match with the next one in time, whose numbers are the likeliest to be
/// of the same series.
fn chance_overlaps(books: &Books, pairs: &[(Id, Id)]) -> ([f32; LONGEST_FRAGMENT + 1], f32) {
    let mut sample: Vec<_> = pairs.iter().step_by(pairs.len() / SAMPLE + 1).collect();
    sample.sort_by_key(|&&(bank, ledger)| (books.day(ledger), bank));
    let mut fragment = [Rate::default(); LONGEST_FRAGMENT + 1];
    let mut transposed = Rate::default();
    for neighbours in sample.windows(2) {
        let found = digits::overlap(books.line(neighbours[0].0), books.line(neighbours[1].1));
        transposed.count(found == Some(Overlap::Transposed));
        for (length, rate) in fragment.iter_mut().enumerate() {
            rate.count(matches!(found, Some(Overlap::Fragment(shared)) if shared >= length));
        }
    }
    let bits =
        |rate: Rate, prior: f32| (-rate.with_prior(prior, 200.0).log2() - 2.0).clamp(0.0, 9.0);
    let prior = |length: usize| 0.02 / 4_f32.powi(length as i32 - SHORTEST as i32);
    (std::array::from_fn(|length| bits(fragment[length], prior(length))), bits(transposed, 0.005))
}
