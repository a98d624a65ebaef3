//! The `People` RPCs.

use std::sync::Arc;

use domain::{Error, Event};
use platform::Tx;
use tonic::{Request, Response};
use wire::{
    Reply,
    auth::{
        DirectoryQuery, IssuedLink, LinkRef, Me, Member, MemberList, MemberQuery, NewInvitation,
        OpenLinkList, PendingGrantList, PendingGrantRef, PersonList, PersonRef, RoleChange,
        RoleOutcome, SignInPolicy, people_server::People,
    },
    open, parse,
};

use super::list;
use crate::{
    Auth,
    grants::{self, Ask, Kind},
    links, sessions,
};

pub(crate) struct Service(pub Arc<Auth>);

impl Service {
    async fn commit_link(&self, tx: Tx, issued: links::Issued) -> Reply<IssuedLink> {
        tx.commit(issued.event).await?;
        Ok(Response::new(IssuedLink {
            link_id: issued.id.to_string(),
            email: issued.email,
            url: format!("{}{}", self.0.public_url, issued.path),
            expires_at: wire::time(issued.expires_at),
            pending_grant_id: issued.pending.map(|id| id.to_string()),
        }))
    }
}

#[tonic::async_trait]
impl People for Service {
    async fn who_am_i(&self, request: Request<()>) -> Reply<Me> {
        let (caller, ()) = open(request)?;
        let mut db = self.0.db.read(caller.tenant).await?;
        let names = sqlx::query_as(
            "select members.name, tenants.name, slug from members join tenants using (tenant_id)
              where person_id = $1",
        );
        let (name, organisation, organisation_slug) =
            names.bind(caller.person).fetch_one(&mut *db).await.map_err(Error::from)?;
        let record = sessions::Record::find(&mut db, &self.0, &caller).await?;
        Ok(Response::new(Me {
            person_id: caller.person.to_string(),
            email: caller.email,
            name,
            role: caller.role.to_string(),
            organisation,
            organisation_slug,
            can_switch: record.is_some_and(|record| record.proof.memberships.len() > 1),
        }))
    }

    async fn directory(&self, request: Request<DirectoryQuery>) -> Reply<PersonList> {
        let (caller, query) = open(request)?;
        let mut db = self.0.db.read(caller.tenant).await?;
        Ok(Response::new(list::directory(&mut db, query).await?))
    }

    async fn list_members(&self, request: Request<MemberQuery>) -> Reply<MemberList> {
        let (caller, query) = open(request)?;
        let mut db = self.0.db.read(caller.tenant).await?;
        Ok(Response::new(list::members(&mut db, &query, None, self.0.now()).await?))
    }

    async fn get_member(&self, request: Request<PersonRef>) -> Reply<Member> {
        let (caller, member) = open(request)?;
        let person = parse("person_id", &member.person_id)?;
        let mut db = self.0.db.read(caller.tenant).await?;
        let mut found =
            list::members(&mut db, &MemberQuery::default(), Some(person), self.0.now()).await?;
        Ok(Response::new(found.members.pop().ok_or_else(|| Error::not_found("That member"))?))
    }

    async fn set_role(&self, request: Request<RoleChange>) -> Reply<RoleOutcome> {
        let (caller, change) = open(request)?;
        let (person, role) = (parse("person_id", &change.person_id)?, parse("role", &change.role)?);
        let mut tx = grants::begin_as_admin(&self.0, &caller).await?;
        let ask = Ask::new(&caller, Kind::Role);
        let set = super::set_role(&mut tx, person, role, ask).await?;
        if let Some(event) = set.event {
            tx.commit(event).await?;
        }
        Ok(Response::new(RoleOutcome { pending_grant_id: set.pending.map(|id| id.to_string()) }))
    }

    async fn remove_member(&self, request: Request<PersonRef>) -> Reply<()> {
        let (caller, member) = open(request)?;
        let mut tx = grants::begin_as_admin(&self.0, &caller).await?;
        let removed = super::remove(&mut tx, parse("person_id", &member.person_id)?).await?;
        Ok(Response::new(tx.commit(removed).await?))
    }

    async fn invite(&self, request: Request<NewInvitation>) -> Reply<IssuedLink> {
        let (caller, new) = open(request)?;
        let role = parse("role", &new.role)?;
        let mut tx = grants::begin_as_admin(&self.0, &caller).await?;
        let issued = links::invite(&mut tx, &new.email, role, Some(&caller)).await?;
        self.commit_link(tx, issued).await
    }

    async fn issue_reset(&self, request: Request<PersonRef>) -> Reply<IssuedLink> {
        let (caller, member) = open(request)?;
        let person = parse("person_id", &member.person_id)?;
        let mut tx = grants::begin_as_admin(&self.0, &caller).await?;
        let issued = links::issue_reset(&mut tx, person, Some(&caller)).await?;
        self.commit_link(tx, issued).await
    }

    async fn list_links(&self, request: Request<()>) -> Reply<OpenLinkList> {
        let (caller, ()) = open(request)?;
        let mut db = self.0.db.read(caller.tenant).await?;
        Ok(Response::new(OpenLinkList { links: links::list(&mut db, self.0.now()).await? }))
    }

    async fn cancel_link(&self, request: Request<LinkRef>) -> Reply<()> {
        let (caller, link) = open(request)?;
        let mut tx = grants::begin_as_admin(&self.0, &caller).await?;
        let id = parse("link_id", &link.link_id)?;
        links::delete(&mut tx, id).await?;
        Ok(Response::new(tx.commit(Event::change("link.cancelled").fact("link_id", id)).await?))
    }

    async fn list_pending_grants(&self, request: Request<()>) -> Reply<PendingGrantList> {
        let (caller, ()) = open(request)?;
        let pending_grants = grants::list(&self.0, &caller).await?;
        Ok(Response::new(PendingGrantList { pending_grants }))
    }

    async fn approve_grant(&self, request: Request<PendingGrantRef>) -> Reply<()> {
        let (caller, grant) = open(request)?;
        let id = parse("pending_grant_id", &grant.pending_grant_id)?;
        Ok(Response::new(grants::approve(&self.0, caller.human()?, id).await?))
    }

    async fn decline_grant(&self, request: Request<PendingGrantRef>) -> Reply<()> {
        let (caller, grant) = open(request)?;
        let id = parse("pending_grant_id", &grant.pending_grant_id)?;
        Ok(Response::new(grants::decline(&self.0, &caller, id).await?))
    }

    async fn get_sign_in_policy(&self, request: Request<()>) -> Reply<SignInPolicy> {
        let (caller, ()) = open(request)?;
        let mut db = self.0.db.read(caller.tenant).await?;
        let required = sqlx::query_scalar("select require_second_factor from tenants");
        let require_second_factor = required.fetch_one(&mut *db).await.map_err(Error::from)?;
        Ok(Response::new(SignInPolicy { require_second_factor }))
    }

    async fn set_sign_in_policy(&self, request: Request<SignInPolicy>) -> Reply<()> {
        let (caller, policy) = open(request)?;
        let missing = || Error::invalid("require_second_factor: give true or false");
        let required = policy.require_second_factor.ok_or_else(missing)?;
        let mut tx = grants::begin_as_admin(&self.0, &caller).await?;
        let update = sqlx::query("update tenants set require_second_factor = $1").bind(required);
        update.execute(&mut *tx).await.map_err(Error::from)?;
        let changed =
            Event::change("sign_in_policy.changed").fact("require_second_factor", required);
        Ok(Response::new(tx.commit(changed).await?))
    }
}
