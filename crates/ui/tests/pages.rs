use axum::{
    Router,
    body::{Body, to_bytes},
    http::Request,
    middleware::map_response,
    response::Response,
    routing::get,
};
use counterfoil_ui::{self as ui, Button, Column, Field, Page, Tone, html, icons};
use domain::{Error, Money, Role};
use tower::ServiceExt;

async fn fetch(router: &Router, path: &str) -> Response {
    router.clone().oneshot(Request::get(path).body(Body::empty()).unwrap()).await.unwrap()
}

fn console(path: &str, name: &str, page: Page) -> String {
    let link = |href| ui::NavLink { label: "Link", href, icon: icons::LuInbox, count: 0 };
    let links = ["/console", "/console/audit", "/console/audit/alerts"].map(link).into();
    let shell = ui::Shell {
        organisation: name,
        person: name,
        role: Role::Viewer,
        csrf: "token",
        sign_out: "/console/sign-out",
        path,
        nav: &[ui::NavGroup { label: "", links }],
    };
    shell.render(page).into_string()
}

#[test]
fn users_text_stays_text_in_every_component() {
    let text = r#""><script>alert(1)</script>"#;
    let body = html! {
        (ui::card(text, ui::notice(Tone::Info, text)).description(text))
        (ui::table(text, [Column::Text(text)], [ui::cells![text]]))
        (ui::outside_text(text)) (ui::copyable(text)) (ui::secret_once(text, text))
        (ui::number(text)) (ui::fact(text, text)) (ui::badge(Tone::Info, text))
        (Field::text(text, text).value(text).hint(text).error(Some(text)))
        (Field::textarea(text, text, 2).value(text)) (Field::select(text, text, [(text, text)]))
        (Button::primary(text).confirm(text).value(text, text))
    };
    let page = console("/console", text, Page::new(text, body).description(text));
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script>"), "{page}");
}

#[test]
fn outside_text_cannot_reverse_an_amount() {
    let shown = ui::outside_text("\u{2069}\u{202E}00.01 שלום").into_string();
    assert!(shown.contains("<bdi>��00.01 שלום</bdi>"), "{shown}");
}

#[test]
fn money_is_grouped_and_exact() {
    for (minor, currency, shown) in [
        (-10_000, "EUR", ">-100.00<"),
        (1000, "JPY", ">1,000<"),
        (123_456_789, "KWD", ">123,456.789<"),
        (i64::MIN, "USD", ">-92,233,720,368,547,758.08<"),
    ] {
        let markup = ui::money(Money::new(minor, currency.parse().unwrap())).into_string();
        assert!(markup.contains(shown) && markup.contains(currency), "{markup}");
    }
}

#[test]
fn the_nearest_link_is_the_current_one() {
    for (path, link) in [
        ("/console/audit/evt_1", "/console/audit"),
        ("/console/audit/alerts", "/console/audit/alerts"),
        ("/console/auditors", "/console"),
    ] {
        let page = console(path, "Acme", Page::new("Title", html! {}));
        assert!(page.contains(&format!(r#"href="{link}" aria-current"#)), "{path}");
        assert_eq!(page.matches("aria-current").count(), 1);
    }
}

#[test]
fn every_form_that_posts_carries_the_token() {
    for form in [ui::post_form("/", "t0k", ""), ui::upload_form("/", "t0k", "")] {
        assert!(form.0.contains(r#"<input type="hidden" name="csrf" value="t0k">"#), "{}", form.0);
    }
}

#[tokio::test]
async fn pages_are_locked_down_and_their_assets_are_cached() {
    let page = ui::narrow_page("Sign in", "");
    let router = Router::new()
        .route("/consent", get(page.clone()))
        .layer(map_response(ui::secure_headers_for_redirects))
        .route("/console", get(page.clone()))
        .merge(ui::assets())
        .layer(map_response(ui::secure_headers));

    for (path, limits_forms) in [("/console", true), ("/consent", false)] {
        let response = fetch(&router, path).await;
        let policy = response.headers()["content-security-policy"].to_str().unwrap();
        assert!(policy.contains("frame-ancestors 'none'") && !policy.contains("unsafe"));
        assert_eq!(policy.contains("form-action 'self'"), limits_forms);
        assert_eq!(response.headers()["cache-control"], "no-store");
    }
    let assets: Vec<_> = page.0.split('"').filter(|part| part.contains("/assets/")).collect();
    assert_eq!(assets.len(), 4);
    for asset in assets {
        let response = fetch(&router, asset).await;
        assert!(response.headers()["cache-control"].to_str().unwrap().contains("immutable"));
    }
}

#[tokio::test]
async fn an_error_page_has_the_status_and_hides_the_cause() {
    let response = ui::error_page(&Error::unavailable("password=hunter2"));
    assert_eq!(response.status(), 503);
    let page = to_bytes(response.into_body(), usize::MAX).await.unwrap();
    let page = String::from_utf8_lossy(&page);
    assert!(page.contains("safe to try again") && !page.contains("hunter2"));
}
