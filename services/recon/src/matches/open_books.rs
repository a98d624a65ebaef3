//! One account's open lines, and all that the matcher may be told about them.
//!
//! No tool can change any of it: proposals are left out, and so are an agent's rejections.

use approval::policy::Policy;
use domain::{Error, LineId, Result};
use matcher::{Group, Matcher, Members, Settings, Side, Tolerances};
use sqlx::PgConnection;
use wire::recon::Candidate;

use super::Match;
use crate::{
    accounts::Account,
    aliases,
    input::strings,
    lines::{Line, Lines},
};

pub struct OpenBooks {
    pub account: Account,
    bank: Lines,
    ledger: Lines,
    settings: Settings,
}

impl OpenBooks {
    pub async fn read(
        connection: &mut PgConnection,
        account: &Account,
        policy: &Policy,
    ) -> Result<Self> {
        let limits = &policy.tolerances;
        let minor = |limit: &approval::policy::Limit| {
            limit.in_currency(account.currency).minor.try_into().unwrap_or(u32::MAX)
        };
        let mut books = Self {
            account: account.clone(),
            bank: Lines::open_on(connection, account, Side::Bank).await?,
            ledger: Lines::open_on(connection, account, Side::Ledger).await?,
            settings: Settings {
                window_days: limits.days_apart,
                tolerances: Tolerances {
                    rounding_minor: minor(&limits.rounding),
                    fee_minor: minor(&limits.fee),
                    discount_basis_points: limits.discount_percent.basis_points(),
                    currency_basis_points: limits.currency_percent.basis_points(),
                },
                aliases: aliases::in_use(connection).await?,
                rejected: Vec::new(),
            },
        };
        let refused: Vec<Vec<LineId>> = sqlx::query_scalar(
            "select line_ids from matches
              where account_id = $1 and status in ('rejected', 'unmatched') and decided_by is not null",
        )
        .bind(account.id)
        .fetch_all(connection)
        .await?;
        books.settings.rejected = refused.iter().filter_map(|ids| books.members(ids)).collect();
        Ok(books)
    }

    /// Runs the matcher where it cannot hold up other requests.
    pub async fn weigh<T: Send + 'static>(
        self,
        work: impl FnOnce(&Self, &Matcher) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let weighing = tokio::task::spawn_blocking(move || {
            let [bank, ledger] = [&self.bank, &self.ledger]
                .map(|lines| Vec::from_iter(lines.0.iter().map(Line::for_matcher)));
            work(&self, &Matcher::new(&bank, &ledger, &self.settings))
        });
        weighing.await.map_err(Error::internal)?
    }

    pub fn line_count(&self) -> usize {
        self.bank.0.len() + self.ledger.0.len()
    }

    pub fn position(&self, id: LineId) -> Option<(Side, usize)> {
        let bank = self.bank.position(id).map(|at| (Side::Bank, at));
        bank.or_else(|| Some((Side::Ledger, self.ledger.position(id)?)))
    }

    /// `None` unless every line is open.
    pub fn members(&self, ids: &[LineId]) -> Option<Members> {
        let mut members = Members::default();
        for &id in ids {
            match self.position(id)? {
                (Side::Bank, at) => members.bank.push(at),
                (Side::Ledger, at) => members.ledger.push(at),
            }
        }
        Some(members)
    }

    pub fn lines(&self, members: &Members) -> Vec<&Line> {
        let bank = members.bank.iter().map(|&at| &self.bank.0[at]);
        bank.chain(members.ledger.iter().map(|&at| &self.ledger.0[at])).collect()
    }

    pub fn proposal(&self, group: &Group, alternatives: &[Group]) -> Result<Match> {
        let part_line = group.part_payment.map(|part| match part.side {
            Side::Bank => self.bank.0[part.line].id,
            Side::Ledger => self.ledger.0[part.line].id,
        });
        let alternatives = Vec::from_iter(alternatives.iter().map(|group| self.candidate(group)));
        Ok(Match {
            difference_kind: group.difference.map(|difference| difference.kind),
            part_line_id: part_line,
            evidence: serde_json::to_string(&strings(&group.evidence)).map_err(Error::internal)?,
            alternatives: serde_json::to_string(&alternatives).map_err(Error::internal)?,
            ..Match::of(&self.lines(&group.members))?
        })
    }

    pub fn candidate(&self, group: &Group) -> Candidate {
        Candidate {
            bank_line_ids: strings(group.members.bank.iter().map(|&at| self.bank.0[at].id)),
            ledger_line_ids: strings(group.members.ledger.iter().map(|&at| self.ledger.0[at].id)),
            difference: group.difference.map(|it| it.amount.decimal().to_string()),
            evidence: strings(&group.evidence),
        }
    }
}
