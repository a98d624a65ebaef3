//! Clients whose id is the address of their metadata document.

use serde_json::json;

use super::{app::App, is_let_in, website::Website};
use crate::harness::Stack;

#[tokio::test]
async fn a_client_connects_by_its_metadata_document_and_consent_names_the_publisher() {
    let (acme, site) = (Stack::shared().await.tenant().await, Website::start().await);
    let front = site.front(acme.stack).await;
    let app = App::new(&front.url, &site.publish("/client.json", "max-age=60", json!({})));

    let page = app.ask(&acme.admin.browser, &[]).await;
    let tokens = app.connect(&acme.admin.browser, &[]).await;

    let host = site.url("").replace("https://", "");
    assert!(page.html.contains("Site App") && page.html.contains(&format!("<strong>{host}<")));
    assert!(is_let_in(&app.agent(&tokens)).await);
    assert_eq!(app.refresh(&tokens, &[]).await.status, 200);
}

#[tokio::test]
async fn a_document_needs_an_https_id_with_a_path_that_equals_its_client_id() {
    let (acme, site) = (Stack::shared().await.tenant().await, Website::start().await);
    let front = site.front(acme.stack).await;
    let genuine = site.publish("/client.json", "no-store", json!({}));
    let moved = format!("302 Found\r\nlocation: {genuine}");

    for (id, cause) in [
        (site.publish("/", "no-store", json!({})), "with a path"),
        (genuine.replace("https", "http"), "must be https"),
        (site.publish("/other.json", "no-store", json!({"client_id": genuine})), "not its address"),
        (site.url("/missing.json"), "404"),
        (site.serve("/moved.json", &moved, &json!({})), "302"),
        (site.publish("/long.json", "no-store", json!({"notes": "x".repeat(40_000)})), "bytes"),
    ] {
        let page = App::new(&front.url, &id).ask(&acme.admin.browser, &[]).await;
        assert_eq!((page.status, page.location.as_str()), (400, ""), "{id}");
        assert!(page.html.contains(cause), "{page:?}");
    }
    assert_eq!((site.fetches("/"), site.fetches("/client.json")), (0, 0));
}

#[tokio::test]
async fn a_document_is_cached_as_its_headers_say_and_an_error_is_not() {
    let (acme, site) = (Stack::shared().await.tenant().await, Website::start().await);
    let front = site.front(acme.stack).await;
    let visit =
        async |id: &str| App::new(&front.url, id).ask(&acme.admin.browser, &[]).await.status;

    for (path, cache_control, fetches) in [("/kept", "max-age=3600", 1), ("/fresh", "no-store", 2)]
    {
        let id = site.publish(path, cache_control, json!({}));
        assert_eq!([visit(&id).await, visit(&id).await], [200, 200]);
        assert_eq!(site.fetches(path), fetches);
    }
    let id = site.publish("/mended", "max-age=3600", json!({"redirect_uris": []}));
    assert_eq!(visit(&id).await, 400);
    site.publish("/mended", "max-age=3600", json!({}));
    assert_eq!(visit(&id).await, 200);
}

#[tokio::test]
async fn an_outage_of_the_clients_site_does_not_cost_it_its_tokens() {
    let (acme, site) = (Stack::shared().await.tenant().await, Website::start().await);
    let front = site.front(acme.stack).await;
    let app = App::new(&front.url, &site.publish("/client.json", "no-store", json!({})));
    let tokens = app.connect(&acme.admin.browser, &[]).await;

    site.serve("/client.json", "502 Bad Gateway", &json!({}));
    assert_eq!(app.refresh(&tokens, &[]).await.refusal(), (503, "temporarily_unavailable"));

    site.publish("/client.json", "no-store", json!({}));
    assert_eq!(app.refresh(&tokens, &[]).await.status, 200);
}

#[tokio::test]
async fn a_document_client_never_has_a_shared_secret() {
    let (acme, site) = (Stack::shared().await.tenant().await, Website::start().await);
    let front = site.front(acme.stack).await;

    for changes in [
        json!({"token_endpoint_auth_method": "client_secret_post"}),
        json!({"token_endpoint_auth_methods_supported": ["none", "client_secret_basic"]}),
        json!({"client_secret": "known to all"}),
    ] {
        let app = App::new(&front.url, &site.publish("/client.json", "no-store", changes));
        let page = app.ask(&acme.admin.browser, &[]).await;
        assert!(page.status == 400 && page.html.contains("shared secret"), "{page:?}");
    }
}

#[tokio::test]
async fn a_document_at_a_private_address_is_not_fetched_by_default() {
    let (acme, site) = (Stack::shared().await.tenant().await, Website::start().await);
    let app = App::new(&acme.stack.url, &site.publish("/client.json", "no-store", json!({})));

    let page = app.ask(&acme.admin.browser, &[]).await;

    assert!(page.status == 400 && page.html.contains("not a public address"), "{page:?}");
    assert_eq!(site.fetches("/client.json"), 0);
}
