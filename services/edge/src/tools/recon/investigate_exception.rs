use domain::{Error, LineId, MatchId, Result, Scope, Tier, Trust};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wire::recon::{Candidate, HistoryEntry, Match, Subject};

use super::{
    client,
    views::{Adjustment, Escalation, Line, abridge_rival, abridged},
};
use crate::{
    call::{Admitted, ReleasedText},
    registry::{Effect, Spec, Tool},
    tools::fit,
};

pub struct InvestigateException;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// The line to look into. An exception is known by its line's id.
    line_id: Option<LineId>,
    /// Or a match, for its evidence, entries and history.
    match_id: Option<MatchId>,
    /// Adds names, narratives and notes. They are outside text, so this exposes you.
    #[expect(dead_code, reason = "the call path reads it")]
    with_text: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub struct Reply {
    line: Option<Line>,
    /// The matches that it is or was in.
    matches: Vec<Match>,
    /// The best partners for an open line, even if too weak to propose.
    candidates: Vec<Candidate>,
    /// Lines that the matches and candidates name.
    lines: Vec<Line>,
    adjustments: Vec<Adjustment>,
    escalations: Vec<Escalation>,
    /// Newest first.
    history: Vec<Step>,
    /// A list was cut to fit the reply. The console shows all.
    truncated: bool,
}

#[derive(Serialize, JsonSchema)]
struct Step {
    at: String,
    person: String,
    by_agent: bool,
    action: String,
    note: Option<ReleasedText>,
}

impl Tool for InvestigateException {
    const SPEC: Spec = Spec {
        name: "investigate_exception",
        title: "Investigate a line or a match",
        description: "All that is known about one line or match: its age and owner, up to five \
            candidate partners with their evidence, the matches and adjusting entries that it is \
            in, and who did what to it. Use it before proposing a match or an entry for a line \
            that a pass left unmatched.",
        tier: Tier::T0,
        trust: Trust::OnRequest,
        scope: Scope::ReconRead,
        effect: Effect::Reads,
    };
    type Args = Args;
    type Reply = Reply;

    async fn run(call: &mut Admitted<'_>, args: Args) -> Result<Reply> {
        let id = match (args.line_id, args.match_id) {
            (Some(line), None) => line.to_string(),
            (None, Some(it)) => it.to_string(),
            _ => return Err(Error::invalid("Give either `line_id` or `match_id`.")),
        };
        let mut found = client(call).investigate(call.request(Subject { id })).await?.into_inner();
        found.candidates.iter_mut().for_each(abridge_rival);
        let step = |HistoryEntry { at, person, by_agent, action, note }| Step {
            at,
            person,
            by_agent,
            action,
            note: call.release(note),
        };
        let mut reply = Reply {
            line: found.line.map(|line| Line::new(call, line)),
            matches: found.matches.into_iter().map(abridged).collect(),
            candidates: found.candidates,
            lines: found.lines.into_iter().map(|line| Line::new(call, line)).collect(),
            adjustments: found
                .adjustments
                .into_iter()
                .map(|it| Adjustment::new(call, it))
                .collect(),
            escalations: found
                .escalations
                .into_iter()
                .map(|it| Escalation::new(call, it))
                .collect(),
            history: found.history.into_iter().rev().map(step).collect(),
            truncated: false,
        };
        reply.truncated = fit(&mut reply.matches, 15)
            | fit(&mut reply.lines, 25)
            | fit(&mut reply.adjustments, 10)
            | fit(&mut reply.escalations, 7)
            | fit(&mut reply.history, 15);
        call.note_rows(reply.lines.len());
        Ok(reply)
    }
}
