use domain::{EventKind, Peer, Role};
use futures::future::join_all;

use super::{NEW_PASSWORD, Visitor, recorded};
use crate::harness::{Page, Stack};

fn complaint(page: &Page) -> (u16, &str) {
    let alert =
        page.html.split("role=\"alert\"").nth(1).and_then(|rest| rest.split("<div>").nth(1));
    (page.status, alert.and_then(|rest| rest.split('<').next()).unwrap_or_default())
}

#[tokio::test]
async fn a_person_signs_in_where_they_were_going_and_signs_out_for_good() {
    let acme = Stack::shared().await.tenant().await;
    let mut browser = Visitor::new(&acme.stack.url);

    let bounced = browser.get("/console/people?search=a&cursor=").await;
    let form = browser.get(&bounced.location).await;
    let typed = format!(" {} ", acme.admin.email.to_uppercase());
    let fields = [("email", typed.as_str()), ("password", &acme.admin.password)];
    let signed_in = browser.submit(&form, "/sign-in", &fields).await;

    assert_eq!(
        (signed_in.status, signed_in.location.as_str()),
        (303, "/console/people?search=a&cursor=")
    );
    let cookie =
        browser.set_cookies.iter().find(|cookie| cookie.starts_with("counterfoil_session="));
    assert!(cookie.unwrap().ends_with("; HttpOnly; SameSite=Lax; Path=/"));
    let actor = recorded(&acme, "sign_in", 1).await.remove(0).actor.unwrap();
    assert!(actor.person == acme.admin.id && actor.source_ip.is_some());

    let copy = browser.clone();
    assert_eq!(browser.post("/sign-out", &[("csrf", "forged")]).await.status, 403);
    assert!(copy.is_signed_in().await);
    browser.console_form("/sign-out", &[]).await;
    assert!(!copy.is_signed_in().await);
    recorded(&acme, "sign_out", 1).await;
}

#[tokio::test]
async fn signing_in_never_leads_to_another_site() {
    let acme = Stack::shared().await.tenant().await;
    for next in
        ["https://other.example", "//other.example", "/\\other.example", "/\t/other.example"]
    {
        let mut browser = Visitor::new(&acme.stack.url);
        let form = browser.get("/sign-in").await;
        let fields = [
            ("email", acme.admin.email.as_str()),
            ("password", &acme.admin.password),
            ("next", next),
        ];
        assert_eq!(browser.submit(&form, "/sign-in", &fields).await.location, "/console");
    }
}

#[tokio::test]
async fn a_form_made_for_another_browser_signs_nobody_in() {
    let acme = Stack::shared().await.tenant().await;
    let theirs = Visitor::new(&acme.stack.url).get("/sign-in").await;
    let mut browser = Visitor::new(&acme.stack.url);

    let fields = [("email", acme.admin.email.as_str()), ("password", &acme.admin.password)];
    assert_eq!(browser.submit(&theirs, "/sign-in", &fields).await.status, 403);
    assert!(!browser.is_signed_in().await);
}

#[tokio::test]
async fn guessing_is_throttled_across_replicas_and_alike_for_an_unknown_address() {
    let stack = Stack::shared().await;
    let acme = stack.tenant().await;
    let auth = stack.replica(Peer::Auth, &[]).await;
    let edge = stack.replica(Peer::Edge, &[("PEER_AUTH", &auth.address)]).await;
    let doors = [stack.url.clone(), format!("http://{}", edge.address)];

    for email in [acme.admin.email.clone(), format!("nobody@{}.example", acme.slug)] {
        let guess = async |door: &String| Visitor::new(door).sign_in(&email, "a wrong guess").await;
        let pages = join_all(doors.iter().cycle().take(16).map(guess)).await;
        let wrong = (401, "That address or password is not right.");
        assert_eq!(pages.iter().filter(|page| complaint(page) == wrong).count(), 10);
        assert_eq!(pages.iter().filter(|page| page.status == 429).count(), 6);
    }

    let mut browser = Visitor::new(&stack.url);
    let refused = browser.sign_in(&acme.admin.email, &acme.admin.password).await;
    assert!(complaint(&refused).1.starts_with("Too many wrong attempts"));
    assert!(
        recorded(&acme, "sign_in", 10).await.iter().all(|record| record.outcome == "invalid_token")
    );
    assert_eq!(recorded(&acme, "sign_in_throttled", 1).await[0].kind, EventKind::Alert);
    let colleague = acme.member(Role::Viewer).await;
    Visitor::signed_in(&stack.url, &colleague.email, &colleague.password).await;

    let pair = format!("pair 127.0.0.1 {}", acme.admin.email);
    let keys: platform::secrets::Keyring =
        stack.settings(Peer::Auth).required("SECRET_KEY").unwrap();
    let wait = sqlx::query(
        "update auth.guesses set resets_at = resets_at - interval '15 minutes' where subject = $1",
    );
    wait.bind(keys.mac("guesses", pair)).execute(&mut stack.sql().await).await.unwrap();
    Visitor::signed_in(&stack.url, &acme.admin.email, &acme.admin.password).await;
}

