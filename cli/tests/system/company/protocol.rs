//! State, nonce and the ID token.

use data_encoding::BASE64URL_NOPAD;
use domain::{Clock, Role};
use jsonwebtoken::{EncodingKey, Header};
use serde_json::json;

use super::provider::{CLIENT_ID, CLIENT_SECRET, Company};
use crate::{oauth::website::Key, people::Visitor};

#[tokio::test]
async fn a_person_names_their_organisation_signs_in_there_and_carries_on() {
    let acme = Company::new().await;
    let next = "/authorize?client_id=app&state=a%20b";
    let (mut trip, other) = (acme.depart_for(next).await, acme.depart().await);

    for fresh in ["state", "nonce", "code_challenge"] {
        assert!(
            trip.query[fresh].len() >= 43 && trip.query[fresh] != other.query[fresh],
            "{fresh}"
        );
    }
    let asked =
        ["scope", "code_challenge_method", "client_id"].map(|name| trip.query[name].as_str());
    assert_eq!(asked, ["openid email profile", "S256", CLIENT_ID]);
    assert_eq!(
        trip.query["redirect_uri"],
        acme.api.get("/company-sign-in").await.unwrap()["redirect_uri"]
    );

    // Auth0 writes this time as text.
    let claims = json!({"name": "Analyst", "updated_at": "2026-01-02T03:04:05.678Z"});
    assert_eq!(acme.vouch(&mut trip, "analyst", claims).await.location, next);
    assert!(trip.browser.is_signed_in().await);
    let person = acme.person("analyst").await;
    assert_eq!([&person["role"], &person["name"]], ["analyst", "Analyst"]);
}

#[tokio::test]
async fn the_name_may_be_typed_as_it_is_said_and_an_unknown_one_is_refused() {
    let acme = Company::new().await;
    let mut browser = Visitor::new(&acme.stack.url);
    let form = browser.get("/sign-in/company").await;
    let said = format!(" {} ", acme.slug.to_uppercase().replace('-', " "));
    for (name, status) in [(said.as_str(), 303), ("nobody", 400), ("globex", 400)] {
        let page = browser.submit(&form, "/sign-in/company", &[("organisation", name)]).await;
        assert_eq!(page.status, status, "{name}");
    }
    let mut other = Visitor::new(&acme.stack.url);
    assert_eq!(
        other.submit(&form, "/sign-in/company", &[("organisation", &acme.slug)]).await.status,
        403
    );
}

#[tokio::test]
async fn a_state_works_once_and_not_after_ten_minutes() {
    let acme = Company::new().await;
    let mut trip = acme.depart().await;
    let (mut again, token) =
        (trip.clone(), acme.key.sign(&acme.claims(&trip, "analyst", json!({}))));
    assert_eq!(acme.come_back(&mut trip, &token).await.status, 303);
    assert_eq!(acme.refusal_of(&mut again, &token).await, "state");

    let mut slow = acme.depart().await;
    let wait = "update auth.company_attempts set expires_at = expires_at - interval '10 minutes' where tenant_id = $1";
    sqlx::query(wait).bind(acme.id).execute(&mut acme.stack.sql().await).await.unwrap();
    let token = acme.key.sign(&acme.claims(&slow, "analyst", json!({})));
    assert_eq!(acme.refusal_of(&mut slow, &token).await, "state");
}

#[tokio::test]
async fn a_state_works_only_in_the_browser_that_began() {
    let acme = Company::new().await;
    let (mut trip, mut other) = (acme.depart().await, acme.depart().await);
    other.query = trip.query.clone();
    let token = acme.key.sign(&acme.claims(&trip, "analyst", json!({})));

    assert_eq!(acme.refusal_of(&mut other, &token).await, "state");
    other.browser = Visitor::new(&acme.stack.url);
    assert_eq!(acme.refusal_of(&mut other, &token).await, "state");
    assert_eq!(acme.come_back(&mut trip, &token).await.status, 303);
}

#[tokio::test]
async fn a_state_works_only_for_the_connection_that_it_began_with() {
    let (mut acme, globex) = (Company::new().await, Company::new().await);
    let mut trip = acme.depart().await;

    let token = globex.key.sign(&globex.claims(&trip, "analyst", json!({})));
    assert_eq!(globex.refusal_of(&mut trip, &token).await, "state");
    let code_was_sent = |to: &Company| to.site.fetches(&format!("{}/token", to.path)) > 0;
    assert!(!code_was_sent(&acme) && !code_was_sent(&globex));

    acme.path.push_str("/next");
    acme.publish(json!({}));
    acme.set_provider(json!({})).await.unwrap();
    let token = acme.key.sign(&acme.claims(&trip, "analyst", json!({})));
    assert_eq!(acme.refusal_of(&mut trip, &token).await, "state");
}

