//! How many days after the ledger the bank usually is: overall, by channel and by party.

use super::Example;
use crate::{
    books::{Books, Id, NO_WORDS, Names},
    lists::Lists,
};

/// Longer lags count as this one.
const REACH: i32 = 200;
const LAGS: usize = 2 * REACH as usize + 1;
/// How many examples weigh as much as what was believed before them.
const PRIOR_EXAMPLES: f32 = 6.0;

type Chances = [f32; LAGS];

pub struct Lags {
    pub usual: i32,
    /// By the bank line's channel and direction.
    channels: Vec<Chances>,
    parties: Vec<Terms>,
    /// Over how many days unrelated lines are spread.
    span: f32,
}

/// A party's own lag, and the share of the belief that it earns.
#[derive(Clone, Copy, Default)]
struct Terms {
    days: f32,
    spread: f32,
    share: f32,
}

impl Lags {
    pub fn learn(books: &Books, examples: &[Example]) -> Self {
        let mut all = [0.0; LAGS];
        let mut channels = vec![[0.0; LAGS]; 2 * Names::CHANNELS];
        let mut by_party = Vec::with_capacity(examples.len());
        for Example { group, .. } in examples {
            let (&[bank, ..], &[ledger, ..]) = books.split(&group.ids) else { continue };
            let lag = group.weighing.lag_days;
            all[slot(lag)] += 1.0;
            channels[channel(books, bank)][slot(lag)] += 1.0;
            by_party.push((books.names.wording(ledger), lag));
        }
        let general = std::array::from_fn(|at| {
            let lag = at as f32 - REACH as f32;
            0.65 * peak(lag - 1.0, 2.5) + 0.35 * peak(lag - 10.0, 15.0)
        });
        let overall = smoothed(&all, &general);
        let commonest = (0..LAGS).max_by(|&a, &b| overall[a].total_cmp(&overall[b]));
        let by_party = Lists::gather(books.names.party_count(), by_party.iter().copied());
        let mut parties: Vec<_> = (0..by_party.keys()).map(|p| Terms::of(by_party.of(p))).collect();
        parties[NO_WORDS as usize] = Terms::default();
        let days = (0..books.len() as Id).map(|id| books.day(id));
        let span = days.clone().max().unwrap_or(0) - days.min().unwrap_or(0);
        Self {
            usual: commonest.map_or(0, |at| at as i32 - REACH),
            channels: channels.iter().map(|counts| smoothed(counts, &overall)).collect(),
            parties,
            span: span.clamp(60, 365) as f32,
        }
    }

    /// How much likelier the lag between these lines is if they match than if they do not.
    pub fn bits(&self, books: &Books, bank: Id, ledger: Id) -> f32 {
        let lag = books.day(bank) - books.day(ledger);
        let Terms { days, spread, share } = self.parties[books.names.wording(ledger) as usize];
        let mut chance = self.channels[channel(books, bank)][slot(lag)];
        if share > 0.0 {
            chance += share * (peak(lag as f32 - days, spread) - chance);
        }
        // Anything can clear late, and now and then the books are written up late.
        let stray = if lag >= 0 { 0.04 } else { 0.01 } / (30.0 + lag.abs() as f32);
        ((chance + stray) * self.span).log2()
    }
}

impl Terms {
    fn of(lags: &[i32]) -> Self {
        if lags.len() < 3 {
            return Self::default();
        }
        let count = lags.len() as f32;
        let days = *lags.to_vec().select_nth_unstable(lags.len() / 2).1;
        let deviation: f32 = lags.iter().map(|lag| lag.abs_diff(days).min(15) as f32).sum();
        let spread = (deviation + 3.0) / count + 0.3;
        // Lags that are all over the place are the channel's doing, not the party's.
        let share = 0.8 * count / (count + PRIOR_EXAMPLES) / (1.0 + (spread / 4.0).powi(2));
        Self { days: days as f32, spread, share }
    }
}

fn channel(books: &Books, bank: Id) -> usize {
    2 * books.names.channel(bank) + usize::from(books.row(bank).minor > 0)
}

fn slot(lag: i32) -> usize {
    (lag.clamp(-REACH, REACH) + REACH) as usize
}

/// A Laplace density.
fn peak(distance: f32, spread: f32) -> f32 {
    (-distance.abs() / spread).exp() / (2.0 * spread)
}

/// Spreads each count over the days near it: more widely for long lags and few examples.
fn smoothed(counts: &Chances, prior: &Chances) -> Chances {
    let examples: f32 = counts.iter().sum();
    if examples == 0.0 {
        return *prior;
    }
    let mut chances = prior.map(|chance| chance * PRIOR_EXAMPLES);
    for (at, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
        let spread = 0.3 + (1.0 + at.abs_diff(slot(0)) as f32 / 6.0) / count.sqrt();
        let shape: Chances = std::array::from_fn(|day| peak(day as f32 - at as f32, spread));
        let scale = count / shape.iter().sum::<f32>();
        chances.iter_mut().zip(shape).for_each(|(chance, part)| *chance += part * scale);
    }
    chances.map(|chance| chance / (examples + PRIOR_EXAMPLES))
}
