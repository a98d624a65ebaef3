//! What the database holds, and for how long.

use data_encoding::{BASE32_NOPAD, BASE64URL_NOPAD, HEXLOWER};
use domain::Peer;
use serde_json::json;
use sqlx::AssertSqlSafe;

use super::{
    api_tokens,
    app::{App, REDIRECT, register},
    backdate, is_let_in, recorded,
    service_accounts::{Account, shown},
    website::{Key, Website},
};
use crate::harness::{Agent, Stack, Tenant, eventually};

/// Every row of every table, as a dump would spell it.
pub async fn dump(stack: &Stack) -> String {
    let mut db = stack.sql().await;
    let tables = sqlx::query_scalar(
        "select format('%I.%I', schemaname, tablename) from pg_tables
          where schemaname not in ('pg_catalog', 'information_schema')",
    );
    let (tables, mut dump): (Vec<String>, _) =
        (tables.fetch_all(&mut db).await.unwrap(), String::new());
    for table in tables {
        let rows = format!("select coalesce(string_agg(t::text, E'\\n'), '') from {table} t");
        let rows: String =
            sqlx::query_scalar(AssertSqlSafe(rows)).fetch_one(&mut db).await.unwrap();
        dump.push_str(&rows);
    }
    dump
}

/// Returns the client secret that the organisation has at its identity provider.
async fn connect_provider(tenant: &Tenant<'_>, provider: &Website) -> String {
    let discovery = json!({
        "issuer": provider.url(""),
        "authorization_endpoint": provider.url("/authorize"),
        "token_endpoint": provider.url("/token"),
        "jwks_uri": provider.serve("/keys", "200 OK", &Key::new("one").jwks()),
        "response_types_supported": ["code"],
        "subject_types_supported": ["public"],
        "id_token_signing_alg_values_supported": ["RS256", "ES256"],
    });
    provider.serve("/.well-known/openid-configuration", "200 OK", &discovery);
    let secret = platform::secrets::token("");
    let settings =
        json!({"issuer": provider.url(""), "client_id": "finance", "client_secret": secret});
    tenant.api.put("/company-sign-in/provider", settings).await.unwrap();
    secret
}

#[tokio::test]
async fn a_dump_of_the_database_holds_no_usable_token_code_password_or_secret() {
    let provider = Website::start().await;
    let reach = [
        ("COUNTERFOIL_OUTBOUND_ALLOW", "127.0.0.1"),
        ("COUNTERFOIL_OUTBOUND_CA", provider.authority()),
    ];
    let stack = Stack::start_with(&["--split"], &reach).await;
    let acme = stack.tenant().await;
    let admin = &acme.admin;
    let app = App::register(&stack.url).await;
    let (waiting, used) =
        (app.code(&admin.browser, &[]).await, app.code(&admin.browser, &[]).await);
    let first = app.redeem(&used, &[]).await;
    let second = app.refresh(&first, &[]).await;
    let confidential = register(&stack.url, json!({"redirect_uris": [REDIRECT]})).await;
    let new = json!({"name": "Robot", "redirect_uris": [REDIRECT], "confidential": true});
    let preregistered = acme.api.post("/oauth-clients", new).await.unwrap();
    let account = Account::create(&acme, admin).await;
    let unattended = account.sign_in().await;
    let provider_secret = connect_provider(&acme, &provider).await;
    let scim = acme.api.post("/scim/tokens", json!({"name": "Directory"})).await.unwrap();
    let api_token =
        shown(&api_tokens::create(&admin.browser, "console:import", "7").await, "cf_api_");
    recorded(&acme, "api_token.created", 1).await;

    let dump = dump(&stack).await;

    let tokens = [
        &waiting,
        &used,
        first.text("access_token"),
        first.text("refresh_token"),
        second.text("access_token"),
        second.text("refresh_token"),
        confidential.text("client_secret"),
        preregistered["client_secret"].as_str().unwrap(),
        &account.secret,
        unattended.text("access_token"),
        &api_token,
        &provider_secret,
        scim["token"].as_str().unwrap(),
        &admin.token,
        &admin.browser.session,
    ];
    let random_parts = tokens.map(|token| &token[token.len() - 43..]);
    let mut secrets: Vec<Vec<u8>> =
        random_parts.iter().map(|part| BASE64URL_NOPAD.decode(part.as_bytes()).unwrap()).collect();
    secrets.push(BASE32_NOPAD.decode(admin.totp_secret.as_bytes()).unwrap());
    for text in random_parts.into_iter().chain([admin.password.as_str(), &admin.totp_secret]) {
        assert!(!dump.contains(text), "{text}");
        secrets.push(text.into());
    }
    assert!(secrets.iter().all(|bytes| !dump.contains(&HEXLOWER.encode(bytes))));

    let hash = HEXLOWER.encode(&platform::secrets::sha256(second.text("access_token")));
    assert!(dump.contains(&hash) && dump.contains(&admin.email), "this is the whole database");
    assert!(!is_let_in(&Agent::new(&stack.url, &hash)).await);
}

#[tokio::test]
async fn a_registration_unused_for_thirty_days_is_removed_and_so_are_expired_grants() {
    let stack = Stack::shared().await;
    let (acme, globex) = (stack.tenant().await, stack.tenant().await);
    let (idle, busy) = (App::register(&stack.url).await, App::register(&stack.url).await);
    idle.connect(&acme.admin.browser, &[]).await;
    let tokens = busy.connect(&globex.admin.browser, &[]).await;
    let account = Account::create(&acme, &acme.admin).await;
    let age = "update auth.registrations set used_at = used_at - interval '30 days 2 hours' where client_id = any ($1)";
    sqlx::query(age)
        .bind([idle.id.as_str(), &busy.id])
        .execute(&mut stack.sql().await)
        .await
        .unwrap();
    for thirty_two_days in [
        "update auth.tokens set expires_at = expires_at - interval '32 days' where tenant_id = $1",
        "update auth.refresh_tokens set expires_at = expires_at - interval '32 days' where tenant_id = $1",
        "update auth.connections set created_at = created_at - interval '32 days' where tenant_id = $1",
    ] {
        backdate(&acme, thirty_two_days).await;
    }
    let tokens = busy.refresh(&tokens, &[]).await;

    let _sweeps_as_it_starts = stack.replica(Peer::Auth, &[]).await;

    eventually("the sweep", async || {
        let left = sqlx::query("select from auth.connections where client_id = $1").bind(&idle.id);
        left.fetch_optional(&mut stack.sql().await).await.unwrap().is_none().then_some(())
    })
    .await;
    assert!(idle.ask(&acme.admin.browser, &[]).await.html.contains("not registered"));
    assert_eq!(busy.refresh(&tokens, &[]).await.status, 200);
    assert_eq!(account.sign_in().await.status, 200);
    assert!(is_let_in(&acme.admin.agent).await);
}
