use domain::Code;
use serde_json::json;

use super::{
    Front,
    app::{Answer, App, REDIRECT, register, returned},
    is_let_in,
};
use crate::harness::{Stack, http};

#[tokio::test]
async fn a_client_registers_with_fields_that_we_do_not_know_and_connects() {
    let acme = Stack::shared().await.tenant().await;
    let url = &acme.stack.url;
    let metadata = json!({
        "redirect_uris": [REDIRECT],
        "token_endpoint_auth_method": "none",
        "application_type": "native",
        "scope": "openid offline_access",
        "logo_uri": null,
        "x-vendor": {"build": 7},
    });

    let registered = register(url, metadata).await;

    assert_eq!((registered.status, registered.json.get("client_secret")), (201, None));
    let app = App::new(url, registered.text("client_id"));
    assert!(is_let_in(&app.agent(&app.connect(&acme.admin.browser, &[]).await)).await);
}

#[tokio::test]
async fn a_client_that_names_no_method_gets_a_secret_and_must_send_it() {
    let acme = Stack::shared().await.tenant().await;
    let registered = register(&acme.stack.url, json!({"redirect_uris": [REDIRECT]})).await;
    let app = App::new(&acme.stack.url, registered.text("client_id"));
    let secret = registered.text("client_secret");
    let code = app.code(&acme.admin.browser, &[]).await;

    for wrong in ["", "cf_secret_another"] {
        let refused = app.redeem(&code, &[("client_secret", wrong)]).await;
        assert_eq!(refused.refusal(), (401, "invalid_client"));
    }
    let tokens = app.redeem(&code, &[("client_secret", secret)]).await;
    let basic =
        app.refresh_request(&tokens, &[("client_id", "")]).basic_auth(&app.id, Some(secret));
    assert_eq!(Answer::of(basic).await.status, 200);
}

#[tokio::test]
async fn a_bad_registration_gets_a_json_error_that_names_the_cause() {
    let url = &Stack::shared().await.url;
    let signing = |jwks| {
        json!({"redirect_uris": [REDIRECT], "token_endpoint_auth_method": "private_key_jwt", "jwks": jwks})
            .to_string()
    };
    let short_key = json!({"keys": [{"kty": "OKP", "crv": "Ed25519", "x": "AAAA"}]});
    for (body, status, error, cause) in [
        ("{".to_owned(), 400, "invalid_client_metadata", "not JSON"),
        (
            json!({"redirect_uris": REDIRECT}).to_string(),
            400,
            "invalid_client_metadata",
            "wrong type",
        ),
        ("{}".to_owned(), 400, "invalid_redirect_uri", "redirect_uris"),
        (
            json!({"redirect_uris": vec![REDIRECT; 21]}).to_string(),
            400,
            "invalid_redirect_uri",
            "20",
        ),
        (signing(json!(null)), 400, "invalid_client_metadata", "jwks"),
        (signing(short_key), 400, "invalid_client_metadata", "key set"),
        (json!({"client_name": "x".repeat(40_000)}).to_string(), 413, "invalid_request", "32 KiB"),
    ] {
        let refused = Answer::of(http().post(format!("{url}/register")).body(body)).await;
        assert_eq!(refused.refusal(), (status, error));
        assert!(refused.text("error_description").contains(cause), "{refused:?}");
    }
}

#[tokio::test]
async fn registration_is_rate_limited() {
    let front = Front::start(Stack::shared().await, &[]).await;
    let (client, address) = (http(), format!("{}/register", front.url));
    let attempt = || Answer::of(client.post(&address).json(&json!({"redirect_uris": [REDIRECT]})));

    let answers = futures::future::join_all((0..200).map(|_| attempt())).await;

    let (accepted, refused): (Vec<_>, Vec<_>) =
        answers.iter().partition(|answer| answer.status == 201);
    assert!(accepted.len() >= 100);
    assert_eq!(refused[0].refusal(), (429, "too_many_requests"));
    assert!(refused[0].headers.contains_key("retry-after"));
}

#[tokio::test]
async fn a_redirect_must_be_https_loopback_or_a_known_private_scheme() {
    let url = &Stack::shared().await.url;
    for uri in
        ["http://app.example/cb", "javascript:alert(1)", "unheard-of://cb", "https://a.example/#x"]
    {
        let refused = register(url, json!({"redirect_uris": [uri]})).await;
        assert_eq!(refused.refusal(), (400, "invalid_redirect_uri"), "{uri}");
    }
}

#[tokio::test]
async fn cursor_registers_its_private_scheme_and_an_unusable_uri_does_not_sink_it() {
    let acme = Stack::shared().await.tenant().await;
    let (cursor, unusable) =
        ("cursor://anysphere.cursor-mcp/oauth/callback", "http://app.example/cb");
    let metadata = json!({"redirect_uris": [unusable, cursor, REDIRECT], "token_endpoint_auth_method": "none"});

    let registered = register(&acme.stack.url, metadata).await;

    assert_eq!(registered.json["redirect_uris"], json!([cursor, REDIRECT]));
    let app =
        App { redirect: cursor.into(), ..App::new(&acme.stack.url, registered.text("client_id")) };
    let allow = [("decision", "allow"), ("scope", "finance:market:read")];
    let back = app.answer(&acme.admin.browser, &allow).await;
    assert!(back.location.starts_with(&format!("{cursor}?code=")));
    assert_eq!(app.redeem(&returned(&back)["code"], &[]).await.status, 200);
    assert_eq!(app.ask(&acme.admin.browser, &[("redirect_uri", unusable)]).await.status, 400);
}

#[tokio::test]
async fn a_client_that_an_admin_registered_connects_to_that_organisation_until_it_is_deleted() {
    let stack = Stack::shared().await;
    let (acme, globex) = (stack.tenant().await, stack.tenant().await);
    let new = json!({"name": "Close Robot", "redirect_uris": [REDIRECT], "confidential": true});
    let created = acme.api.post("/oauth-clients", new).await.unwrap();
    let app = App::new(&stack.url, created["client_id"].as_str().unwrap());
    let secret = [("client_secret", created["client_secret"].as_str().unwrap())];
    let path = format!("/oauth-clients/{}", app.id);

    let tokens = app.redeem(&app.code(&acme.admin.browser, &[]).await, &secret).await;

    assert!(is_let_in(&app.agent(&tokens)).await);
    assert_eq!(acme.api.get("/oauth-clients").await.unwrap()["clients"][0]["name"], "Close Robot");
    let allow = [("decision", "allow"), ("scope", "finance:market:read")];
    assert_eq!(app.answer(&globex.admin.browser, &allow).await.status, 403);
    assert_eq!(globex.api.delete(&path).await.unwrap_err().code, Code::NotFound);

    acme.api.delete(&path).await.unwrap();

    assert!(!is_let_in(&app.agent(&tokens)).await);
    assert_eq!(app.refresh(&tokens, &secret).await.refusal(), (401, "invalid_client"));
}

#[tokio::test]
async fn an_admin_is_told_which_redirect_is_unusable() {
    let acme = Stack::shared().await.tenant().await;
    let new = json!({"name": "Close Robot", "redirect_uris": [REDIRECT, "http://app.example/cb"]});

    let refusal = acme.api.post("/oauth-clients", new).await.unwrap_err();

    assert!(refusal.message.starts_with("Redirect URI 2 is unusable"), "{refusal}");
    assert_eq!(acme.api.get("/oauth-clients").await.unwrap()["clients"], json!([]));
}