#[tokio::test]
async fn an_id_token_with_the_wrong_issuer_audience_expiry_or_nonce_is_refused() {
    let acme = Company::new().await;
    let another_nonce = acme.depart().await.query["nonce"].clone();
    for (wrong, reason) in [
        (json!({"iss": acme.site.url("/another")}), "issuer"),
        (json!({"aud": "another-application"}), "audience"),
        (json!({"aud": [CLIENT_ID, "another-application"]}), "audience"),
        (json!({"exp": Clock::System.now().timestamp() - 1}), "expired"),
        (json!({"nonce": another_nonce}), "nonce"),
        (json!({"nonce": null}), "nonce"),
        (json!({"sub": ""}), "provider_reply"),
    ] {
        assert_eq!(acme.refusal("analyst", wrong.clone()).await, reason, "{wrong}");
    }
    assert_eq!(acme.role("analyst").await, None);
}

#[tokio::test]
async fn only_the_providers_own_key_signs_an_id_token() {
    let acme = Company::new().await;
    for signer in ["another key of the same id", "an unknown key", "the client secret", "nobody"] {
        let mut trip = acme.depart().await;
        let claims = acme.claims(&trip, "analyst", json!({}));
        let encode = |part: &serde_json::Value| BASE64URL_NOPAD.encode(part.to_string().as_bytes());
        let token = match signer {
            "another key of the same id" => Key::new("first").sign(&claims),
            "an unknown key" => Key::new("unknown").sign(&claims),
            "the client secret" => {
                let key = EncodingKey::from_secret(CLIENT_SECRET.as_bytes()).unwrap();
                jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap()
            }
            _ => format!("{}.{}.", encode(&json!({"alg": "none"})), encode(&claims)),
        };
        assert_eq!(acme.refusal_of(&mut trip, &token).await, "signature", "{signer}");
    }
}

#[tokio::test]
async fn keys_are_cached_and_fetched_again_for_an_unknown_key_id() {
    let mut acme = Company::new().await;
    let (site, keys) = (acme.site, format!("{}/keys", acme.path));
    acme.sign_in("analyst", json!({})).await;
    let fetched = site.fetches(&keys);
    acme.sign_in("analyst", json!({})).await;
    assert_eq!(site.fetches(&keys), fetched);

    let retired = std::mem::replace(&mut acme.key, Key::new("second"));
    acme.publish(json!({}));
    acme.sign_in("analyst", json!({})).await;
    acme.sign_in("analyst", json!({})).await;
    assert_eq!(site.fetches(&keys), fetched + 1);

    acme.key = retired;
    assert_eq!(acme.refusal("analyst", json!({})).await, "signature");
}

#[tokio::test]
async fn a_providers_refusal_is_shown_in_our_words_and_so_is_another_issuers_answer() {
    let acme = Company::new().await;
    let error = json!({"error": "invalid_client", "error_description": "their-words"});
    acme.site.serve(&format!("{}/token", acme.path), "401 Unauthorized", &error);
    for (answer, shown) in [
        ("error=access_denied&error_description=their-words", "did not sign you in"),
        ("code=c", "refused our client ID or secret"),
        ("code=c&iss=https://their-words.example", "another issuer"),
    ] {
        let mut trip = acme.depart().await;
        let address = format!(
            "/sign-in/company/{}/callback?{answer}&state={}",
            acme.slug, trip.query["state"]
        );
        let page = trip.browser.get(&address).await;
        assert!(page.html.contains(shown) && !page.html.contains("their-words"), "{page:?}");
    }
}

#[tokio::test]
async fn a_thin_id_token_is_filled_in_from_user_info_about_the_same_subject() {
    let acme = Company::new().await;
    let info =
        |subject| json!({"sub": subject, "email": acme.email("analyst"), "groups": ["staff"]});
    let endpoint = acme.serve("userinfo", &info("someone-else"));
    acme.publish(json!({"userinfo_endpoint": endpoint, "scopes_supported": ["openid", "groups"]}));
    assert_eq!(acme.depart().await.query["scope"], "openid email profile groups");

    let thin = json!({"email": null, "groups": null});
    assert_eq!(acme.refusal("analyst", thin.clone()).await, "provider_reply");
    acme.serve("userinfo", &info("analyst"));
    acme.sign_in("analyst", thin).await;
    assert_eq!(acme.role("analyst").await, Some(Role::Analyst));
}

#[tokio::test]
async fn a_workspace_domain_is_checked_against_the_hd_claim_and_not_the_address() {
    let google =
        json!({"groups_claim": null, "hosted_domain": "acme.example", "default_role": "viewer"});
    let acme = Company::with("", google).await;
    assert_eq!(acme.depart().await.query["hd"], "acme.example");
    for outsider in [json!({"email": "viewer@acme.example"}), json!({"hd": "globex.example"})] {
        assert_eq!(acme.refusal("viewer", outsider).await, "hosted_domain");
    }
    acme.sign_in("viewer", json!({"hd": "acme.example"})).await;
    assert_eq!(acme.role("viewer").await, Some(Role::Viewer));
}
