//! The conversation with a provider. No refusal repeats what the provider sent.

use std::{sync::Arc, time::Duration};

use domain::{Code, Error, Result};
use moka::future::Cache;
use openidconnect::{
    AccessToken, AdditionalClaims, AsyncHttpClient, AuthType, AuthorizationCode,
    ClaimsVerificationError, ClientId, ClientSecret, CsrfToken, DiscoveryError, EndpointMaybeSet,
    EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IdToken, IdTokenClaims, IssuerUrl,
    Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl,
    RequestTokenError, Scope, SubjectIdentifier, UserInfoClaims, UserInfoError,
    core::{
        CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreErrorResponseType,
        CoreGenderClaim, CoreIdTokenVerifier, CoreJweContentEncryptionAlgorithm,
        CoreJwsSigningAlgorithm as Algorithm, CoreProviderMetadata as Metadata,
    },
};
use platform::outbound::Outbound;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    attempt::Attempt,
    claims::{Assertion, Claims},
    provider::{Provider, ProviderId},
    refusal::Refusal,
};
use crate::Auth;

const MOST_REPLY_BYTES: usize = 256 * 1024;
const CACHED_PROVIDERS: u64 = 1000;
/// How long a key that the provider has withdrawn may still be believed.
const CACHE_LIFE: Duration = Duration::from_secs(600);
/// None that uses the client secret, which an admin knows.
const ALGORITHMS: [Algorithm; 3] =
    [Algorithm::RsaSsaPkcs1V15Sha256, Algorithm::RsaSsaPssSha256, Algorithm::EcdsaP256Sha256];

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;
type Token = IdToken<OtherClaims, CoreGenderClaim, CoreJweContentEncryptionAlgorithm, Algorithm>;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct OtherClaims {
    #[serde(flatten)]
    claims: Map<String, Value>,
}

impl AdditionalClaims for OtherClaims {}

#[derive(Clone)]
pub(super) struct Upstream {
    outbound: Outbound,
    /// Each provider's endpoints and keys.
    discovered: Cache<ProviderId, Arc<Metadata>>,
}

impl<'c> AsyncHttpClient<'c> for Upstream {
    type Error = Error;
    type Future = futures::future::BoxFuture<'c, Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(self.outbound.send(request, MOST_REPLY_BYTES))
    }
}

impl Upstream {
    pub fn new(outbound: Outbound) -> Self {
        let discovered = Cache::builder().max_capacity(CACHED_PROVIDERS).time_to_live(CACHE_LIFE);
        Self { outbound, discovered: discovered.build() }
    }

    /// The issuer as the provider spells it. Auth0's ends in a slash, and most others do not.
    pub async fn confirm_issuer(&self, issuer: &str) -> Result<String> {
        let bare = issuer.trim_end_matches('/');
        let found = match self.discover(bare).await {
            Err(error) if error.code == Code::Conflict => self.discover(&format!("{bare}/")).await,
            found => found,
        };
        found.map(|found| found.issuer().to_string()).map_err(|error| Error::invalid(error.message))
    }

