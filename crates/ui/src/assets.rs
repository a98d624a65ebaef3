use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::LazyLock,
};

use axum::{Router, http::header, routing::get};

pub(crate) struct Asset {
    /// Changes with the content, so that a browser may keep it for ever.
    pub url: String,
    content_type: &'static str,
    content: &'static str,
}

pub(crate) static STYLESHEET: LazyLock<Asset> = LazyLock::new(|| {
    let content = concat!(
        include_str!("../assets/tokens.css"),
        include_str!("../assets/base.css"),
        include_str!("../assets/layout.css"),
        include_str!("../assets/content.css"),
        include_str!("../assets/tables.css"),
        include_str!("../assets/forms.css"),
        include_str!("../assets/approvals.css"),
        include_str!("../assets/recon.css"),
    );
    Asset::new("css", "text/css; charset=utf-8", content)
});

pub(crate) static SCRIPT: LazyLock<Asset> = LazyLock::new(|| {
    Asset::new("js", "text/javascript; charset=utf-8", include_str!("../assets/enhance.js"))
});

pub(crate) static PASSKEY_SCRIPT: LazyLock<Asset> = LazyLock::new(|| {
    Asset::new("js", "text/javascript; charset=utf-8", include_str!("../assets/passkey.js"))
});

pub(crate) static LOGO: LazyLock<Asset> =
    LazyLock::new(|| Asset::new("svg", "image/svg+xml", include_str!("../assets/logo.svg")));

impl Asset {
    fn new(extension: &str, content_type: &'static str, content: &'static str) -> Self {
        let mut hasher = DefaultHasher::new();
        content.hash(&mut hasher);
        let url = format!("/console/assets/counterfoil-{:016x}.{extension}", hasher.finish());
        Self { url, content_type, content }
    }
}

/// Serves the stylesheet, script and logo under `/console/assets/`. They need no sign-in.
pub fn assets<S: Clone + Send + Sync + 'static>() -> Router<S> {
    [&*STYLESHEET, &*SCRIPT, &*PASSKEY_SCRIPT, &*LOGO].into_iter().fold(
        Router::new(),
        |router, asset| {
            let headers = [
                (header::CONTENT_TYPE, asset.content_type),
                (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
                (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            ];
            router.route(&asset.url, get((headers, asset.content)))
        },
    )
}
