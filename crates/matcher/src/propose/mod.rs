//! Finds the groups worth weighing, without comparing every line with every other.

mod batches;
mod equal;
mod near;
mod offsets;
mod open;
mod quoted;
mod subset_sum;
mod subsets;

use rayon::prelude::*;

use self::open::Parties;
pub use self::open::{Open, VAST};
use crate::weigh::Proposal;

/// How hard a round looks. Each one has fewer open lines to look among than the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Two lines that alone share an identifier, and their amount and name too.
    Identified,
    /// Two lines of equal or opposite amount.
    Pairs,
    /// Also differences and groups that references vouch for.
    Quoted,
    /// Also those that a name or a day holds together.
    Groups,
    /// Also groups with several lines on each side, or with nothing but a date in common.
    Everything,
}

/// `earlier` are the last round's proposals.
pub fn proposals(open: &Open, depth: Depth, mut earlier: Vec<Proposal>) -> Vec<Proposal> {
    let mut found = match depth {
        Depth::Identified => return equal::identified(open),
        // Nothing was learnt since those pairs were weighed.
        Depth::Quoted => {
            earlier.retain(|pair| pair.ids.iter().all(|&id| open.has(id)));
            earlier
        }
        _ => {
            let (mut pairs, mut offsets) =
                rayon::join(|| equal::pairs(open), || offsets::pairs(open));
            offsets::defer_to_partners(open, &mut offsets, &pairs);
            pairs.extend(offsets);
            pairs
        }
    };
    if depth >= Depth::Quoted {
        let (mut more, near) = rayon::join(|| quoted::groups(open), || near::quoted(open));
        more.extend(near);
        if depth >= Depth::Groups {
            let parties = Parties::index(open);
            more.extend(near::of_one_party(open, &parties));
            more.extend(batches::groups(open, &parties));
            more.extend(subsets::groups(open, &parties, depth));
        }
        let mut more: Vec<_> =
            more.into_par_iter().filter(|group| !hides_a_pair(open, group)).collect();
        more.par_sort_by(|a, b| {
            a.ids.cmp(&b.ids).then(b.weighing.score.total_cmp(&a.weighing.score))
        });
        more.dedup_by(|a, b| a.ids == b.ids);
        found.extend(more);
    }
    found
}

/// Two lines that balance each other are a match of their own, and not part of a larger one. A
/// whole batch may hold such lines by chance.
fn hides_a_pair(open: &Open, group: &Proposal) -> bool {
    const LARGEST_CHECKED: usize = 12;
    let books = open.scales.books;
    let signed = |id| i128::from(books.row(id).minor) * books.side(id).pick(1, -1);
    let mut pairs = group.ids.iter().flat_map(|&a| group.ids.iter().map(move |&b| (a, b)));
    (3..=LARGEST_CHECKED).contains(&group.ids.len())
        && pairs.any(|(a, b)| a < b && signed(a) + signed(b) == 0)
}
