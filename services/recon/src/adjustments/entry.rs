use approval::Approved;
use chrono::NaiveDate;
use domain::{
    AccountId, ApprovalId, Error, LineId, MatchId, PersonId, Result, Timestamp,
    recon::{AdjustmentKind, AdjustmentStatus},
};
use matcher::DifferenceKind;
use platform::Tx;
use sqlx::PgConnection;
use wire::{
    OutsideText,
    approval::Item,
    recon::{self, Leg},
};

use crate::{
    accounts::{Account, Accounts},
    allocations::Allocation,
    input::strings,
    matches::Match,
    people::People,
};

domain::id_type!(AdjustmentId, OfAdjustment, "adj");

#[derive(Clone, sqlx::FromRow)]
pub struct Adjustment {
    pub id: AdjustmentId,
    pub number: i32,
    pub account_id: AccountId,
    pub kind: AdjustmentKind,
    pub status: AdjustmentStatus,
    pub date: NaiveDate,
    pub line_ids: Vec<LineId>,
    pub covered_minor: Vec<i64>,
    pub cash_minor: i64,
    pub split_accounts: Vec<String>,
    pub split_minor: Vec<i64>,
    pub memo: String,
    pub match_id: Option<MatchId>,
    pub reverses: Option<AdjustmentId>,
    pub maker: Option<PersonId>,
    pub approval_id: Option<ApprovalId>,
    pub approved_by: Option<PersonId>,
    pub export_number: Option<i32>,
    pub posted_line_id: Option<LineId>,
}

/// Where an entry of this kind goes unless its maker says otherwise.
pub(super) const fn usual_account(kind: AdjustmentKind) -> &'static str {
    match kind {
        AdjustmentKind::Fee => "Bank fees",
        AdjustmentKind::Interest => "Interest",
        AdjustmentKind::Return => "Returned items",
        AdjustmentKind::Discount => "Discounts",
        AdjustmentKind::Rounding => "Rounding",
        AdjustmentKind::CurrencyDifference => "Exchange differences",
        AdjustmentKind::WriteOff => "Write-offs",
        AdjustmentKind::Other => "Suspense",
    }
}

fn kind_of_difference(it: &Match) -> Option<AdjustmentKind> {
    Some(match it.difference_kind? {
        DifferenceKind::PartPayment => return None,
        DifferenceKind::Fee => AdjustmentKind::Fee,
        DifferenceKind::Discount => AdjustmentKind::Discount,
        DifferenceKind::Rounding => AdjustmentKind::Rounding,
        DifferenceKind::Currency => AdjustmentKind::CurrencyDifference,
        DifferenceKind::Transposition => AdjustmentKind::Other,
        DifferenceKind::Unexplained => AdjustmentKind::WriteOff,
    })
}

