use chrono::NaiveDate;
use domain::{AccountId, Currency, ImportId, Money, Result};
use matcher::Side;
use sqlx::{PgConnection, postgres::PgBindIterExt};

domain::id_type!(StatementId, OfStatement, "stm");

#[derive(Clone, Debug, sqlx::FromRow)]
pub(super) struct Statement {
    pub id: StatementId,
    pub account_id: AccountId,
    pub import_id: ImportId,
    pub side: Side,
    pub currency: Currency,
    pub repeated_count: i64,
    #[sqlx(flatten)]
    pub figures: Figures,
}

/// What a file says of a statement. Two with the same figures and lines are one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, sqlx::FromRow)]
pub(super) struct Figures {
    pub first_date: Option<NaiveDate>,
    pub last_date: Option<NaiveDate>,
    pub opening_minor: Option<i64>,
    pub closing_minor: Option<i64>,
    pub line_count: i64,
    pub total_minor: i64,
}

impl Statement {
    pub fn money(&self, minor: i64) -> Money {
        Money::new(minor, self.currency)
    }

    /// Closing − opening − lines, if both balances are known.
    pub fn gap(&self) -> Option<Money> {
        let Figures { opening_minor, closing_minor, total_minor, .. } = self.figures;
        Some(self.money(closing_minor?.saturating_sub(opening_minor?).saturating_sub(total_minor)))
    }
}

/// Both sides' statements, oldest first.
pub(super) async fn of_account(
    db: &mut PgConnection,
    account: AccountId,
) -> Result<Vec<Statement>> {
    let select = "select statement.*, account.currency
                    from statements statement join accounts account on account.id = account_id
                   where account_id = $1 order by first_date nulls first, last_date, statement.id";
    Ok(sqlx::query_as(select).bind(account).fetch_all(db).await?)
}

pub(super) async fn insert(db: &mut PgConnection, statements: &[Statement]) -> Result<()> {
    let insert = "insert into statements (id, account_id, import_id, side, repeated_count, first_date,
                                          last_date, opening_minor, closing_minor, line_count, total_minor)
                  select * from unnest($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)";
    let figures = || statements.iter().map(|statement| statement.figures);
    let insert = sqlx::query(insert)
        .bind(statements.iter().map(|statement| statement.id).bind_iter())
        .bind(statements.iter().map(|statement| statement.account_id).bind_iter())
        .bind(statements.iter().map(|statement| statement.import_id).bind_iter())
        .bind(statements.iter().map(|statement| statement.side).bind_iter())
        .bind(statements.iter().map(|statement| statement.repeated_count).bind_iter())
        .bind(figures().map(|figures| figures.first_date).bind_iter())
        .bind(figures().map(|figures| figures.last_date).bind_iter())
        .bind(figures().map(|figures| figures.opening_minor).bind_iter())
        .bind(figures().map(|figures| figures.closing_minor).bind_iter())
        .bind(figures().map(|figures| figures.line_count).bind_iter())
        .bind(figures().map(|figures| figures.total_minor).bind_iter());
    insert.execute(db).await?;
    Ok(())
}

pub(super) async fn delete(db: &mut PgConnection, import: ImportId) -> Result<()> {
    sqlx::query("delete from statements where import_id = $1").bind(import).execute(db).await?;
    Ok(())
}
