use approval::policy::InForce;
use domain::{Caller, LineId, MatchId, Result, recon::MatchStatus};
use sqlx::PgConnection;
use wire::recon::{Candidate, Dossier, Subject};

use super::escalations;
use crate::{
    Recon,
    accounts::{Account, Accounts},
    adjustments::Adjustment,
    history,
    lines::{self, Ages, Line, Lines, MOST_IN_A_GROUP},
    matches::{Match, OpenBooks, store},
    people::People,
};

const MOST_CANDIDATES: usize = 5;
const MOST_MATCHES: i64 = 10;
const MOST_LINES_OF_A_RIVAL: usize = 20;

/// All that is known about a line or a match.
pub async fn investigate(recon: &Recon, caller: &Caller, subject: Subject) -> Result<Dossier> {
    let (mut read, now) = (recon.db.read(caller.tenant).await?, recon.db.now());
    let (line, matches) = match subject.id.parse::<MatchId>() {
        Ok(id) => (None, store::read(&mut read, &[id]).await?),
        Err(_) => {
            let id: LineId = wire::parse("line_id", &subject.id)?;
            let line = Lines::read(&mut read, &[id]).await?.get(id)?.clone();
            let matches = matches_of(&mut read, &line).await?;
            (Some(line), matches)
        }
    };
    let (account, line_ids) = match &line {
        Some(line) => (line.account_id, vec![line.id]),
        None => (matches[0].account_id, store::line_ids(&matches)),
    };
    let accounts = Accounts::read(&mut read, Some(&[account])).await?;
    let (account, people) = (accounts.get(account)?, People::read(&mut read).await?);

    let mut dossier = Dossier::default();
    let mut entries = Adjustment::on_lines(&mut read, account.id, &line_ids).await?;
    Adjustment::as_they_stand(&mut read, &mut entries, now).await?;
    let mut subjects: Vec<_> = matches.iter().map(|it| it.id.uuid()).collect();
    subjects.extend(entries.iter().map(|entry| entry.id.uuid()));
    if let Some(line) = &line {
        let proposed = matches.iter().any(|it| it.status == MatchStatus::Proposed);
        let (proposed, ages) = (proposed.then_some(line.id), Ages::read(&mut read, now).await?);
        let standing =
            lines::standing_of(&mut read, &line_ids, proposed.as_slice(), &accounts, &ages);
        dossier.line = standing.await?.pop();
        dossier.candidates = candidates(&mut read, account, line).await?;
        subjects.push(line.id.uuid());
    }
    dossier.matches = matches.iter().map(|it| it.view(account, &people)).collect::<Result<_>>()?;
    dossier.adjustments = entries.iter().map(|entry| entry.view(account, &people)).collect();
    let most = if line.is_some() { MOST_LINES_OF_A_RIVAL } else { MOST_IN_A_GROUP };
    let shown = Lines::shown_with(&mut read, &dossier.matches, &dossier.candidates, most);
    dossier.lines = shown.await?.views();
    dossier.escalations = escalations::pending_on(&mut read, &subjects, now).await?;
    dossier.history = history::of(&mut read, &subjects, &people).await?;
    Ok(dossier)
}

/// Those that stand come first.
async fn matches_of(connection: &mut PgConnection, line: &Line) -> Result<Vec<Match>> {
    let matches = sqlx::query_as(
        "select * from matches
          where account_id = $1 and status in ('proposed', 'confirmed', 'rejected', 'unmatched')
            and date >= $2 and $3 = any(line_ids)
          order by status in ('rejected', 'unmatched'), id desc limit $4",
    );
    let matches = matches.bind(line.account_id).bind(line.date).bind(line.id).bind(MOST_MATCHES);
    Ok(matches.fetch_all(connection).await?)
}

async fn candidates(
    connection: &mut PgConnection,
    account: &Account,
    line: &Line,
) -> Result<Vec<Candidate>> {
    if line.open_minor == 0 {
        return Ok(Vec::new());
    }
    let policy = InForce::read(connection).await?.policy;
    let (books, id) = (OpenBooks::read(connection, account, &policy).await?, line.id);
    let best = books.weigh(move |books, matcher| {
        let groups =
            books.position(id).map(|(side, at)| matcher.candidates(side, at, MOST_CANDIDATES));
        Ok(groups.iter().flatten().map(|group| books.candidate(group)).collect())
    });
    best.await
}
