use domain::Timestamp;
use platform::{Context, Db, secrets::Keyring};
use wire::session::BrowserCookie;

/// What every part of the service shares. Handlers take `State<Arc<Auth>>`.
pub(crate) struct Auth {
    pub db: Db,
    pub keys: Keyring,
    /// The one public origin, with no trailing slash.
    pub public_url: String,
    pub session_cookie: BrowserCookie,
}

impl Auth {
    pub async fn new(context: &Context) -> anyhow::Result<Self> {
        Ok(Self {
            db: context.database().await?,
            keys: context.keyring()?,
            public_url: context.public_url.clone(),
            session_cookie: BrowserCookie::session(&context.public_url),
        })
    }

    pub fn now(&self) -> Timestamp {
        self.db.now()
    }
}
