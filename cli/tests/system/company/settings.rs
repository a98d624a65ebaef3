//! Connecting a provider, and what is kept of its secrets.

use data_encoding::HEXLOWER;
use domain::{Code, Role};
use serde_json::json;

use super::{
    directory::Directory,
    provider::{CLIENT_SECRET, Company},
    text,
};
use crate::{
    harness::Stack,
    oauth::{is_let_in, recorded, storage::dump, website::Website},
};

#[tokio::test]
async fn settings_that_cannot_work_or_would_let_anyone_in_are_refused_by_name() {
    let acme = Company::new().await;
    let elsewhere = Company::new().await;
    let before = acme.api.get("/company-sign-in").await.unwrap();
    for (change, cause) in [
        (json!({"issuer": acme.site.url("/common/v2.0")}), "{tenant ID}"),
        (
            json!({"issuer": acme.site.url("/missing")}),
            "no readable /.well-known/openid-configuration",
        ),
        (json!({"issuer": acme.site.url("/").replace("https", "http")}), "https://"),
        (
            json!({"issuer": acme.site.url(&elsewhere.path), "client_secret": null}),
            "Give the client secret",
        ),
        (json!({"client_id": " "}), "client ID"),
        (json!({"default_role": "approver"}), "default role"),
    ] {
        let refusal = acme.set_provider(change).await.unwrap_err();
        assert!(
            refusal.code == Code::InvalidArguments && refusal.message.contains(cause),
            "{refusal}"
        );
    }
    acme.publish(json!({"issuer": acme.site.url("/{tenantid}/v2.0")}));
    assert!(
        acme.set_provider(json!({})).await.unwrap_err().message.contains("names another issuer")
    );
    assert_eq!(acme.api.get("/company-sign-in").await.unwrap(), before);
}

#[tokio::test]
async fn an_issuer_is_stored_as_the_provider_spells_it() {
    let acme = Company::new().await;
    let with_slash = format!("{}/", acme.site.url(&acme.path));
    acme.publish(json!({"issuer": with_slash}));
    acme.set_provider(json!({})).await.unwrap();
    acme.sign_in("analyst", json!({"iss": with_slash})).await;
}

#[tokio::test]
async fn a_private_issuer_is_refused_unless_the_operator_allows_it() {
    let (acme, site) = (Stack::shared().await.tenant().await, Website::start().await);
    let settings = json!({"issuer": site.url(""), "client_id": "c", "client_secret": "s"});
    let refusal = acme.api.put("/company-sign-in/provider", settings).await.unwrap_err();
    assert_eq!(refusal.message, "127.0.0.1 is not a public address.");
}

#[tokio::test]
async fn disconnecting_ends_the_access_of_those_who_have_no_password() {
    let acme = Company::new().await;
    let (agent, local) = (acme.agent("analyst", json!({})).await, acme.member(Role::Analyst).await);
    assert_eq!(local.browser.post("/console/company-sign-in/disconnect", &[]).await.status, 403);

    acme.api.delete("/company-sign-in/provider").await.unwrap();

    assert!(!is_let_in(&agent).await && is_let_in(&local.agent).await);
    recorded(&acme, "provider.disconnected", 1).await;
}

#[tokio::test]
async fn a_dump_of_the_database_holds_no_provider_secret_scim_token_or_sign_in_under_way() {
    let acme = Company::new().await;
    let (trip, scim) = (acme.depart().await, Directory::of(&acme).await);
    let password = "the-password-that-okta-sends";
    assert_eq!(
        scim.post("/Users", json!({"userName": "clerk", "password": password})).await.status,
        201
    );
    acme.member(Role::Admin).await;
    let waiting = "the-secret-of-a-change-that-waits";
    let issuer = acme.site.url(&acme.path);
    let form = [("issuer", issuer.as_str()), ("client_id", "next"), ("client_secret", waiting)];
    acme.admin.browser.post("/console/company-sign-in/provider", &form).await;
    recorded(&acme, "provider.change_requested", 1).await;

    let status = acme.api.get("/company-sign-in").await.unwrap();
    let page = acme.admin.browser.get("/console/company-sign-in/provider").await;
    let seen = format!("{}{status}{}", dump(acme.stack).await, page.html);

    let token = scim.token.strip_prefix("cf_scim_").unwrap();
    for secret in
        [CLIENT_SECRET, waiting, token, password, &trip.query["state"], &trip.query["nonce"]]
    {
        assert!(
            !seen.contains(secret) && !seen.contains(&HEXLOWER.encode(secret.as_bytes())),
            "{secret}"
        );
    }
    assert_eq!(text(&status["pending_change"]["settings"]["client_id"]), "next");
    let hash = HEXLOWER.encode(&platform::secrets::sha256(&scim.token));
    assert!(seen.contains(&hash));
    assert_eq!(Directory { token: hash, ..scim }.get("/Users").await.status, 401);
}
