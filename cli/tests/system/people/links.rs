use domain::{Code, Peer, Role};
use serde_json::json;

use super::{NEW_PASSWORD, Visitor, age, code, invite, member, recorded, reset_link, text};
use crate::{
    harness::{Stack, counterfoil, eventually, http},
    oauth::{
        is_let_in,
        service_accounts::{Account, shown},
    },
};

#[tokio::test]
async fn an_invitation_makes_one_member_once() {
    let acme = Stack::shared().await.tenant().await;
    let email = format!("clerk@{}.example", acme.slug);
    let link = invite(&acme, &email.to_uppercase(), "ap_clerk").await;
    let (mut first, mut second) = (Visitor::new(&acme.stack.url), Visitor::new(&acme.stack.url));

    assert_eq!(first.redeem(&link, "short").await.status, 400);
    let (a, b) =
        tokio::join!(first.redeem(&link, NEW_PASSWORD), second.redeem(&link, NEW_PASSWORD));

    assert_eq!([a.status.min(b.status), a.status.max(b.status)], [303, 404]);
    assert_ne!(first.is_signed_in().await, second.is_signed_in().await);
    let clerk = member(&acme, &email).await;
    assert_eq!((&clerk["role"], &clerk["payments_held_until"]), (&json!("ap_clerk"), &json!(null)));
    Visitor::signed_in(&acme.stack.url, &email, NEW_PASSWORD).await;
    recorded(&acme, "invitation.issued", 1).await;
    let again = acme.api.post("/invitations", json!({"email": email, "role": "viewer"})).await;
    assert_eq!(again.unwrap_err().code, Code::Conflict);
}

#[tokio::test]
async fn a_replaced_cancelled_or_expired_link_is_dead() {
    let acme = Stack::shared().await.tenant().await;
    let status = async |link| Visitor::new(&acme.stack.url).redeem(link, NEW_PASSWORD).await.status;
    let replaced = invite(&acme, "one@links.example", "viewer").await;
    let cancelled = invite(&acme, "one@links.example", "analyst").await;
    let expired = invite(&acme, "two@links.example", "viewer").await;
    assert_eq!(acme.api.get("/links").await.unwrap()["links"].as_array().unwrap().len(), 2);
    assert_eq!(status(&replaced).await, 404);

    acme.api.delete(&format!("/links/{}", text(&cancelled["link_id"]))).await.unwrap();
    assert_eq!(status(&cancelled).await, 404);

    age(
        &acme,
        "update auth.links set expires_at = expires_at - interval '7 days' where tenant_id = $1",
    )
    .await;
    assert_eq!(status(&expired).await, 404);
    assert_eq!(acme.api.get("/links").await.unwrap()["links"], json!([]));
}

#[tokio::test]
async fn a_bad_invitation_is_refused_with_its_cause() {
    let acme = Stack::shared().await.tenant().await;
    for (email, role, cause) in
        [("not an address", "viewer", "email address"), ("a@b.example", "owner", "role: ")]
    {
        let refusal =
            acme.api.post("/invitations", json!({"email": email, "role": role})).await.unwrap_err();
        assert!(
            refusal.code == Code::InvalidArguments && refusal.message.contains(cause),
            "{refusal}"
        );
    }
}

#[tokio::test]
async fn a_reset_ends_sessions_and_apps_and_keeps_the_second_factor() {
    let acme = Stack::shared().await.tenant().await;
    let (url, analyst) = (&acme.stack.url, acme.member(Role::Analyst).await);
    acme.api.put("/sign-in-policy", json!({"require_second_factor": true})).await.unwrap();
    let mut half_way = Visitor::new(url);
    let asked_before = half_way.sign_in(&analyst.email, &analyst.password).await;
    let link = reset_link(&acme, analyst.id).await;
    assert_eq!(analyst.browser.get("/console/account").await.status, 200);

    let mut browser = Visitor::new(url);
    let asked = browser.redeem(&link, NEW_PASSWORD).await;

    assert!(asked.html.contains("Confirm it’s you") && !browser.is_signed_in().await);
    assert_eq!(half_way.give_code(&asked_before, &code(&analyst.totp_secret, 0)).await.status, 401);
    assert_eq!(
        browser.give_code(&asked, &code(&analyst.totp_secret, 0)).await.location,
        "/console"
    );
    assert_eq!(analyst.browser.get("/console/account").await.status, 303);
    assert_eq!(
        analyst.agent.rpc("tools/list", json!({})).await.unwrap_err().code,
        Code::InvalidToken
    );
    assert_eq!(Visitor::new(url).sign_in(&analyst.email, &analyst.password).await.status, 401);
    assert_eq!(Visitor::new(url).redeem(&link, NEW_PASSWORD).await.status, 404);
    recorded(&acme, "password.reset", 1).await;
}

