use domain::{AccountId, Result, TenantId, mask};
use matcher::Side;
use platform::Db;
use tonic::{Request, Response};
use wire::{
    Reply,
    books::{
        Account, AccountDetail, AccountList, AccountStatement, GetAccountRequest,
        ImportedLinesReply, ImportedLinesRequest, ListAccountsRequest, SaveAccountRequest,
        books_server::Books,
    },
};

use super::{
    accounts, breaks, lines,
    statements::{self, Statement},
};

const LISTED_STATEMENTS: usize = 200;
const LISTED_BREAKS: usize = 100;

pub(super) struct Service(pub Db);

#[tonic::async_trait]
impl Books for Service {
    async fn list_accounts(&self, request: Request<ListAccountsRequest>) -> Reply<AccountList> {
        let (caller, _) = wire::open(request)?;
        let mut read = self.0.read(caller.tenant).await?;
        let mut list = AccountList::default();
        for account in accounts::all(&mut read).await? {
            let statements = statements::of_account(&mut read, account.id).await?;
            list.accounts.push(describe(account, &statements));
        }
        Ok(Response::new(list))
    }

    async fn get_account(&self, request: Request<GetAccountRequest>) -> Reply<AccountDetail> {
        let (caller, GetAccountRequest { id }) = wire::open(request)?;
        Ok(Response::new(self.detail(caller.tenant, wire::parse("id", &id)?).await?))
    }

    async fn save_account(&self, request: Request<SaveAccountRequest>) -> Reply<Account> {
        let (caller, SaveAccountRequest { id, fields }) = wire::open(request)?;
        let id = wire::parse_optional("id", &id)?;
        let id = accounts::save(&self.0, &caller, id, fields.unwrap_or_default()).await?;
        Ok(Response::new(self.detail(caller.tenant, id).await?.account.unwrap_or_default()))
    }

    async fn imported_lines(
        &self,
        request: Request<ImportedLinesRequest>,
    ) -> Reply<ImportedLinesReply> {
        let (caller, ImportedLinesRequest { import_id, after }) = wire::open(request)?;
        let (import, after) =
            (wire::parse("id", &import_id)?, wire::parse_optional("after", &after)?);
        Ok(Response::new(
            lines::page(&mut *self.0.read(caller.tenant).await?, import, after).await?,
        ))
    }
}

impl Service {
    async fn detail(&self, tenant: TenantId, id: AccountId) -> Result<AccountDetail> {
        let mut read = self.0.read(tenant).await?;
        let account = accounts::get(&mut read, id).await?;
        let statements = statements::of_account(&mut read, id).await?;
        Ok(AccountDetail {
            account: Some(describe(account, &statements)),
            statements: statements.iter().rev().take(LISTED_STATEMENTS).map(listed).collect(),
        })
    }
}

fn describe(account: accounts::Account, statements: &[Statement]) -> Account {
    let of = |side| statements.iter().filter(move |statement| statement.side == side);
    let until =
        |side| of(side).filter_map(|s| s.figures.last_date).max().map(|day| day.to_string());
    let closed = of(Side::Bank).filter(|statement| statement.figures.closing_minor.is_some());
    let latest = closed.max_by_key(|statement| statement.figures.last_date);
    let breaks = breaks::find(statements);
    Account {
        id: account.id.to_string(),
        name: account.name,
        number: account.number.as_deref().map(mask::account_number),
        currency: account.currency.to_string(),
        entity: account.entity,
        balance: latest.and_then(|latest| Some(latest.money(latest.figures.closing_minor?).into())),
        balance_date: latest.and_then(|latest| Some(latest.figures.last_date?.to_string())),
        bank_until: until(Side::Bank),
        ledger_until: until(Side::Ledger),
        breaks: breaks.iter().rev().take(LISTED_BREAKS).map(ToString::to_string).collect(),
    }
}

fn listed(statement: &Statement) -> AccountStatement {
    let (figures, money) = (statement.figures, |minor| statement.money(minor).into());
    AccountStatement {
        import_id: statement.import_id.to_string(),
        side: statement.side.to_string(),
        from: figures.first_date.map(|day| day.to_string()),
        to: figures.last_date.map(|day| day.to_string()),
        lines: figures.line_count.unsigned_abs(),
        total: Some(money(figures.total_minor)),
        opening: figures.opening_minor.map(money),
        closing: figures.closing_minor.map(money),
        gap: statement.gap().map(Into::into),
    }
}
