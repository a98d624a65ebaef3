use domain::{Caller, Result};
use wire::recon::{Summary, SummaryRequest};

use super::{Close, opening::Opening, statement::Statement};
use crate::{Recon, accounts::Accounts, history, input, lines::Lines, people::People};

pub async fn summarise(recon: &Recon, caller: &Caller, request: SummaryRequest) -> Result<Summary> {
    let mut read = recon.db.read(caller.tenant).await?;
    let accounts = Accounts::chosen(&mut read, request.account.as_deref()).await?;
    let day = wire::parse_optional("as_of", &request.as_of)?.unwrap_or(recon.db.now().date_naive());
    let stated =
        request.ledger_balance.map(|it| accounts.only()?.parse_amount("ledger_balance", &it));
    let (stated, people) = (stated.transpose()?, People::read(&mut read).await?);

    // The cursor counts the items that earlier pages held.
    let before: usize = wire::parse_optional("cursor", &request.cursor)?.unwrap_or(0);
    let (mut summary, mut page, mut seen) = (Summary::default(), Vec::new(), 0);
    for account in &accounts.0 {
        let statement = Statement::read(&mut read, account, day, stated, &people).await?;
        let room = input::rows_to_fetch(request.limit) as usize - page.len();
        let items = statement.items.iter().enumerate().skip(before.saturating_sub(seen)).take(room);
        page.extend(items.map(|(at, item)| (seen + at + 1, item.line, item.view(account))));
        seen += statement.items.len();
        summary.statements.push(statement.view);
    }
    summary.next_cursor = input::cut_page(&mut page, request.limit, |last| last.0.to_string());
    let lines = Vec::from_iter(page.iter().map(|item| item.1));
    summary.lines = Lines::read(&mut read, &lines).await?.views();
    summary.items = page.into_iter().map(|item| item.2).collect();

    if let Ok(account) = accounts.only() {
        let closes = Close::all_of(&mut read, account.id).await?;
        summary.closes = closes.iter().map(|close| close.view(&people)).collect();
        summary.opening = Opening::of(&mut read, account.id).await?.map(|it| it.view(account));
        summary.history = history::of(&mut read, &[account.id.uuid()], &people).await?;
    }
    Ok(summary)
}
