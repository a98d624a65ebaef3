//! One account's reconciliation as of a day. Nothing that happens after that day changes it.

use chrono::NaiveDate;
use domain::{Error, LineId, Result};
use matcher::Side;
use sqlx::PgConnection;
use wire::recon::{ReconciliationStatement, ReconcilingItem};

use super::{
    Close,
    balance::{Balance, Source, Stated},
    opening::Opening,
};
use crate::{accounts::Account, books, people::People};

const MOST_BREAKS_NAMED: usize = 5;

domain::text_enum! {
    pub enum Category {
        DepositInTransit = "deposit_in_transit",
        OutstandingPayment = "outstanding_payment",
        UnbookedCredit = "unbooked_credit",
        UnbookedCharge = "unbooked_charge",
    }
}

/// What one book had of a line on the day, and the other did not.
#[derive(sqlx::FromRow)]
pub(super) struct Item {
    pub line: LineId,
    pub date: NaiveDate,
    side: Side,
    pub minor: i64,
}

impl Item {
    pub fn category(&self) -> Category {
        match (self.side, self.minor > 0) {
            (Side::Ledger, true) => Category::DepositInTransit,
            (Side::Ledger, false) => Category::OutstandingPayment,
            (Side::Bank, true) => Category::UnbookedCredit,
            (Side::Bank, false) => Category::UnbookedCharge,
        }
    }

    pub fn view(&self, account: &Account) -> ReconcilingItem {
        ReconcilingItem {
            line_id: self.line.to_string(),
            account_id: account.id.to_string(),
            date: self.date.to_string(),
            category: self.category().to_string(),
            amount: account.amount(self.minor),
            currency: account.currency.to_string(),
        }
    }
}

pub(super) struct Statement {
    pub bank: Balance,
    pub ledger: Balance,
    /// Oldest first.
    pub items: Vec<Item>,
    /// By category, without signs.
    pub totals: [i64; 4],
    /// How many of the open period's lines are left out for being in another currency.
    pub foreign_lines: i64,
    pub view: ReconciliationStatement,
}

