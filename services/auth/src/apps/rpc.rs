use platform::Db;
use tonic::{Request, Response};
use wire::{
    Reply,
    auth::{
        ActForRequest, ApiTokenSecret, ApiTokens, AppPolicy, AppPolicyChange, AppPolicyChanged,
        AppTarget, ClientCredentials, ConnectedApps, ListConnectedAppsRequest, NewApiToken,
        NewOauthClient, NewServiceAccount, NewServiceAccountCredential, OauthClients, ProxyChange,
        ServiceAccounts, apps_server::Apps,
    },
};

use super::{
    api_tokens, clients, connected,
    policy::{self, Policy},
    proxies, service_accounts,
};

pub struct Service(pub Db);

#[tonic::async_trait]
impl Apps for Service {
    async fn list_connected_apps(
        &self,
        request: Request<ListConnectedAppsRequest>,
    ) -> Reply<ConnectedApps> {
        let (caller, request) = wire::open(request)?;
        Ok(Response::new(connected::list(&self.0, &caller, request).await?))
    }

    async fn disconnect_app(&self, request: Request<AppTarget>) -> Reply<()> {
        let (caller, target) = wire::open(request)?;
        Ok(Response::new(connected::disconnect(&self.0, &caller, &target.id).await?))
    }

    async fn get_app_policy(&self, request: Request<()>) -> Reply<AppPolicy> {
        let (caller, ()) = wire::open(request)?;
        let policy = Policy::load(&mut *self.0.read(caller.tenant).await?).await?;
        Ok(Response::new(policy.into()))
    }

    async fn change_app_policy(
        &self,
        request: Request<AppPolicyChange>,
    ) -> Reply<AppPolicyChanged> {
        let (caller, change) = wire::open(request)?;
        Ok(Response::new(policy::change(&self.0, &caller, change).await?))
    }

    async fn list_oauth_clients(&self, request: Request<()>) -> Reply<OauthClients> {
        let (caller, ()) = wire::open(request)?;
        Ok(Response::new(clients::list(&self.0, &caller).await?))
    }

    async fn create_oauth_client(
        &self,
        request: Request<NewOauthClient>,
    ) -> Reply<ClientCredentials> {
        let (caller, new) = wire::open(request)?;
        Ok(Response::new(clients::create(&self.0, &caller, new).await?))
    }

    async fn delete_oauth_client(&self, request: Request<AppTarget>) -> Reply<()> {
        let (caller, target) = wire::open(request)?;
        Ok(Response::new(clients::delete(&self.0, &caller, &target.id).await?))
    }

    async fn list_service_accounts(&self, request: Request<()>) -> Reply<ServiceAccounts> {
        let (caller, ()) = wire::open(request)?;
        Ok(Response::new(service_accounts::list(&self.0, &caller).await?))
    }

    async fn create_service_account(
        &self,
        request: Request<NewServiceAccount>,
    ) -> Reply<ClientCredentials> {
        let (caller, new) = wire::open(request)?;
        Ok(Response::new(service_accounts::create(&self.0, &caller, new).await?))
    }

    async fn replace_service_account_credential(
        &self,
        request: Request<NewServiceAccountCredential>,
    ) -> Reply<ClientCredentials> {
        let (caller, new) = wire::open(request)?;
        Ok(Response::new(service_accounts::replace_credential(&self.0, &caller, new).await?))
    }

    async fn end_service_account(&self, request: Request<AppTarget>) -> Reply<()> {
        let (caller, target) = wire::open(request)?;
        Ok(Response::new(service_accounts::end(&self.0, &caller, &target.id).await?))
    }

    async fn change_proxy(&self, request: Request<ProxyChange>) -> Reply<()> {
        let (caller, change) = wire::open(request)?;
        Ok(Response::new(proxies::change(&self.0, &caller, change).await?))
    }

    async fn act_for(&self, request: Request<ActForRequest>) -> Reply<wire::common::Caller> {
        let (account, ActForRequest { actor }) = wire::open(request)?;
        Ok(Response::new((&proxies::act_for(&self.0, account, actor.as_deref()).await?).into()))
    }

    async fn list_api_tokens(&self, request: Request<()>) -> Reply<ApiTokens> {
        let (caller, ()) = wire::open(request)?;
        Ok(Response::new(api_tokens::list(&self.0, &caller).await?))
    }

    async fn create_api_token(&self, request: Request<NewApiToken>) -> Reply<ApiTokenSecret> {
        let (caller, new) = wire::open(request)?;
        Ok(Response::new(api_tokens::create(&self.0, caller.human()?, new).await?))
    }

    async fn revoke_api_token(&self, request: Request<AppTarget>) -> Reply<()> {
        let (caller, target) = wire::open(request)?;
        Ok(Response::new(api_tokens::revoke(&self.0, &caller, &target.id).await?))
    }
}
