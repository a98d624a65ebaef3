//! Decides, purely, what a pass changes: what it proposes, confirms and withdraws.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use approval::policy::{Act, Place, Policy, Sum, Verdict};
use domain::{LineId, MatchId, Result, Timestamp, recon::MatchStatus};
use matcher::Members;

use crate::{
    allocations::Allocation,
    matches::{Confidence, Match, OpenBooks},
};

pub struct Planner {
    /// The account's proposals, and those that an agent rejected.
    pub known: Vec<Match>,
    /// The ids of matches that a person declined to confirm.
    pub declined: HashSet<String>,
    /// Lines that someone has escalated, even if that was resolved, which a tool can do.
    pub escalated: Vec<LineId>,
    /// Only a pass that may confirm has one.
    pub policy: Option<Policy>,
    pub now: Timestamp,
}

#[derive(Default)]
pub struct Plan {
    pub changed: Vec<Match>,
    pub taken: Vec<Allocation>,
    pub confirmed: Vec<MatchId>,
    /// Stored proposals that are no longer proposals.
    pub ended: Vec<String>,
    pub proposed: usize,
    /// What the gate was asked, by the ledger accounts touched.
    pub decisions: BTreeMap<BTreeSet<String>, (Place, Vec<Act>)>,
}

impl Planner {
    pub fn plan(&self, books: &OpenBooks, found: Vec<matcher::Match>) -> Result<Plan> {
        let with = |status| self.known.iter().filter(move |it| it.status == status);
        let mut standing: HashMap<_, _> =
            with(MatchStatus::Proposed).map(|it| (it.key(), it)).collect();
        let set_aside: HashSet<_> = with(MatchStatus::Rejected).map(Match::key).collect();
        // An objection holds back every match of its lines, so it can favour none of them.
        let objected = self.known.iter().filter(|it| self.is_doubted(it));
        let held: HashSet<&LineId> =
            objected.flat_map(|it| &it.line_ids).chain(&self.escalated).collect();

        let (mut plan, mut refound) = (Plan::default(), HashSet::new());
        for matcher::Match { group, confidence, alternatives } in found {
            let mut fresh = books.proposal(&group, &alternatives)?;
            fresh.confidence = confidence.as_str().parse()?;
            let stored = standing.get(&fresh.key()).copied();
            if stored.is_none() && set_aside.contains(&fresh.key()) {
                continue;
            }
            let stored = match stored {
                Some(it) if it.difference_kind == fresh.difference_kind => Some(it),
                // Someone chose what to do with the difference, and that stands.
                Some(it) if it.objected || !it.makers.is_empty() => continue,
                _ => None,
            };
            if let Some(it) = stored {
                refound.insert(it.id);
                (fresh.id, fresh.objected, fresh.part_line_id) =
                    (it.id, it.objected, it.part_line_id);
                fresh.makers.clone_from(&it.makers);
            }
            let free = !fresh.line_ids.iter().any(|line| held.contains(line));
            match self.clause_allowing(books, &group.members, &fresh, &mut plan)? {
                Some(clause) if free && !books.account.is_locked(fresh.date) => {
                    plan.taken.extend(fresh.confirm(fresh.date, self.now));
                    plan.confirmed.push(fresh.id);
                    plan.ended.extend(stored.map(|it| it.id.to_string()));
                    fresh.clause = Some(clause);
                }
                _ => plan.proposed += 1,
            }
            if stored != Some(&fresh) {
                plan.changed.push(fresh);
            }
        }

        standing.retain(|_, it| !refound.contains(&it.id));
        let taken: HashSet<LineId> = plan.taken.iter().map(|taken| taken.line).collect();
        for stored in standing.into_values() {
            let mut it = stored.clone();
            let wanted = it.objected || !it.makers.is_empty();
            if !wanted || it.line_ids.iter().any(|line| taken.contains(line)) {
                (it.status, it.decided_at) = (MatchStatus::Superseded, Some(self.now));
                plan.ended.push(it.id.to_string());
            } else {
                it.confidence =
                    if it.makers.is_empty() { Confidence::Likely } else { Confidence::Manual };
            }
            if it != *stored {
                plan.changed.push(it);
            }
        }
        Ok(plan)
    }

    fn is_doubted(&self, it: &Match) -> bool {
        it.objected || self.declined.contains(&it.id.to_string())
    }

    /// Asks the gate whether the engine may confirm a match alone.
    fn clause_allowing(
        &self,
        books: &OpenBooks,
        members: &Members,
        it: &Match,
        plan: &mut Plan,
    ) -> Result<Option<String>> {
        let Some(policy) = &self.policy else { return Ok(None) };
        let act = Act::EngineMatch {
            started_by_tool: false,
            kind: it.kind().as_str().parse()?,
            certain: it.confidence == Confidence::Certain,
            exact: it.difference_minor == 0,
            amount: Sum::of(books.account.money(it.size_minor)),
        };
        let touched = books.lines(members).into_iter().map(|line| line.ledger_account.clone());
        let (place, acts) = plan.decisions.entry(touched.collect()).or_insert_with_key(|touched| {
            (books.account.place(touched.iter().map(String::as_str)), Vec::new())
        });
        acts.push(act);
        let decision = policy.decide(place, &act);
        Ok((decision.verdict == Verdict::Allow).then_some(decision.clause.text))
    }
}
