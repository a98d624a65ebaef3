use axum::{
    http::{HeaderValue, header},
    response::Response,
};

macro_rules! content_policy {
    ($($more:literal)?) => {
        concat!(
            "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; ",
            "connect-src 'self'; base-uri 'none'; frame-ancestors 'none'",
            $($more)?
        )
    };
}

/// For every page: `router.layer(axum::middleware::map_response(ui::secure_headers))`.
/// A header that the response already has is kept, so an inner layer wins.
pub async fn secure_headers(response: Response) -> Response {
    secure(response, content_policy!("; form-action 'self'"))
}

/// For sign-in and consent, whose forms end in a redirect to another origin. Browsers apply
/// `form-action` to such redirects, so it is left off.
pub async fn secure_headers_for_redirects(response: Response) -> Response {
    secure(response, content_policy!())
}

fn secure(mut response: Response, policy: &'static str) -> Response {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
