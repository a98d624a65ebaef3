//! The SCIM protocol for users, in the forms that Entra and Okta send.

use reqwest::Method;
use serde_json::json;

use super::directory::{Directory, ids};
use crate::{harness::Stack, oauth::recorded};

const ENTERPRISE: &str = "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User";

#[tokio::test]
async fn entra_looks_for_a_user_creates_them_and_patches_them_in_both_its_dialects() {
    let acme = Stack::shared().await.tenant().await;
    let scim = Directory::of(&acme).await;
    let none =
        scim.get("/Users?aadOptscim062020&filter=userName+eq+%22Clerk%40acme.example%22").await;
    assert_eq!((none.status, &none.json["totalResults"]), (200, &json!(0)));

    let user = json!({
        "schemas": ["urn:ietf:params:scim:schemas:core:2.0:User", ENTERPRISE],
        "userName": "Clerk@acme.example", "externalId": "object-1", "active": true, "roles": [],
        "name": {"givenName": "AP", "familyName": "Clerk"}, ENTERPRISE: {"department": "Finance"},
    });
    let created = scim.post("/Users", user).await;
    let (id, path) = (created.text("id"), format!("/Users/{}", created.text("id")));
    assert_eq!(created.status, 201);
    assert_eq!(created.headers["location"], format!("{}/scim/v2{path}", scim.url));

    let older = json!([
        {"op": "Add", "path": "emails[type eq \"work\"].value", "value": "old@acme.example"},
        {"op": "Replace", "path": "emails[type eq \"other\"].Value", "value": "other@acme.example"},
        {"op": "Replace", "path": "phoneNumbers[type eq \"work\"].value", "value": "1"},
        {"op": "Add", "path": format!("{ENTERPRISE}:manager"), "value": "someone"},
        {"op": "Replace", "path": "name.familyName", "value": "Lead"},
    ]);
    let newer = json!([
        {"op": "replace", "path": "emails[type eq \"work\"].value", "value": "new@acme.example"},
        {"op": "remove", "path": "emails[type eq \"other\"].value"},
        {"op": "replace", "value": {"displayName": "AR Lead", "name.givenName": "AR", format!("{ENTERPRISE}:employeeNumber"): "7"}},
    ]);
    assert_eq!(
        [scim.patch(&path, older).await.status, scim.patch(&path, newer).await.status],
        [200, 200]
    );

    let mut stored = scim.get(&path).await.json;
    assert_eq!(stored["meta"].take()["resourceType"], "User");
    let expected = json!({
        "schemas": ["urn:ietf:params:scim:schemas:core:2.0:User"], "id": id, "meta": null,
        "userName": "Clerk@acme.example", "externalId": "object-1", "active": true, "displayName": "AR Lead",
        "name": {"givenName": "AR", "familyName": "Lead"}, "groups": [],
        "emails": [{"type": "work", "value": "new@acme.example"}],
    });
    assert_eq!(stored, expected);
    for filter in [
        r#"userName eq "clerk@ACME.example""#,
        r#"externalId eq "object-1" and active eq true"#,
        r#"emails[type eq "work"].value eq "new@acme.example""#,
    ] {
        assert_eq!(scim.search("/Users", filter).await, [id], "{filter}");
    }

    assert_eq!(scim.send(Method::DELETE, &path, "").await.status, 204);
    assert_eq!(scim.get(&path).await.json["status"], "404");
    recorded(&acme, "scim_user.changed", 2).await;
    recorded(&acme, "scim.read", 5).await;
    assert_eq!(recorded(&acme, "scim.request", 1).await[0].outcome, "not_found");
}

#[tokio::test]
async fn okta_pages_through_users_and_puts_back_what_it_read() {
    let scim = Directory::of(&Stack::shared().await.tenant().await).await;
    let mut all = Vec::new();
    for number in 0..5 {
        all.push(scim.user(&format!("clerk-{number}"), &number.to_string()).await);
    }

    for (query, first, expected, total) in [
        ("startIndex=1&count=2", 1, &all[..2], 5),
        ("startIndex=5&count=100", 5, &all[4..], 5),
        ("startIndex=-3&count=-1", 1, &[][..], 5),
        ("startIndex=9223372036854775807", i64::MAX, &[][..], 5),
        ("startIndex=2&count=2&filter=userName+ne+%22clerk-0%22", 2, &all[2..4], 4),
    ] {
        let page = scim.get(&format!("/Users?{query}")).await.json;
        assert_eq!(ids(&page["Resources"], "id"), expected, "{query}");
        assert_eq!([&page["startIndex"], &page["totalResults"]], [first, total], "{query}");
        assert_eq!(page["itemsPerPage"], expected.len());
    }

    let path = format!("/Users/{}", all[0]);
    let mut user = scim.get(&path).await.json;
    user["name"] = json!({"givenName": "AP", "middleName": "", "familyName": "Clerk"});
    let put = scim.send(Method::PUT, &path, user).await;
    assert_eq!((put.status, &put.json["name"]["familyName"]), (200, &json!("Clerk")));
    let trimmed = scim.get(&format!("{path}?attributes=username")).await.json;
    assert!(trimmed["userName"] == "clerk-0" && trimmed.as_object().unwrap().len() == 3);
}

