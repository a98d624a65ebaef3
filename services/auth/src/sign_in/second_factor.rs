//! The answer to the page that asks for a second factor, or sets up the first one.

use axum::response::Response;
use domain::{Code, Result, TenantId};

use super::{Browser, Ticket};
use crate::{
    credentials::{guesses::Guess, one_time_code, passkey},
    sessions::Failure,
};

pub(super) enum Answer<'a> {
    Code(&'a str),
    Passkey(&'a str),
}

pub(super) async fn answer(
    browser: &Browser<'_>,
    ticket: &Ticket,
    tenant: TenantId,
    answer: Answer<'_>,
) -> Result<Response> {
    let checked = match answer {
        Answer::Code(code) => by_code(browser, ticket, tenant, code).await,
        Answer::Passkey(credential) => by_passkey(browser, ticket, tenant, credential).await,
    };
    match checked {
        Err(error) if matches!(error.code, Code::InvalidArguments | Code::RateLimited) => {
            let (tx, account) = browser.enter(ticket, tenant).await?;
            browser.ask_second_factor(tx, &account, ticket, Some(&error)).await
        }
        checked => checked,
    }
}

async fn by_code(
    browser: &Browser<'_>,
    ticket: &Ticket,
    tenant: TenantId,
    code: &str,
) -> Result<Response> {
    let (auth, person) = (browser.auth, ticket.membership(tenant)?.person);
    let guess = Guess::at_code(auth, person).await?;
    let (mut tx, account) = browser.enter(ticket, tenant).await?;
    if account.require_second_factor && !account.has_second_factor() {
        let added =
            one_time_code::finish_enrolment(&mut tx, &auth.keys, person, &browser.id(), code)
                .await?;
        tx.record(added).await?;
    } else if !one_time_code::accept(&mut tx, &auth.keys, person, code).await? {
        let (source_ip, is_last) = (browser.source_ip, guess.is_last);
        Failure { person: Some(person), factor: "code", source_ip, is_last }.commit(tx).await?;
        return Err(one_time_code::wrong_code());
    }
    let signed_in = browser.finish(tx, &account, ticket, Some("code")).await?;
    guess.was_right(auth).await?;
    Ok(signed_in)
}

/// A passkey cannot be guessed, so it works while codes are throttled.
async fn by_passkey(
    browser: &Browser<'_>,
    ticket: &Ticket,
    tenant: TenantId,
    credential: &str,
) -> Result<Response> {
    let (mut tx, account) = browser.enter(ticket, tenant).await?;
    let person = account.person_id;
    if passkey::accept(&mut tx, browser.auth, person, &browser.id(), credential).await? {
        return browser.finish(tx, &account, ticket, Some("passkey")).await;
    }
    let source_ip = browser.source_ip;
    Failure { person: Some(person), factor: "passkey", source_ip, is_last: false }
        .commit(tx)
        .await?;
    Err(passkey::not_accepted())
}
