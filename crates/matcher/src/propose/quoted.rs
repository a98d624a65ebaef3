//! Groups that references hold together: remittances, instalments and payment runs.

use rayon::prelude::*;

use super::Open;
use crate::{
    Side,
    books::{Id, Ids},
    weigh::Proposal,
};

const MOST_QUOTED: usize = 5;
const LONGEST_CHAIN: usize = 500;

pub fn groups(open: &Open) -> Vec<Proposal> {
    let marks = &open.scales.books.marks;
    let on_several =
        (0..marks.count()).into_par_iter().filter(|&mark| marks.holders(mark).len() > 2);
    let sharing_a_mark = on_several.map(|mark| {
        marks.holders(mark).iter().copied().filter(|&id| open.has(id)).collect::<Ids>()
    });
    let quoted_by_one_line =
        open.all().par_iter().filter(|&&id| marks.on(id).len() > 1).map(|&id| {
            let mut ids: Ids = open.quoting(id, MOST_QUOTED).chain([id]).collect();
            ids.sort_unstable();
            ids.dedup();
            ids
        });
    // Several marks and lines lead to one group, which is weighed once.
    let found = sharing_a_mark.chain(quoted_by_one_line).filter(|ids| ids.len() > 2);
    let (mut found, chains): (Vec<_>, _) = rayon::join(|| found.collect(), || chains(open));
    found.extend(chains);
    found.par_sort_unstable();
    found.dedup();
    found.into_par_iter().filter_map(|ids| open.scales.propose(ids, 0.0)).collect()
}

/// Lines that lead to each other through identifiers, as when two payments share three invoices.
fn chains(open: &Open) -> Vec<Ids> {
    let marks = &open.scales.books.marks;
    let mut is_seen = vec![false; open.scales.books.len()];
    let mut is_new = |id: Id| open.has(id) && !std::mem::replace(&mut is_seen[id as usize], true);
    let mut found = Vec::new();
    for &start in open.on(Side::Bank) {
        let mut chain = Ids::from_iter(Some(start).filter(|&id| is_new(id)));
        let mut next = 0;
        while let Some(&id) = chain.get(next) {
            let linked = marks.identifiers(id).flat_map(|mark| marks.holders(mark));
            chain.extend(linked.copied().filter(|&id| is_new(id)));
            next += 1;
        }
        if (4..=LONGEST_CHAIN).contains(&chain.len()) {
            chain.sort_unstable();
            found.push(chain);
        }
    }
    found
}
