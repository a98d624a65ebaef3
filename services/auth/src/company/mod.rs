//! Signing in through a tenant's own OpenID Connect provider, whose groups give roles.

mod attempt;
mod changes;
mod claims;
mod flow;
mod identity;
mod mappings;
mod overview;
mod pages;
mod provider;
mod refusal;
mod rpc;
mod settings;
pub(crate) mod standing;
mod upstream;

use std::sync::Arc;

pub(crate) use flow::{START_PATH, routes};
use platform::{Context, outbound::Outbound};
use upstream::Upstream;

use crate::Auth;

#[derive(Clone)]
pub(crate) struct Company {
    auth: Arc<Auth>,
    upstream: Upstream,
}

impl Company {
    pub fn new(auth: &Arc<Auth>, context: &Context) -> anyhow::Result<Self> {
        Ok(Self { auth: auth.clone(), upstream: Upstream::new(Outbound::new(&context.settings)?) })
    }

    /// Each tenant has its own. With a shared one, one tenant's provider could send a browser on
    /// to another's and have us hand it the code that came back.
    fn redirect_uri(&self, slug: &str) -> String {
        format!("{}{START_PATH}/{slug}/callback", self.auth.public_url)
    }
}