impl Adjustment {
    pub fn account_for_difference(it: &Match) -> Option<&'static str> {
        kind_of_difference(it).map(usual_account)
    }

    /// The entry that books a match's difference, which is approved together with the match.
    pub fn for_difference(it: &Match, date: NaiveDate, approved: &Approved) -> Option<Self> {
        let kind = kind_of_difference(it)?;
        let left = it.line_ids.iter().copied().zip(it.left_minor());
        let (line_ids, covered_minor) = left.filter(|(_, minor)| *minor != 0).unzip();
        Some(Self {
            id: AdjustmentId::generate(),
            number: 0,
            account_id: it.account_id,
            kind,
            status: AdjustmentStatus::Approved,
            date,
            line_ids,
            covered_minor,
            cash_minor: it.difference_minor,
            split_accounts: vec![usual_account(kind).to_owned()],
            split_minor: vec![it.difference_minor],
            memo: format!("Difference on a match of {}", it.date),
            match_id: Some(it.id),
            reverses: None,
            maker: it.makers.first().copied(),
            approval_id: Some(approved.id),
            approved_by: Some(approved.by),
            export_number: None,
            posted_line_id: None,
        })
    }

    /// The ledger must carry this for the entry to be known when it comes back.
    pub fn reference(&self) -> String {
        format!("ADJ-{:06}", self.number)
    }

    pub fn ledger_accounts(&self) -> impl Iterator<Item = &str> {
        self.split_accounts.iter().map(String::as_str)
    }

    /// Each leg's ledger account and amount, cash first. A debit is positive, and they sum to zero.
    pub fn legs<'a>(&'a self, account: &'a Account) -> impl Iterator<Item = (&'a str, i64)> {
        let splits = self.ledger_accounts().zip(self.split_minor.iter().map(|minor| -minor));
        [(account.name.as_str(), self.cash_minor)].into_iter().chain(splits)
    }

    /// Its legs, as an approver sees them.
    pub fn items(&self, account: &Account) -> Vec<Item> {
        let item = |(name, minor): (&str, i64)| Item {
            label: if minor > 0 { "Debit" } else { "Credit" }.to_owned(),
            date: Some(self.date.to_string()),
            money: Some(account.money(minor.abs()).into()),
            text: OutsideText::seal(name),
        };
        self.legs(account).map(item).collect()
    }

    /// What it holds of its lines from its approval on.
    pub fn allocations(&self) -> Vec<Allocation> {
        let (holder, held_from) = (self.id.uuid(), self.date);
        let held = |(&line, &minor)| Allocation { line, holder, minor, held_from, cleared: false };
        self.line_ids.iter().zip(&self.covered_minor).map(held).collect()
    }

    pub fn view(&self, account: &Account, people: &People) -> recon::Adjustment {
        let leg = |(name, minor): (&str, i64)| Leg {
            ledger_account: OutsideText::seal(name),
            debit: (minor > 0).then(|| account.amount(minor)),
            credit: (minor < 0).then(|| account.amount(-minor)),
        };
        recon::Adjustment {
            id: self.id.to_string(),
            reference: self.reference(),
            account_id: self.account_id.to_string(),
            kind: self.kind.to_string(),
            status: self.status.to_string(),
            date: self.date.to_string(),
            currency: account.currency.to_string(),
            amount: account.amount(self.cash_minor),
            legs: self.legs(account).map(leg).collect(),
            memo: OutsideText::seal(&self.memo),
            line_ids: strings(&self.line_ids),
            match_id: self.match_id.map(|id| id.to_string()),
            maker: self.maker.map_or("the engine".to_owned(), |person| people.email(person)),
            approved_by: self.approved_by.map(|person| people.email(person)),
            export_number: self.export_number.map(i32::unsigned_abs),
        }
    }

    /// Locks its account, and then reads it.
    pub async fn lock(tx: &mut Tx, id: AdjustmentId) -> Result<(Accounts, Self)> {
        let account = sqlx::query_scalar("select account_id from adjustments where id = $1");
        let account: Option<AccountId> = account.bind(id).fetch_optional(&mut **tx).await?;
        let account = account.ok_or_else(|| Error::not_found(format!("Entry {id}")))?;
        let accounts = Accounts::lock(tx, &[account]).await?;
        let entry = sqlx::query_as("select * from adjustments where id = $1").bind(id);
        Ok((accounts, entry.fetch_one(&mut **tx).await?))
    }

    /// The entries that explain any of these lines, or came back in one.
    pub async fn on_lines(
        connection: &mut PgConnection,
        account: AccountId,
        lines: &[LineId],
    ) -> Result<Vec<Self>> {
        let entries = sqlx::query_as(
            "select * from adjustments
              where account_id = $1 and (line_ids && $2 or posted_line_id = any($2)) order by number",
        );
        Ok(entries.bind(account).bind(lines).fetch_all(connection).await?)
    }

    /// Shows as cancelled each proposal whose request for approval no longer waits.
    pub async fn as_they_stand(
        connection: &mut PgConnection,
        entries: &mut [Self],
        now: Timestamp,
    ) -> Result<()> {
        let lapsed: Vec<AdjustmentId> = sqlx::query_scalar(
            "select id from adjustments entry
              where id = any($1) and adjustment_status(entry, $2) = 'cancelled'",
        )
        .bind(Vec::from_iter(entries.iter().map(|entry| entry.id)))
        .bind(now)
        .fetch_all(connection)
        .await?;
        for entry in entries.iter_mut().filter(|entry| lapsed.contains(&entry.id)) {
            entry.status = AdjustmentStatus::Cancelled;
        }
        Ok(())
    }

    /// Stores it under the tenant's next number.
    pub async fn insert(&mut self, tx: &mut Tx) -> Result<()> {
        tx.lock("adjustment numbers").await?;
        self.number = sqlx::query_scalar(
            "insert into adjustments (number, id, account_id, kind, status, date, line_ids,
                    covered_minor, cash_minor, split_accounts, split_minor, memo, match_id, reverses,
                    maker, approval_id, approved_by)
             values ((select coalesce(max(number), 0) + 1 from adjustments),
                     $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)
             returning number",
        )
        .bind(self.id)
        .bind(self.account_id)
        .bind(self.kind)
        .bind(self.status)
        .bind(self.date)
        .bind(&self.line_ids)
        .bind(&self.covered_minor)
        .bind(self.cash_minor)
        .bind(&self.split_accounts)
        .bind(&self.split_minor)
        .bind(&self.memo)
        .bind(self.match_id)
        .bind(self.reverses)
        .bind(self.maker)
        .bind(self.approval_id)
        .bind(self.approved_by)
        .fetch_one(&mut **tx)
        .await?;
        Ok(())
    }

    /// Stores where it stands. Its date and legs never change.
    pub async fn update(&self, tx: &mut Tx) -> Result<()> {
        sqlx::query(
            "update adjustments set status = $2, line_ids = $3, covered_minor = $4, approval_id = $5,
                    approved_by = $6, posted_line_id = $7 where id = $1",
        )
        .bind(self.id)
        .bind(self.status)
        .bind(&self.line_ids)
        .bind(&self.covered_minor)
        .bind(self.approval_id)
        .bind(self.approved_by)
        .bind(self.posted_line_id)
        .execute(&mut **tx)
        .await?;
        Ok(())
    }
}
