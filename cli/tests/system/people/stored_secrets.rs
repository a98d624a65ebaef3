use data_encoding::{BASE32_NOPAD, HEXLOWER};
use domain::Role;

use super::{
    NEW_PASSWORD, Visitor, invite, recorded, reset_link, second_factors::offered_secret, text,
};
use crate::{harness::Stack, oauth::storage::dump};

#[tokio::test]
async fn the_database_holds_no_password_session_link_or_code_secret() {
    let stack = Stack::shared().await;
    let acme = stack.tenant().await;
    let analyst = acme.member(Role::Analyst).await;
    let mut browser = Visitor::new(&stack.url);
    // A password typed into the wrong field, and one with a slip in it.
    browser.sign_in("my-secret@in.the-wrong-field", "anything at all").await;
    browser.sign_in(&analyst.email, "nearly-the-right-one").await;
    browser.redeem(&invite(&acme, "joined@dump.example", "viewer").await, NEW_PASSWORD).await;
    let offered = offered_secret(&browser.get("/console/account/authenticator").await);
    let links = [
        invite(&acme, "invited@dump.example", "viewer").await,
        reset_link(&acme, analyst.id).await,
    ];
    recorded(&acme, "password_reset.issued", 1).await;

    let dump = dump(stack).await;

    assert!(dump.contains(&analyst.email) && dump.contains("$argon2id$"));
    let session = browser.console().session;
    let mut secrets = vec![NEW_PASSWORD, &analyst.password, &analyst.token, &session];
    secrets.extend(["my-secret@", "nearly-the-right-one", &analyst.totp_secret, &offered]);
    secrets.extend(links.iter().map(|link| text(&link["url"]).split_once("token=").unwrap().1));
    for secret in secrets {
        let raw = BASE32_NOPAD.decode(secret.as_bytes()).unwrap_or_else(|_| secret.into());
        let as_json = serde_json::to_vec(&raw).unwrap();
        for form in [
            secret.to_owned(),
            HEXLOWER.encode(secret.as_bytes()),
            HEXLOWER.encode(&raw),
            HEXLOWER.encode(&as_json),
        ] {
            assert!(!dump.contains(&form), "{secret}");
        }
    }
}
