//! The page behind an invitation or a reset link, where a person sets their password.

use std::sync::Arc;

use axum::{
    Form,
    extract::{Query, State},
    http::HeaderMap,
};
use domain::{Code, Error, Event, PersonId, Result, Role, TenantId};
use maud::{Markup, html};
use platform::{Tx, secrets::sha256};
use serde::Deserialize;
use sqlx::PgConnection;
use ui::{Button, Field};

use super::LinkId;
use crate::{
    Auth,
    apps::service_accounts,
    credentials::{guesses::Guess, password},
    grants::{self, rule},
    members::{self, names},
    page::Page,
    sessions::{Membership, Method, Proof},
    sign_in::{Browser, Next, Ticket, pages::problem},
};

pub(crate) const INVITATION_PATH: &str = "/invitation";
pub(crate) const RESET_PATH: &str = "/reset";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Fields {
    token: String,
    csrf: String,
    name: String,
    password: String,
}

#[derive(sqlx::FromRow)]
struct Link {
    tenant_id: TenantId,
    id: LinkId,
    email: String,
    role: Option<Role>,
    person_id: Option<PersonId>,
    organisation: String,
    waiting: bool,
}

/// Looking at a link does not use it up, since mail scanners look too.
pub(crate) async fn show(
    State(auth): State<Arc<Auth>>,
    headers: HeaderMap,
    Query(fields): Query<Fields>,
) -> Page {
    let link = Link::find(&auth, &fields.token).await?;
    let browser = Browser::new(&auth, &headers).await?;
    Ok(browser.show(None, page(&browser, &link, &fields, None)))
}

pub(crate) async fn submit(
    State(auth): State<Arc<Auth>>,
    headers: HeaderMap,
    Form(fields): Form<Fields>,
) -> Page {
    let link = Link::find(&auth, &fields.token).await?;
    let browser = Browser::new(&auth, &headers).await?;
    match redeem(&auth, &browser, &link, &fields).await {
        Ok(membership) => {
            let proof =
                Proof { at: auth.now(), method: Method::Link, memberships: vec![membership] };
            Ok(browser.proceed(Ticket::new(&auth, proof, Next::default()), None).await?)
        }
        Err(error) if error.cause().is_none() => {
            Ok(browser.show(Some(&error), page(&browser, &link, &fields, Some(&error))))
        }
        Err(error) => Err(error.into()),
    }
}

async fn redeem(
    auth: &Auth,
    browser: &Browser<'_>,
    link: &Link,
    fields: &Fields,
) -> Result<Membership> {
    browser.check_csrf(&fields.csrf)?;
    if link.role.is_some() {
        names::name(&fields.name)?;
    }
    let hashed = password::hash_new(&auth.keys, &link.email, &fields.password).await?;
    Guess::by_setting_password(auth, &link.email).await?;

    let mut tx = auth.db.begin_as_system(link.tenant_id).await?;
    members::lock(&mut tx).await?;
    let link = Link::read(&mut tx, auth, &fields.token).await?;
    super::delete(&mut tx, link.id).await?;
    let (person, role, event) = match (link.role, link.person_id) {
        (Some(role), _) => {
            let person = members::insert(&mut tx, &link.email, &fields.name, role).await?;
            (person, role, members::added(person, role).fact("via", "invitation"))
        }
        (None, person) => reset(&mut tx, person.ok_or_else(no_such_link)?).await?,
    };
    password::store(&mut tx, person, &hashed).await?;
    if rule::approves(role) {
        rule::hold_payments(&mut tx, person).await?;
    }
    tx.commit(event.fact("link_id", link.id).fact("source_ip", browser.source_ip)).await?;
    Ok(Membership::by_password(link.tenant_id, person, hashed.as_str()))
}

/// Whoever knew the old password may have signed in, connected an app, made a token or a
/// link, or replaced a service account's credential.
async fn reset(tx: &mut Tx, person: PersonId) -> Result<(PersonId, Role, Event)> {
    let member = members::locked(tx, person).await?;
    service_accounts::withdraw_credentials(tx, person).await?;
    members::withdraw_issued(tx, person).await?;
    let revoke = sqlx::query(
        "update connections set revoked_at = $2
          where person_id = $1 and service_account_id is null and revoked_at is null",
    );
    let ended = revoke.bind(person).bind(tx.now()).execute(&mut **tx).await?.rows_affected();
    // It was asked for someone who may no longer be the one holding the account.
    grants::forget_role(tx, person).await?;
    let event = Event::change("password.reset").fact("person_id", person);
    Ok((person, member.role, event.fact("connections_ended", ended)))
}

impl Link {
    async fn find(auth: &Auth, token: &str) -> Result<Self> {
        let find = sqlx::query_scalar("select tenant_of_link($1)").bind(sha256(token));
        let tenant: Option<TenantId> =
            find.fetch_one(&mut *auth.db.without_tenant().await?).await?;
        Self::read(&mut *auth.db.read(tenant.ok_or_else(no_such_link)?).await?, auth, token).await
    }

    /// Only a link that works now.
    async fn read(db: &mut PgConnection, auth: &Auth, token: &str) -> Result<Self> {
        let read = sqlx::query_as(
            "select tenant_id, id, email, role, person_id, name as organisation,
                    exists (select from pending_grants where link_id = links.id) as waiting
               from links join tenants using (tenant_id) where hash = $1 and expires_at > $2",
        );
        let link: Option<Self> =
            read.bind(sha256(token)).bind(auth.now()).fetch_optional(db).await?;
        match link.ok_or_else(no_such_link)? {
            Self { waiting: true, .. } => Err(Error::conflict(
                "This link carries the right to approve, so it works only once a second admin has \
                 agreed. Keep it, and open it again then.",
            )),
            link => Ok(link),
        }
    }
}

fn no_such_link() -> Error {
    let message =
        "This link has been used or cancelled, or has expired. Ask an admin for a new one.";
    Error::new(Code::NotFound, message)
}

fn page(browser: &Browser, link: &Link, fields: &Fields, error: Option<&Error>) -> Markup {
    let hint = format!(
        "At least {} characters. If you use Counterfoil for another organisation, the same one \
         lets you switch between them.",
        password::LEAST_CHARACTERS
    );
    let password = Field::input("password", "password", "New password");
    let (title, path, button) = match link.role {
        Some(_) => (format!("Join {}", link.organisation), INVITATION_PATH, "Join"),
        None => ("Choose a new password".to_owned(), RESET_PATH, "Save and continue"),
    };
    let form = html! {
        (ui::hidden("token", &fields.token))
        // Tells a password manager whose password this is.
        input hidden type="email" autocomplete="username" value=(link.email);
        @if link.role.is_some() {
            (Field::text("name", "Your name").value(&fields.name).autocomplete("name").required())
        }
        (password.hint(hint).autocomplete("new-password").required())
        (Button::primary(button))
    };
    let body = html! {
        p.muted {
            @if let Some(role) = link.role {
                strong { (link.email) } " is invited with the " (role.title()) " role."
            } @else {
                "For " strong { (link.email) } " at " (link.organisation) ". This signs you out "
                "everywhere and disconnects your apps. Your second factors stay."
            }
        }
        (problem(error))
        (ui::post_form(path, &browser.csrf(), form))
    };
    ui::narrow_page(&title, body)
}