#[tokio::test]
async fn right_passwords_neither_use_up_nor_win_back_guesses() {
    let acme = Stack::shared().await.tenant().await;
    let attempt = async |password| {
        Visitor::new(&acme.stack.url).sign_in(&acme.admin.email, password).await.status
    };
    for _ in 0..10 {
        assert_eq!(
            [attempt(&acme.admin.password).await, attempt("a wrong guess").await],
            [303, 401]
        );
    }
    assert_eq!(attempt("a wrong guess").await, 429);
}

#[tokio::test]
async fn a_session_ends_when_idle_and_in_any_case_after_twelve_hours() {
    let acme = Stack::shared().await.tenant().await;
    let pass = async |minutes: i32| {
        let rewind = sqlx::query(
            "with aged as (update auth.sessions set ends_at = ends_at - $2 * interval '1 minute'
                            where tenant_id = $1 returning connection_id)
             update auth.tokens set expires_at = expires_at - $2 * interval '1 minute'
              where connection_id in (select * from aged)",
        );
        rewind.bind(acme.id).bind(minutes).execute(&mut acme.stack.sql().await).await.unwrap();
    };

    let idle = Visitor::signed_in(&acme.stack.url, &acme.admin.email, &acme.admin.password).await;
    pass(31).await;
    assert!(!idle.is_signed_in().await && !idle.is_signed_in().await);

    let busy = Visitor::signed_in(&acme.stack.url, &acme.admin.email, &acme.admin.password).await;
    for _ in 0..28 {
        pass(25).await;
        assert!(busy.is_signed_in().await);
    }
    pass(21).await;
    assert!(!busy.is_signed_in().await);
}

#[tokio::test]
async fn changing_a_password_needs_the_old_one_and_ends_other_sessions() {
    let acme = Stack::shared().await.tenant().await;
    let (url, viewer) = (&acme.stack.url, acme.member(Role::Viewer).await);
    let mut here = Visitor::signed_in(url, &viewer.email, &viewer.password).await;
    let there = Visitor::signed_in(url, &viewer.email, &viewer.password).await;
    let mut change = async |current, new| {
        here.console_form("/console/account/password", &[("current", current), ("new", new)])
            .await
            .html
    };

    assert!(change("a wrong guess", NEW_PASSWORD).await.contains("current password is not right"));
    assert!(change(&viewer.password, "short").await.contains("12 to 256 characters"));
    assert!(there.is_signed_in().await);
    assert!(change(&viewer.password, NEW_PASSWORD).await.contains("Your password is changed"));

    assert!(here.is_signed_in().await && !there.is_signed_in().await);
    assert_eq!(Visitor::new(url).sign_in(&viewer.email, &viewer.password).await.status, 401);
    let third = Visitor::signed_in(url, &viewer.email, NEW_PASSWORD).await;
    recorded(&acme, "password.changed", 1).await;

    here.console_form("/console/account/end-other-sessions", &[]).await;
    assert!(here.is_signed_in().await && !third.is_signed_in().await);
    assert!(viewer.agent.rpc("tools/list", serde_json::json!({})).await.is_ok());
}

#[tokio::test]
async fn an_oversized_or_empty_form_is_refused() {
    let mut browser = Visitor::new(&Stack::shared().await.url);
    assert_eq!(browser.sign_in("viewer@acme.example", &"x".repeat(70_000)).await.status, 413);
    assert_eq!(
        complaint(&browser.sign_in("", "").await),
        (400, "Give an email address, such as name@example.com.")
    );
}
