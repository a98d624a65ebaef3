//! Matches in rounds. Each settles what is beyond doubt, which teaches the books' habits and
//! leaves the next round fewer lines to search.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::{
    Settings, Side,
    books::{Books, Id, Ids},
    choose::{Choice, choose},
    habits::{Example, Habits},
    propose::{Depth, Open, VAST, proposals},
    weigh::{Proposal, ReferenceLevel, Scales},
};

/// An amount this rare vouches for a match well enough to learn from it.
const TELLING_AMOUNT_BITS: f32 = 4.0;

pub fn reconcile(
    books: &Books,
    settings: &Settings,
    rejected: &FxHashSet<Ids>,
) -> (Vec<Choice>, Habits) {
    let mut is_open = vec![true; books.len()];
    let general = Habits::learn(books, &[]);
    let seeds = seeds(&Open::new(Scales { books, habits: &general, settings, rejected }, &is_open));
    let examples: Vec<_> = seeds.iter().map(|group| Example { group, is_certain: false }).collect();
    let mut habits = Habits::learn(books, &examples);

    let mut settled: Vec<Choice> = Vec::new();
    // Vast books settle what references vouch for before any search, and stop a round sooner.
    let mut depth = if books.len() > VAST { Depth::Identified } else { Depth::Pairs };
    let (mut still_open, mut proposed) = (books.len(), Vec::new());
    loop {
        let open = Open::new(Scales { books, habits: &habits, settings, rejected }, &is_open);
        proposed = proposals(&open, depth, proposed);
        let mut doubtful = choose(&open, &proposed);
        let first_new = settled.len();
        settled.extend(doubtful.extract_if(.., |choice| choice.can_settle_early(depth)));
        for &id in settled[first_new..].iter().flat_map(|choice| &choice.group.ids) {
            is_open[id as usize] = false;
            still_open -= 1;
        }
        let next = match (depth, still_open > VAST) {
            (Depth::Identified, _) => Depth::Pairs,
            (Depth::Pairs, true) => Depth::Quoted,
            (Depth::Pairs | Depth::Quoted, _) => Depth::Groups,
            (Depth::Groups, false) => Depth::Everything,
            (Depth::Groups, true) | (Depth::Everything, _) => {
                settled.append(&mut doubtful);
                return (settled, habits);
            }
        };
        if next >= Depth::Groups {
            habits = learn(books, &settled, &doubtful);
        }
        depth = next;
    }
}

fn learn(books: &Books, settled: &[Choice], doubtful: &[Choice]) -> Habits {
    let sure = settled.iter().map(|choice| Example { group: &choice.group, is_certain: true });
    let likely = doubtful.iter().filter(|choice| is_instructive(choice));
    let likely = likely.map(|choice| Example { group: &choice.group, is_certain: false });
    Habits::learn(books, &sure.chain(likely).collect::<Vec<_>>())
}

fn is_instructive(choice: &Choice) -> bool {
    let weighing = &choice.group.weighing;
    let is_vouched_for = weighing.amount.bits >= TELLING_AMOUNT_BITS || weighing.is_supported();
    is_vouched_for && weighing.score >= TELLING_AMOUNT_BITS && choice.close_rivals() == 0
}

/// Pairs that need no knowledge of the books' habits: an equal amount that is rare, or that comes
/// with an identifier.
fn seeds(open: &Open) -> Vec<Proposal> {
    const ENOUGH: usize = 50_000;
    let (scales, books) = (open.scales, open.scales.books);
    let seed = |&bank: &Id| {
        let row = books.row(bank);
        let mut quoted = open.quoting(bank, 1).filter(|&id| books.row(id).amount() == row.amount());
        let only = || open.with_amount(Side::Ledger, row.amount()).first().copied();
        let ledger =
            quoted.next().or_else(|| only().filter(|_| books.amounts.repeats(bank) == 1))?;
        let ids = Some(Ids::from_slice(&[bank, ledger])).filter(|ids| scales.allows(ids))?;
        let weighing = scales.weigh(&ids);
        let is_telling = weighing.amount.bits >= TELLING_AMOUNT_BITS
            || weighing.reference.level == ReferenceLevel::Identifies
            || weighing.name.supports();
        is_telling.then_some(Proposal { ids, weighing })
    };
    let bank = open.on(Side::Bank);
    bank.par_iter().step_by(bank.len() / ENOUGH + 1).filter_map(seed).collect()
}
