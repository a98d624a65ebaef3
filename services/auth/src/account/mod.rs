//! The `MyAccount` RPCs: a person's own password, second factors and sessions.

mod change_password;

use std::sync::Arc;

use domain::{Caller, Error, Event, Result};
use platform::Tx;
use sqlx::PgConnection;
use tonic::{Request, Response};
use wire::{
    Reply,
    auth::{
        AccountSecurity, AuthenticatorSetup, NewPasskey, OneTimeCode, PasskeyInfo, PasskeyOptions,
        PasswordChange, PasswordChanged, SecondFactorChoice, SecondFactorRef,
        my_account_server::MyAccount,
    },
};

use crate::{
    Auth,
    credentials::{self, Account, one_time_code, passkey},
    sessions::{self, Record},
};

pub(crate) struct Service(pub Arc<Auth>);

impl Service {
    /// A transaction in which the caller may change their second factors.
    async fn begin(&self, caller: &Caller) -> Result<(Tx, Account)> {
        let mut tx = self.0.db.begin(caller).await?;
        let account = Account::lock(&mut tx, caller.person).await?.ok_or_else(gone)?;
        match self.is_recently_confirmed(&mut tx, caller, &account).await? {
            true => Ok((tx, account)),
            false => Err(Error::forbidden("Confirm that it’s you first, under My account.")),
        }
    }

    async fn is_recently_confirmed(
        &self,
        db: &mut PgConnection,
        caller: &Caller,
        account: &Account,
    ) -> Result<bool> {
        let record = Record::find(db, &self.0, caller).await?;
        Ok(record.is_some_and(|record| record.is_recently_confirmed(account, self.0.now())))
    }
}

#[tonic::async_trait]
impl MyAccount for Service {
    async fn get_security(&self, request: Request<()>) -> Reply<AccountSecurity> {
        let (caller, ()) = open(request)?;
        let mut db = self.0.db.read(caller.tenant).await?;
        let account = Account::find(&mut db, caller.person).await?.ok_or_else(gone)?;
        let shown = |passkey: passkey::Stored| PasskeyInfo {
            passkey_id: passkey.id.to_string(),
            name: passkey.name,
            created_at: wire::time(passkey.created_at),
            used_at: passkey.used_at.map(wire::time),
        };
        Ok(Response::new(AccountSecurity {
            password_set_at: account.password_set_at.map(wire::time),
            has_authenticator_app: account.has_app,
            passkeys: passkey::list(&mut db, caller.person).await?.into_iter().map(shown).collect(),
            ask_second_factor: account.second_factor_is_due(),
            second_factor_required: account.require_second_factor,
            recently_confirmed: self.is_recently_confirmed(&mut db, &caller, &account).await?,
            other_sessions: sessions::count_others(&mut db, &caller, self.0.now()).await?,
        }))
    }

    async fn change_password(&self, request: Request<PasswordChange>) -> Reply<PasswordChanged> {
        let (caller, change) = open(request)?;
        let unchanged_in = change_password::change(&self.0, caller.human()?, &change).await?;
        Ok(Response::new(PasswordChanged { unchanged_in }))
    }

    async fn end_other_sessions(&self, request: Request<()>) -> Reply<()> {
        let (caller, ()) = open(request)?;
        let mut tx = self.0.db.begin(&caller).await?;
        sessions::end_others(&mut tx, caller.person, caller.connection).await?;
        Ok(Response::new(
            tx.commit(Event::auth("sign_out").fact("reason", "other_sessions")).await?,
        ))
    }

    async fn begin_authenticator_app(&self, request: Request<()>) -> Reply<AuthenticatorSetup> {
        let (caller, ()) = open(request)?;
        let (mut tx, account) = self.begin(&caller).await?;
        let browser = caller.connection.to_string();
        let setup =
            one_time_code::begin_enrolment(&mut tx, &self.0.keys, &account, &browser).await?;
        tx.commit_bookkeeping().await?;
        Ok(Response::new(setup))
    }

    async fn finish_authenticator_app(&self, request: Request<OneTimeCode>) -> Reply<()> {
        let (caller, OneTimeCode { code }) = open(request)?;
        let (mut tx, _) = self.begin(&caller).await?;
        let (keys, browser) = (&self.0.keys, caller.connection.to_string());
        let added =
            one_time_code::finish_enrolment(&mut tx, keys, caller.person, &browser, &code).await?;
        sessions::note_second_factor(&mut tx, caller.connection).await?;
        Ok(Response::new(tx.commit(added).await?))
    }

    async fn begin_passkey(&self, request: Request<()>) -> Reply<PasskeyOptions> {
        let (caller, ()) = open(request)?;
        let (mut tx, account) = self.begin(&caller).await?;
        let browser = caller.connection.to_string();
        let json = passkey::begin_enrolment(&mut tx, &self.0, &account, &browser).await?;
        tx.commit_bookkeeping().await?;
        Ok(Response::new(PasskeyOptions { json }))
    }

    async fn finish_passkey(&self, request: Request<NewPasskey>) -> Reply<()> {
        let (caller, NewPasskey { name, credential }) = open(request)?;
        let (mut tx, _) = self.begin(&caller).await?;
        let (person, browser) = (caller.person, caller.connection.to_string());
        let added =
            passkey::finish_enrolment(&mut tx, &self.0, person, &browser, &name, &credential)
                .await?;
        sessions::note_second_factor(&mut tx, caller.connection).await?;
        Ok(Response::new(tx.commit(added).await?))
    }

    async fn remove_second_factor(&self, request: Request<SecondFactorRef>) -> Reply<()> {
        let (caller, factor) = open(request)?;
        let (mut tx, _) = self.begin(&caller).await?;
        let passkey = wire::parse_optional("passkey_id", &factor.passkey_id)?;
        let (kind, removed) = match passkey {
            Some(id) => ("passkey", passkey::remove(&mut tx, caller.person, id).await?),
            None => ("code", one_time_code::remove(&mut tx, caller.person).await?),
        };
        if !removed {
            return Err(Error::not_found("That second factor").into());
        }
        let left = Account::find(&mut tx, caller.person).await?.ok_or_else(gone)?;
        if left.require_second_factor && !left.has_second_factor() {
            return Err(Error::conflict(
                "Your organisation requires a second factor. Add another first.",
            )
            .into());
        }
        let event = Event::change("second_factor.removed").fact("person_id", caller.person);
        Ok(Response::new(tx.commit(event.fact("kind", kind).fact("passkey_id", passkey)).await?))
    }

    async fn ask_second_factor(&self, request: Request<SecondFactorChoice>) -> Reply<()> {
        let (caller, SecondFactorChoice { ask }) = open(request)?;
        let (mut tx, account) = self.begin(&caller).await?;
        if ask && !account.has_second_factor() {
            return Err(Error::conflict("Add a passkey or an authenticator app first.").into());
        }
        credentials::ask_second_factor(&mut tx, caller.person, ask).await?;
        let changed =
            Event::change("second_factor.asking_changed").fact("person_id", caller.person);
        Ok(Response::new(tx.commit(changed.fact("ask", ask)).await?))
    }
}

/// No program may touch a person's credentials.
fn open<T>(request: Request<T>) -> Result<(Caller, T)> {
    let (caller, message) = wire::open(request)?;
    caller.human()?;
    Ok((caller, message))
}

fn gone() -> Error {
    Error::not_found("Your membership")
}
