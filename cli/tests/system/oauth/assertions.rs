//! `private_key_jwt`.

use data_encoding::BASE64URL_NOPAD;
use domain::Clock;
use jsonwebtoken::{EncodingKey, Header};
use serde_json::json;

use super::{
    Front,
    app::{Answer, App, REDIRECT, register},
    website::{ASSERTION_TYPE, Key, Website, claims},
};
use crate::harness::Stack;

async fn signing_app(url: &str, key: &Key) -> App {
    let method = "private_key_jwt";
    let metadata = json!({"redirect_uris": [REDIRECT], "token_endpoint_auth_method": method, "jwks": key.jwks()});
    App::new(url, register(url, metadata).await.text("client_id"))
}

async fn redeem(app: &App, code: &str, assertion: &str) -> Answer {
    app.redeem(code, &[ASSERTION_TYPE, ("client_assertion", assertion)]).await
}

#[tokio::test]
async fn an_assertion_is_checked_for_signature_algorithm_issuer_subject_expiry_and_audience() {
    let (acme, key) = (Stack::shared().await.tenant().await, Key::new("one"));
    let (url, now) = (&acme.stack.url, Clock::System.now().timestamp());
    let app = signing_app(url, &key).await;
    let code = app.code(&acme.admin.browser, &[]).await;
    let sound = claims(&app.id, url, json!({}));
    let signed = |changes| key.sign(&claims(&app.id, url, changes));
    let shared_secret = EncodingKey::from_secret(key.jwks().to_string().as_bytes()).unwrap();
    let [header, payload] = [&json!({"alg": "none"}), &sound]
        .map(|part| BASE64URL_NOPAD.encode(part.to_string().as_bytes()));

    for (assertion, cause) in [
        (String::new(), "must authenticate"),
        (Key::new("one").sign(&sound), "signature"),
        (jsonwebtoken::encode(&Header::default(), &sound, &shared_secret).unwrap(), "algorithm"),
        (format!("{header}.{payload}."), "signed JWT"),
        (signed(json!({"iss": "another"})), "iss and sub"),
        (signed(json!({"sub": "another"})), "iss and sub"),
        (signed(json!({"exp": now - 120})), "exp has passed"),
        (signed(json!({"exp": now + 86_400})), "within an hour"),
        (signed(json!({"nbf": now + 3000})), "nbf"),
        (signed(json!({"jti": null})), "jti"),
        (signed(json!({"aud": "https://other.example/token"})), "aud must be"),
        (signed(json!({"aud": [url, "https://other.example"]})), "one aud"),
    ] {
        let refused = redeem(&app, &code, &assertion).await;
        assert_eq!(refused.refusal(), (401, "invalid_client"), "{cause}");
        assert!(refused.text("error_description").contains(cause), "{cause}: {refused:?}");
    }
    assert_eq!(redeem(&app, &code, &key.sign(&sound)).await.status, 200);
}

#[tokio::test]
async fn an_assertion_works_once_across_replicas() {
    let (acme, key) = (Stack::shared().await.tenant().await, Key::new("one"));
    let (url, other) = (&acme.stack.url, Front::start(acme.stack, &[]).await);
    let app = signing_app(url, &key).await;
    let assertion = key.sign(&claims(&app.id, url, json!({})));
    let tokens = redeem(&app, &app.code(&acme.admin.browser, &[]).await, &assertion).await;

    let again = [ASSERTION_TYPE, ("client_assertion", &assertion)];
    let replay = app.at(&other.url).refresh(&tokens, &again).await;

    assert_eq!(replay.refusal(), (401, "invalid_client"));
    assert!(replay.text("error_description").contains("used before"));
}

#[tokio::test]
async fn chatgpt_signs_for_the_token_url_with_a_published_key_that_it_may_rotate() {
    let (acme, site) = (Stack::shared().await.tenant().await, Website::start().await);
    let (front, old, new) = (site.front(acme.stack).await, Key::new("old"), Key::new("new"));
    let publish =
        |key: &Key| site.serve("/jwks", "200 OK\r\ncache-control: max-age=3600", &key.jwks());
    let document =
        json!({"token_endpoint_auth_method": "private_key_jwt", "jwks_uri": publish(&old)});
    let app = App::new(&front.url, &site.publish("/client.json", "max-age=3600", document));
    let audience = format!("{}/token", acme.stack.url);
    let connect_with = async |key: &Key| {
        let assertion = key.sign(&claims(&app.id, &audience, json!({})));
        let unnamed = [ASSERTION_TYPE, ("client_assertion", &assertion), ("client_id", "")];
        app.redeem(&app.code(&acme.admin.browser, &[]).await, &unnamed).await.status
    };

    assert_eq!([connect_with(&old).await, connect_with(&old).await], [200, 200]);
    assert_eq!(site.fetches("/jwks"), 1);
    assert_eq!(app.connect(&acme.admin.browser, &[]).await.refusal(), (401, "invalid_client"));

    publish(&new);
    assert_eq!([connect_with(&new).await, connect_with(&old).await], [200, 401]);
}
