use tonic::{Request, Response};
use wire::{
    Reply,
    auth::{
        CompanyOutcome, CompanyRef, CompanySignIn, NewGroupMapping, NewScimToken, ProviderSettings,
        ScimStatus, ScimTokenSecret, company_server,
    },
};

use super::{Company, changes, identity, mappings, overview};
use crate::scim;

#[tonic::async_trait]
impl company_server::Company for Company {
    async fn get_company_sign_in(&self, request: Request<()>) -> Reply<CompanySignIn> {
        let (caller, ()) = wire::open(request)?;
        Ok(Response::new(overview::read(self, &caller).await?))
    }

    async fn set_provider(&self, request: Request<ProviderSettings>) -> Reply<CompanyOutcome> {
        let (caller, settings) = wire::open(request)?;
        Ok(Response::new(changes::set(self, &caller, settings).await?))
    }

    async fn approve_provider_change(&self, request: Request<CompanyRef>) -> Reply<()> {
        let (caller, CompanyRef { id }) = wire::open(request)?;
        Ok(Response::new(changes::approve(&self.auth, caller.human()?, id.parse()?).await?))
    }

    async fn discard_provider_change(&self, request: Request<CompanyRef>) -> Reply<()> {
        let (caller, CompanyRef { id }) = wire::open(request)?;
        Ok(Response::new(changes::discard(&self.auth, &caller, id.parse()?).await?))
    }

    async fn disconnect_provider(&self, request: Request<()>) -> Reply<()> {
        let (caller, ()) = wire::open(request)?;
        Ok(Response::new(changes::disconnect(&self.auth, &caller).await?))
    }

    async fn add_group_mapping(&self, request: Request<NewGroupMapping>) -> Reply<CompanyOutcome> {
        let (caller, new) = wire::open(request)?;
        Ok(Response::new(mappings::add(&self.auth, &caller, new).await?))
    }

    async fn approve_group_mapping(&self, request: Request<CompanyRef>) -> Reply<()> {
        let (caller, CompanyRef { id }) = wire::open(request)?;
        Ok(Response::new(mappings::approve(&self.auth, caller.human()?, id.parse()?).await?))
    }

    async fn remove_group_mapping(&self, request: Request<CompanyRef>) -> Reply<()> {
        let (caller, CompanyRef { id }) = wire::open(request)?;
        Ok(Response::new(mappings::remove(&self.auth, &caller, id.parse()?).await?))
    }

    async fn readmit(&self, request: Request<CompanyRef>) -> Reply<()> {
        let (caller, CompanyRef { id }) = wire::open(request)?;
        Ok(Response::new(identity::readmit(&self.auth, &caller, id.parse()?).await?))
    }

    async fn get_scim(&self, request: Request<()>) -> Reply<ScimStatus> {
        let (caller, ()) = wire::open(request)?;
        Ok(Response::new(scim::status(&self.auth, &caller).await?))
    }

    async fn create_scim_token(&self, request: Request<NewScimToken>) -> Reply<ScimTokenSecret> {
        let (caller, NewScimToken { name }) = wire::open(request)?;
        Ok(Response::new(scim::tokens::create(&self.auth, &caller, &name).await?))
    }

    async fn revoke_scim_token(&self, request: Request<CompanyRef>) -> Reply<()> {
        let (caller, CompanyRef { id }) = wire::open(request)?;
        Ok(Response::new(scim::tokens::revoke(&self.auth, &caller, id.parse()?).await?))
    }
}
