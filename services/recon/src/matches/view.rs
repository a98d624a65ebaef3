use chrono::NaiveDate;
use domain::{Caller, Currency, Error, LineId, MatchId, Money, Result, recon::MatchStatus};
use sqlx::PgConnection;
use wire::recon::{self, Candidate, MatchPage, MatchQuery, MatchTotal};

use super::{Confidence, Match};
use crate::{
    Recon,
    accounts::{Account, Accounts},
    input::{self, strings},
    lines::Lines,
    people::People,
};

/// The most lines that are shown of one side of a match.
const MOST_LINES_SHOWN: usize = 20;

impl Match {
    pub fn view(&self, account: &Account, people: &People) -> Result<recon::Match> {
        let (bank, ledger) = self.sides();
        let bank_minor: i64 = self.open_minor[..bank.len()].iter().sum();
        Ok(recon::Match {
            match_id: self.id.to_string(),
            account_id: self.account_id.to_string(),
            status: self.status.to_string(),
            confidence: self.confidence.to_string(),
            kind: self.kind().to_string(),
            date: self.date.to_string(),
            bank_line_ids: strings(bank),
            ledger_line_ids: strings(ledger),
            currency: account.currency.to_string(),
            bank_amount: account.amount(bank_minor),
            ledger_amount: account.amount(bank_minor - self.difference_minor),
            difference: self.difference_kind.map(|_| account.amount(self.difference_minor)),
            difference_kind: self.difference_kind.map(|kind| kind.to_string()),
            evidence: self.sentences()?,
            alternatives: serde_json::from_str(&self.alternatives).map_err(Error::internal)?,
            makers: self.makers.iter().map(|maker| people.email(*maker)).collect(),
            decided_at: self.decided_at.map(wire::time),
            decided_by: self.decided_by.map(|person| people.email(person)),
            clause: self.clause.clone(),
        })
    }

    pub fn sentences(&self) -> Result<Vec<String>> {
        let mut evidence: Vec<String> =
            serde_json::from_str(&self.evidence).map_err(Error::internal)?;
        if self.objected && self.status == MatchStatus::Proposed {
            evidence.insert(0, "someone escalated this match".to_owned());
        }
        Ok(evidence)
    }
}

impl Lines {
    /// The lines that a page shows for these matches, their runners-up and some other candidates.
    pub async fn shown_with(
        connection: &mut PgConnection,
        matches: &[recon::Match],
        candidates: &[Candidate],
        most_of_a_side: usize,
    ) -> Result<Self> {
        let own = matches.iter().flat_map(|it| [&it.bank_line_ids, &it.ledger_line_ids]);
        let rivals = matches.iter().flat_map(|it| &it.alternatives).chain(candidates);
        let sides = own.chain(rivals.flat_map(|it| [&it.bank_line_ids, &it.ledger_line_ids]));
        let ids = sides.flat_map(|side| side.iter().take(most_of_a_side)).map(|id| id.parse());
        Self::read(connection, &ids.collect::<Result<Vec<LineId>>>()?).await
    }
}

pub async fn list(recon: &Recon, caller: &Caller, query: MatchQuery) -> Result<MatchPage> {
    let mut read = recon.db.read(caller.tenant).await?;
    let accounts = Accounts::chosen(&mut read, query.account.as_deref()).await?;
    let status: MatchStatus = wire::parse("status", &query.status)?;
    let from: Option<NaiveDate> = wire::parse_optional("from", &query.from)?;
    let to: Option<NaiveDate> = wire::parse_optional("to", &query.to)?;
    let confidence: Option<Confidence> = wire::parse_optional("confidence", &query.confidence)?;
    macro_rules! chosen {
        ($select:literal, $rest:literal) => {
            sqlx::query_as(concat!(
                $select,
                " from matches where account_id = any($1) and status = $2
                  and date between coalesce($3, '-infinity'::date) and coalesce($4, 'infinity'::date)
                  and ($5::text is null or confidence = $5) ",
                $rest
            ))
            .bind(accounts.ids())
            .bind(status)
            .bind(from)
            .bind(to)
            .bind(confidence)
        };
    }
    let totals: Vec<(Confidence, Currency, i64, i64)> = chosen!(
        "select confidence, currency, sum(found)::bigint, sum(size)::bigint from (
           select confidence, account_id as id, count(*) as found, sum(size_minor) as size",
        "group by 1, 2) totals join accounts using (id) group by 1, 2 order by 2, 1"
    )
    .fetch_all(&mut *read)
    .await?;
    let mut page: Vec<Match> = chosen!(
        "select *",
        "and ($6::uuid is null or (date, id) > (select date, id from matches where id = $6))
         order by date, id limit $7"
    )
    .bind(wire::parse_optional::<MatchId>("cursor", &query.cursor)?)
    .bind(input::rows_to_fetch(query.limit))
    .fetch_all(&mut *read)
    .await?;
    let next_cursor = input::cut_page(&mut page, query.limit, |last| last.id.to_string());

    let people = People::read(&mut read).await?;
    let matches = page.iter().map(|it| it.view(accounts.get(it.account_id)?, &people));
    let matches = matches.collect::<Result<Vec<_>>>()?;
    let lines = match query.with_lines {
        true => Lines::shown_with(&mut read, &matches, &[], MOST_LINES_SHOWN).await?.views(),
        false => Vec::new(),
    };
    let totals = totals.into_iter().map(|(confidence, currency, matches, size)| MatchTotal {
        confidence: confidence.to_string(),
        currency: currency.to_string(),
        matches: matches.unsigned_abs(),
        amount: Money::new(size, currency).decimal().to_string(),
    });
    Ok(MatchPage { matches, lines, totals: totals.collect(), next_cursor })
}