#[tokio::test]
async fn a_reset_ends_whatever_the_old_password_could_have_made() {
    let acme = Stack::shared().await.tenant().await;
    let (url, second) = (&acme.stack.url, acme.member(Role::Admin).await);
    let (account, anothers) =
        (Account::create(&acme, &acme.admin).await, Account::create(&acme, &second).await);
    let agent = account.app.agent(&account.sign_in().await);
    let invitation = invite(&acme, "friend@reset.example", "accountant").await;
    let scim = acme.api.post("/scim/tokens", json!({"name": "Directory"})).await.unwrap();
    let mut recover = counterfoil();
    recover.args(["tenant", "recover", &acme.slug, &acme.admin.email]);
    let printed = recover.envs(acme.stack.settings(Peer::Auth).to_env()).output().unwrap().stdout;
    let link = json!({"url": String::from_utf8(printed).unwrap().trim()});

    let mut browser = Visitor::new(url);
    browser.redeem(&link, NEW_PASSWORD).await;

    assert!(!is_let_in(&agent).await);
    assert_eq!([account.sign_in().await.status, anothers.sign_in().await.status], [401, 200]);
    assert_eq!(Visitor::new(url).redeem(&invitation, NEW_PASSWORD).await.status, 404);
    let users = http().get(format!("{url}/scim/v2/Users")).bearer_auth(text(&scim["token"]));
    assert_eq!(users.send().await.unwrap().status(), 401);

    let path = format!("/console/apps/service-accounts/{}/credential", account.app.id);
    let secret = shown(&browser.console().post(&path, &[]).await, "cf_secret_");
    assert_eq!(Account { secret, ..account }.sign_in().await.status, 200);
}

#[tokio::test]
async fn dead_links_throttled_guesses_and_unknown_apps_are_counted_in_the_audit_log() {
    let stack = Stack::start().await;
    let mut browser = Visitor::new(&stack.url);

    browser.get("/reset?token=cf_link_unknown").await;
    browser.get("/authorize?client_id=app_unknown").await;
    for _ in 0..11 {
        browser.sign_in("nobody@counted.example", NEW_PASSWORD).await;
    }

    eventually("all three to be counted", async || {
        let outcomes = sqlx::query_scalar(
            "select outcome from audit.details where action = 'requests.refused' order by 1",
        );
        let outcomes: Vec<String> = outcomes.fetch_all(&mut stack.sql().await).await.unwrap();
        (outcomes == ["invalid_token", "not_found", "rate_limited"]).then_some(())
    })
    .await;
}

#[tokio::test]
async fn an_operator_creates_an_organisation_and_lets_its_admin_back_in() {
    let stack = Stack::shared().await;
    let tenant = |args: &[&str]| {
        let output = counterfoil()
            .arg("tenant")
            .args(args)
            .envs(stack.settings(Peer::Auth).to_env())
            .output();
        let output = output.unwrap();
        (
            output.status.code().unwrap(),
            json!({"url": String::from_utf8(output.stdout).unwrap().trim()}),
        )
    };
    let admin = "admin@initech.example";
    assert_eq!(tenant(&["create", "initech", "--admin", "nobody"]).0, 2);
    assert_eq!(tenant(&["create", "Init Tech", "--admin", admin]).0, 2);

    let (_, link) = tenant(&["create", "initech", "--name", "Initech Ltd", "--admin", admin]);
    let mut browser = Visitor::new(&stack.url);
    browser.redeem(&link, "the first password").await;
    assert!(browser.get("/console/people").await.html.contains("Initech Ltd"));
    assert_eq!(tenant(&["create", "initech", "--admin", admin]).0, 2);

    assert_eq!(tenant(&["recover", "no-such-tenant", admin]).0, 2);
    browser.redeem(&tenant(&["recover", "initech", admin]).1, NEW_PASSWORD).await;
    Visitor::signed_in(&stack.url, admin, NEW_PASSWORD).await;
}
