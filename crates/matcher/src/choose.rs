//! Chooses proposals that share no line, and finds how close each one's rivals come.

use rayon::prelude::*;
use smallvec::SmallVec;

use crate::{books::Id, lists::Lists, propose::Open, weigh::Proposal};

/// A rival that would cost more than this is not worth showing.
const CLOSE_BITS: f32 = 9.0;
const MOST_RIVALS: usize = 3;
const MOST_SWEEPS: usize = 4;
/// Bounds on the search for new partners for the lines that an exchange frees.
const FREED_LINES_TRIED: usize = 12;
const PROPOSALS_TRIED: usize = 10;
const NOBODY: u32 = u32::MAX;

pub struct Choice {
    pub group: Proposal,
    /// Each with the evidence that the books as a whole would lose if it were right. Closest first.
    pub rivals: Vec<(f32, Proposal)>,
    /// So many lines were open that the searches were narrow.
    pub is_among_vast: bool,
}

/// Takes the best first, then makes every exchange that raises the total.
pub fn choose(open: &Open, proposals: &[Proposal]) -> Vec<Choice> {
    let is_among_vast = open.is_vast();
    let mut board = Board::new(open.scales.books.len(), proposals);
    let all = || (0..proposals.len() as u32).into_par_iter();
    let mut close = board.close_rivals(all());
    if board.take_gains(&close) {
        for _ in 1..MOST_SWEEPS {
            // An exchange seldom turns a distant rival into a gain.
            close = board.close_rivals(close.par_iter().map(|&(rival, _)| rival));
            if !board.take_gains(&close) {
                break;
            }
        }
        close = board.close_rivals(all());
    }

    close.par_sort_by(|a, b| a.1.total_cmp(&b.1));
    let threats = close.iter().flat_map(|&(rival, loss)| {
        board.holders_of(rival).into_iter().map(move |holder| (holder, (rival, loss)))
    });
    let threats = Lists::gather(proposals.len(), threats);
    let chosen = all().filter(|&at| board.is_chosen(at));
    let choice = |at: u32| {
        let rivals = threats.of(at).iter().take(MOST_RIVALS);
        let rivals = rivals.map(|&(rival, loss)| (loss, proposals[rival as usize].clone()));
        Choice { group: proposals[at as usize].clone(), rivals: rivals.collect(), is_among_vast }
    };
    chosen.map(choice).collect()
}

fn is_gain(loss: f32) -> bool {
    loss < -1e-4
}

type Places = SmallVec<[u32; 8]>;

/// Proposals are known here by their place in the list.
struct Board<'a> {
    proposals: &'a [Proposal],
    /// For each line, the proposals that want it, best first.
    suitors: Lists<u32>,
    /// For each line, the chosen proposal that has it.
    holder: Vec<u32>,
}

struct Exchange {
    dropped: Places,
    added: Places,
    loss: f32,
}

impl<'a> Board<'a> {
    fn new(lines: usize, proposals: &'a [Proposal]) -> Self {
        let mut ranked: Vec<_> = proposals.iter().map(|p| p.weighing.score).zip(0_u32..).collect();
        ranked.par_sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let wants =
            |&(_, at): &(f32, u32)| proposals[at as usize].ids.iter().map(move |&id| (id, at));
        let wants: Vec<_> = ranked.par_iter().flat_map_iter(wants).collect();
        let mut holder = vec![NOBODY; lines];
        for wanted in wants.chunk_by(|a, b| a.1 == b.1) {
            if wanted.iter().all(|&(id, _)| holder[id as usize] == NOBODY) {
                wanted.iter().for_each(|&(id, at)| holder[id as usize] = at);
            }
        }
        Self { proposals, suitors: Lists::gather(lines, wants.iter().copied()), holder }
    }

    fn ids(&self, at: u32) -> &'a [Id] {
        &self.proposals[at as usize].ids
    }

    fn score(&self, at: u32) -> f32 {
        self.proposals[at as usize].weighing.score
    }

    fn is_chosen(&self, at: u32) -> bool {
        self.holder[self.ids(at)[0] as usize] == at
    }

    fn holders_of(&self, at: u32) -> Places {
        let holders = self.ids(at).iter().map(|&id| self.holder[id as usize]);
        let mut holders: Places = holders.filter(|&holder| holder != NOBODY).collect();
        holders.sort_unstable();
        holders.dedup();
        holders
    }

    /// Makes the exchanges that still gain, and says whether there were any.
    fn take_gains(&mut self, close: &[(u32, f32)]) -> bool {
        let gains = close.iter().filter(|(_, loss)| is_gain(*loss));
        gains.filter(|(rival, _)| self.exchange_if_better(*rival)).count() > 0
    }

    fn close_rivals(&self, among: impl ParallelIterator<Item = u32>) -> Vec<(u32, f32)> {
        among
            .filter(|&at| !self.is_chosen(at))
            .map(|at| (at, self.exchange(at).loss))
            .filter(|&(_, loss)| loss < CLOSE_BITS)
            .collect()
    }

    /// What it takes to choose `rival`: its lines' holders go, and what they free is used again.
    fn exchange(&self, rival: u32) -> Exchange {
        let dropped = self.holders_of(rival);
        let mut added = Places::from_slice(&[rival]);
        let is_taken = |id: &Id, added: &Places| {
            added.iter().any(|&at| self.ids(at).binary_search(id).is_ok())
        };
        let is_free = |id: &Id, added: &Places| {
            let holder = self.holder[*id as usize];
            (holder == NOBODY || dropped.binary_search(&holder).is_ok()) && !is_taken(id, added)
        };
        let freed = dropped.iter().flat_map(|&at| self.ids(at)).filter(|id| !is_taken(id, &added));
        let suitors = freed
            .take(FREED_LINES_TRIED)
            .flat_map(|&id| self.suitors.of(id).iter().take(PROPOSALS_TRIED));
        let possible =
            suitors.copied().filter(|&at| self.ids(at).iter().all(|id| is_free(id, &added)));
        let mut refills: Places = possible.collect();
        refills.sort_by(|&a, &b| self.score(b).total_cmp(&self.score(a)));
        for refill in refills {
            if self.ids(refill).iter().all(|id| is_free(id, &added)) {
                added.push(refill);
            }
        }
        let total = |places: &Places| places.iter().map(|&at| self.score(at)).sum::<f32>();
        Exchange { loss: total(&dropped) - total(&added), dropped, added }
    }

    fn exchange_if_better(&mut self, rival: u32) -> bool {
        let Exchange { dropped, added, loss } = self.exchange(rival);
        if !is_gain(loss) {
            return false;
        }
        let changes =
            dropped.iter().map(|&at| (at, NOBODY)).chain(added.iter().map(|&at| (at, at)));
        for (at, holder) in changes {
            self.ids(at).iter().for_each(|&id| self.holder[id as usize] = holder);
        }
        true
    }
}