#[tokio::test]
async fn bad_input_gets_a_scim_error_and_changes_nothing() {
    let scim = Directory::of(&Stack::shared().await.tenant().await).await;
    scim.user("taken", "taken").await;
    let path = format!("/Users/{}", scim.user("clerk", "clerk").await);
    let before = scim.get("/Users").await.json;
    let rename = json!({"op": "replace", "path": "displayName", "value": "Changed"});
    let patch = async |operation| scim.patch(&path, json!([rename, operation])).await;

    for (answer, status, scim_type) in [
        (scim.post("/Users", json!({"userName": "TAKEN"})).await, 409, Some("uniqueness")),
        (scim.post("/Users", json!({"displayName": "No name"})).await, 400, Some("invalidValue")),
        (
            scim.post("/Users", json!({"userName": "x".repeat(257)})).await,
            400,
            Some("invalidValue"),
        ),
        (scim.post("/Users", json!({"userName": "a\0b"})).await, 400, None),
        (scim.send(Method::POST, "/Users", "[".repeat(1000)).await, 400, Some("invalidSyntax")),
        (scim.send(Method::POST, "/Users", " ".repeat((8 << 20) + 1)).await, 413, None),
        (
            patch(json!({"op": "replace", "path": "externalId", "value": "taken"})).await,
            409,
            Some("uniqueness"),
        ),
        (
            patch(json!({"op": "replace", "path": "active", "value": "perhaps"})).await,
            400,
            Some("invalidValue"),
        ),
        (
            patch(json!({"op": "replace", "path": "emails[type", "value": ""})).await,
            400,
            Some("invalidPath"),
        ),
        (patch(json!({"op": "move", "path": "active"})).await, 400, Some("invalidSyntax")),
        (patch(json!({"op": "remove"})).await, 400, Some("noTarget")),
        (scim.patch(&path, json!(vec![&rename; 1001])).await, 400, Some("tooMany")),
        (scim.get("/Users?filter=userName+is+1").await, 400, Some("invalidFilter")),
        (scim.get("/Users?count=many").await, 400, None),
        (scim.get("/Users/not-an-id").await, 404, None),
        (scim.post("/Bulk", json!({})).await, 404, None),
        (scim.post("/Schemas", json!({})).await, 405, None),
    ] {
        assert_eq!(
            (answer.status, answer.json["scimType"].as_str()),
            (status, scim_type),
            "{}",
            answer.json
        );
        assert_eq!(answer.json["schemas"][0], "urn:ietf:params:scim:api:messages:2.0:Error");
    }
    assert_eq!(scim.get("/Users").await.json, before);
}

#[tokio::test]
async fn discovery_leads_to_each_resource_and_its_schema() {
    let scim = Directory::of(&Stack::shared().await.tenant().await).await;
    let configuration = scim.get("/ServiceProviderConfig").await.json;
    assert_eq!(
        [&configuration["patch"]["supported"], &configuration["bulk"]["supported"]],
        [true, false]
    );

    let kinds = scim.get("/ResourceTypes").await.json["Resources"].take();
    assert_eq!(ids(&kinds, "endpoint"), ["/Users", "/Groups"]);
    assert_eq!(ids(&kinds, "schema"), ids(&scim.get("/Schemas").await.json["Resources"], "id"));
    assert_eq!(scim.get("/ResourceTypes/Group").await.json, kinds[1]);
    let schema = scim.get(&format!("/Schemas/{}", ids(&kinds, "schema")[0])).await.json;
    let user_name = &schema["attributes"][0];
    assert_eq!(
        [&user_name["name"], &user_name["uniqueness"], &user_name["type"]],
        ["userName", "server", "string"]
    );
}