    pub async fn authorization_url(
        &self,
        provider: &Provider,
        redirect_uri: String,
        attempt: &Attempt,
    ) -> Result<String> {
        let metadata = self.metadata(provider).await?;
        let client = client(&metadata, provider, redirect_uri, None)?;
        let (state, nonce) =
            (CsrfToken::new(attempt.state.clone()), Nonce::new(attempt.nonce.clone()));
        let verifier = PkceCodeVerifier::new(attempt.pkce_verifier.clone());
        // Okta sends groups only for this scope, and a provider that lacks it may refuse it.
        let groups = metadata
            .scopes_supported()
            .into_iter()
            .flatten()
            .find(|scope| scope.as_str() == "groups");
        let mut request = client
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce)
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&verifier))
            .add_scopes(["email", "profile"].map(|scope| Scope::new(scope.to_owned())))
            .add_scopes(groups.filter(|_| provider.settings.groups_claim.is_some()).cloned());
        if let Some(domain) = &provider.settings.hosted_domain {
            request = request.add_extra_param("hd", domain);
        }
        Ok(request.url().0.into())
    }

    pub async fn redeem(
        &self,
        auth: &Auth,
        provider: &Provider,
        redirect_uri: String,
        attempt: &Attempt,
        code: String,
    ) -> Result<Assertion> {
        let metadata = self.metadata(provider).await?;
        let client = client(&metadata, provider, redirect_uri, Some(provider.secret(&auth.keys)?))?;
        let exchange =
            client.exchange_code(AuthorizationCode::new(code)).map_err(|_| Refusal::Reply)?;
        let exchange =
            exchange.set_pkce_verifier(PkceCodeVerifier::new(attempt.pkce_verifier.clone()));
        let tokens = exchange.request_async(self).await.map_err(|error| match error {
            RequestTokenError::Request(error) => error,
            RequestTokenError::ServerResponse(reply)
                if *reply.error() == CoreErrorResponseType::InvalidClient =>
            {
                Refusal::Credentials.into()
            }
            _ => Refusal::Reply.into(),
        })?;
        let token =
            tokens.extra_fields().id_token().and_then(|token| token.to_string().parse().ok());
        let token: Token = token.ok_or(Refusal::Reply)?;

        let verified = match verify(auth, &metadata, provider, attempt, &token) {
            // The provider may have a new key.
            Err(Refusal::Signature) => {
                self.discovered.invalidate(&provider.id).await;
                verify(auth, &*self.metadata(provider).await?, provider, attempt, &token)?
            }
            verified => verified?,
        };
        let mut claims = Claims(to_map(verified)?);
        claims.check_domain(&provider.settings)?;
        if claims.are_thin(&provider.settings) {
            let mut more =
                self.user_info(&client, tokens.access_token(), verified.subject()).await?;
            more.append(&mut claims.0);
            claims = Claims(more);
        }
        claims.assertion(&provider.settings)
    }

    async fn user_info(
        &self,
        client: &Client,
        token: &AccessToken,
        subject: &SubjectIdentifier,
    ) -> Result<Map<String, Value>> {
        let Ok(request) = client.user_info(token.clone(), Some(subject.clone())) else {
            return Ok(Map::new());
        };
        let info: UserInfoClaims<OtherClaims, CoreGenderClaim> =
            request.request_async(self).await.map_err(|error| match error {
                UserInfoError::Request(error) => error,
                _ => Refusal::Reply.into(),
            })?;
        to_map(&info)
    }

    async fn metadata(&self, provider: &Provider) -> Result<Arc<Metadata>> {
        let discover = async { self.discover(&provider.settings.issuer).await.map(Arc::new) };
        self.discovered.try_get_with(provider.id, discover).await.map_err(Arc::unwrap_or_clone)
    }

    async fn discover(&self, issuer: &str) -> Result<Metadata> {
        self.outbound.check(issuer)?;
        let issuer = IssuerUrl::new(issuer.to_owned()).map_err(Error::internal)?;
        let metadata = Metadata::discover_async(issuer, self).await.map_err(|error| match error {
            DiscoveryError::Request(error) => error,
            DiscoveryError::Validation(_) => Error::conflict(
                "The provider names another issuer. Copy it from its /.well-known/openid-configuration.",
            ),
            _ => Error::invalid("The issuer has no readable /.well-known/openid-configuration and keys."),
        })?;
        // The browser is sent there.
        self.outbound.check(metadata.authorization_endpoint())?;
        Ok(metadata)
    }
}

fn client(
    metadata: &Metadata,
    provider: &Provider,
    redirect_uri: String,
    secret: Option<String>,
) -> Result<Client> {
    let methods = metadata.token_endpoint_auth_methods_supported();
    let basic =
        methods.is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
    let id = ClientId::new(provider.settings.client_id.clone());
    Ok(CoreClient::from_provider_metadata(metadata.clone(), id, secret.map(ClientSecret::new))
        .set_auth_type(if basic { AuthType::BasicAuth } else { AuthType::RequestBody })
        .set_redirect_uri(RedirectUrl::new(redirect_uri).map_err(Error::internal)?))
}

fn verify<'t>(
    auth: &Auth,
    metadata: &Metadata,
    provider: &Provider,
    attempt: &Attempt,
    token: &'t Token,
) -> Result<&'t IdTokenClaims<OtherClaims, CoreGenderClaim>, Refusal> {
    let (id, now) = (ClientId::new(provider.settings.client_id.clone()), auth.now());
    let verifier = CoreIdTokenVerifier::new_public_client(
        id,
        metadata.issuer().clone(),
        metadata.jwks().clone(),
    )
    .set_allowed_algs(ALGORITHMS)
    .set_time_fn(move || now);
    token.claims(&verifier, &Nonce::new(attempt.nonce.clone())).map_err(|error| match error {
        ClaimsVerificationError::SignatureVerification(_) => Refusal::Signature,
        ClaimsVerificationError::InvalidIssuer(_) => Refusal::Issuer,
        ClaimsVerificationError::InvalidAudience(_) => Refusal::Audience,
        ClaimsVerificationError::Expired(_) => Refusal::Expired,
        ClaimsVerificationError::InvalidNonce(_) => Refusal::Nonce,
        _ => Refusal::Reply,
    })
}

fn to_map(claims: &impl Serialize) -> Result<Map<String, Value>> {
    serde_json::to_value(claims).and_then(serde_json::from_value).map_err(Error::internal)
}