impl Statement {
    /// `ledger_minor` is the preparer's figure. It stands in only where nothing else states the
    /// ledger's balance, and must otherwise agree.
    pub async fn read(
        connection: &mut PgConnection,
        account: &Account,
        day: NaiveDate,
        ledger_minor: Option<i64>,
        people: &People,
    ) -> Result<Self> {
        let mut closes = Close::all_of(connection, account.id).await?;
        closes.retain(Close::stands);
        let opening = Opening::of(connection, account.id).await?;
        let stated = |side| {
            let pick = |bank, ledger| if side == Side::Bank { bank } else { ledger };
            let signed = closes.iter().map(|it| {
                Stated::on(it.period_end, Source::Close, pick(it.bank_minor, it.ledger_minor))
            });
            let opened = opening.map(|it| {
                Stated::on(it.date, Source::OpeningPosition, pick(it.bank_minor, it.ledger_minor))
            });
            signed.chain(opened).collect()
        };
        let bank = Balance::read(connection, account, Side::Bank, day, stated(Side::Bank)).await?;
        let mut ledger =
            Balance::read(connection, account, Side::Ledger, day, stated(Side::Ledger)).await?;
        if let (Source::None, Some(minor)) = (ledger.source, ledger_minor) {
            ledger = Balance { minor, source: Source::Preparer, stated_on: Some(day) };
        }

        let items = items(connection, account, day).await?;
        let fit =
            |sum: i128| i64::try_from(sum).map_err(|_| Error::invalid("A total is too large."));
        let mut sums = [0_i128; 4];
        items
            .iter()
            .for_each(|item| sums[item.category() as usize] += i128::from(item.minor).abs());
        let [in_transit, outstanding, credits, charges] = sums;
        let adjusted_bank = i128::from(bank.minor) + in_transit - outstanding;
        let adjusted_ledger = i128::from(ledger.minor) + credits - charges;
        let unexplained = fit(adjusted_bank - adjusted_ledger)?;

        let mut blockers = Vec::new();
        if let Some(opening) = opening.filter(|opening| day < opening.date) {
            blockers.push(format!("These books begin on {}.", opening.date));
        }
        if bank.source == Source::None {
            blockers.push("No statement gives the bank's balance. Set the account's opening position in the console.".into());
        }
        if ledger.source == Source::None {
            blockers.push("Nothing gives the ledger's balance. State it from the trial balance, or set the account's opening position in the console.".into());
        }
        if let Some(stated) = ledger_minor.filter(|stated| *stated != ledger.minor) {
            let (stated, books) = (account.money(stated), account.money(ledger.minor));
            blockers.push(format!(
                "The ledger's balance was stated as {stated}, and its lines give {books}."
            ));
        }
        if unexplained != 0 {
            blockers.push(format!("{} is unexplained.", account.money(unexplained)));
        }
        // A stated balance shows whether a line in another currency moved this account's money.
        let (foreign_lines, unchecked): (i64, i64) = sqlx::query_as(
            "select count(*), count(*) filter (where date > coalesce(
                      case side when 'bank' then $5::date else $6::date end, '-infinity'))
               from lines where account_id = $1 and date <= $2 and currency <> $3
                and date > coalesce($4::date, '-infinity')",
        )
        .bind(account.id)
        .bind(day)
        .bind(account.currency)
        .bind(account.locked_through)
        .bind(bank.stated_on)
        .bind(ledger_minor.map(|_| day).or(ledger.stated_on))
        .fetch_one(&mut *connection)
        .await?;
        if unchecked > 0 {
            blockers.push(format!(
                "Lines that are not in {} are left out of these figures, and no later balance \
                 confirms that they should be: {unchecked}. Import a statement that gives the \
                 balance, state the ledger's, or undo their import.",
                account.currency
            ));
        }
        let breaks = books::breaks(connection, account.id).await?;
        let settled = account.locked_through.max(opening.map(|opening| opening.date));
        let breaks = breaks.iter().filter(|it| it.since <= day && Some(it.until) > settled);
        blockers.extend(breaks.take(MOST_BREAKS_NAMED).map(ToString::to_string));

        let sign_off = closes.iter().rfind(|close| day <= close.period_end);
        let status = match (sign_off, blockers.is_empty()) {
            (Some(_), _) => "locked",
            (None, true) => "ready",
            (None, false) => "open",
        };
        let (bank_through, ledger_through, proposals) = freshness(connection, account, day).await?;
        let amount = |sum| Ok::<_, Error>(account.amount(fit(sum)?));
        let view = ReconciliationStatement {
            account_id: account.id.to_string(),
            account: account.name.clone(),
            currency: account.currency.to_string(),
            as_of: day.to_string(),
            bank_balance: account.amount(bank.minor),
            deposits_in_transit: amount(in_transit)?,
            outstanding_payments: amount(outstanding)?,
            adjusted_bank_balance: amount(adjusted_bank)?,
            ledger_balance: account.amount(ledger.minor),
            unbooked_credits: amount(credits)?,
            unbooked_charges: amount(charges)?,
            adjusted_ledger_balance: amount(adjusted_ledger)?,
            unexplained: account.amount(unexplained),
            bank_balance_source: bank.source.to_string(),
            ledger_balance_source: ledger.source.to_string(),
            bank_through: bank_through.map(|day| day.to_string()),
            ledger_through: ledger_through.map(|day| day.to_string()),
            reconciling_items: items.len() as u64,
            open_proposals: if sign_off.is_some() { 0 } else { proposals.unsigned_abs() },
            status: status.to_owned(),
            blockers: if sign_off.is_some() { Vec::new() } else { blockers },
            sign_off: sign_off.map(|close| close.view(people)),
        };
        let totals = [fit(in_transit)?, fit(outstanding)?, fit(credits)?, fit(charges)?];
        Ok(Self { bank, ledger, items, totals, foreign_lines, view })
    }
}

/// What an approved entry holds of a ledger line is no longer awaited at the bank. It is something
/// that the ledger has yet to book, so it changes sides.
async fn items(
    connection: &mut PgConnection,
    account: &Account,
    day: NaiveDate,
) -> Result<Vec<Item>> {
    let items = sqlx::query_as(
        "select line.id as line, date, part.side, part.minor::bigint
           from lines line, lateral (
             select coalesce(sum(amount_minor) filter (where cleared_on <= $2), 0) as cleared,
                    coalesce(sum(amount_minor) filter (where line.side = 'ledger' and held_from <= $2
                                                       and (cleared_on <= $2) is not true), 0) as held
               from allocations where line_id = line.id) taken,
             lateral (values (line.side, amount_minor - cleared - held), ('bank', -held)) part (side, minor)
          where account_id = $1 and date <= $2 and currency = $3 and part.minor <> 0
          order by date, line.id, part.side",
    );
    Ok(items.bind(account.id).bind(day).bind(account.currency).fetch_all(connection).await?)
}

async fn freshness(
    connection: &mut PgConnection,
    account: &Account,
    day: NaiveDate,
) -> Result<(Option<NaiveDate>, Option<NaiveDate>, i64)> {
    let freshness = sqlx::query_as(
        "select max(last_date) filter (where side = 'bank'), max(last_date) filter (where side = 'ledger'),
                (select count(*) from matches where account_id = $1 and status = 'proposed' and date <= $2)
           from statements where account_id = $1",
    );
    Ok(freshness.bind(account.id).bind(day).fetch_one(connection).await?)
}
