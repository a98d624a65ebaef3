//! The SCIM protocol for groups, in the forms that Entra and Okta send.

use futures::future::join_all;
use reqwest::Method;
use serde_json::json;

use super::directory::{Directory, ids};
use crate::harness::Stack;

#[tokio::test]
async fn every_way_of_changing_members_touches_only_those_that_it_names() {
    let scim = Directory::of(&Stack::shared().await.tenant().await).await;
    let (a, b, c) =
        (&scim.user("a", "a").await, &scim.user("b", "b").await, &scim.user("c", "c").await);
    let id = scim.group("Finance", &[a]).await;
    let path = format!("/Groups/{id}");

    for (operations, members) in [
        (
            json!([{"op": "Add", "path": "members", "value": [{"$ref": null, "value": b}, {"value": a}]}]),
            vec![a, b],
        ),
        (
            json!([{"op": "Remove", "path": "members", "value": [{"$ref": null, "value": a}]}]),
            vec![b],
        ),
        (json!([{"op": "Remove", "path": "members", "value": []}]), vec![b]),
        (
            json!([{"op": "add", "value": {"members": [{"value": a}, {"value": "a-nested-group"}]}}]),
            vec![a, b],
        ),
        (json!([{"op": "replace", "value": {"id": id, "displayName": "Treasury"}}]), vec![a, b]),
        (
            json!([
                {"op": "remove", "path": format!("members[value eq \"{a}\"]")},
                {"op": "add", "path": "members", "value": [{"value": c, "display": "c"}]},
            ]),
            vec![b, c],
        ),
        (
            json!([{"op": "replace", "path": "members", "value": [{"value": a}, {"value": c}]}]),
            vec![a, c],
        ),
        (json!([{"op": "remove", "path": format!("members[value ne \"{a}\"]")}]), vec![a]),
        (json!([{"op": "remove", "path": "members"}]), vec![]),
    ] {
        assert_eq!(scim.patch(&path, operations.clone()).await.status, 204);
        let found = ids(&scim.get(&path).await.json["members"], "value");
        assert_eq!(found.iter().collect::<Vec<_>>(), members, "{operations}");
    }

    let put = scim
        .send(Method::PUT, &path, json!({"displayName": "Treasury", "members": [{"value": b}]}))
        .await;
    assert_eq!(ids(&put.json["members"], "value"), [b.as_str()]);
    assert_eq!(
        ids(&scim.get(&format!("/Users/{b}")).await.json["groups"], "display"),
        ["Treasury"]
    );
    scim.send(Method::DELETE, &format!("/Users/{b}"), "").await;
    assert_eq!(scim.get(&path).await.json["members"], json!([]));
}

#[tokio::test]
async fn entra_finds_a_group_by_its_unique_name_and_asks_whether_someone_is_in_it() {
    let scim = Directory::of(&Stack::shared().await.tenant().await).await;
    let (inside, outside) = (scim.user("a", "a").await, scim.user("b", "b").await);
    let id = scim.group("Finance", &[&inside]).await;
    scim.group("Sales", &[&outside]).await;

    let found = scim
        .get("/Groups?excludedAttributes=members&filter=displayName+eq+%22finance%22")
        .await
        .json;
    assert_eq!(ids(&found["Resources"], "id"), [id.as_str()]);
    assert!(found["Resources"][0].get("members").is_none());
    assert_eq!(
        scim.post("/Groups", json!({"displayName": "FINANCE"})).await.json["scimType"],
        "uniqueness"
    );
    for (user, matches) in [(inside, 1), (outside, 0)] {
        for test in [format!("members eq \"{user}\""), format!("members[value eq \"{user}\"]")] {
            assert_eq!(
                scim.search("/Groups", &format!("id eq \"{id}\" and {test}")).await.len(),
                matches
            );
        }
    }
}

#[tokio::test]
async fn members_added_at_the_same_moment_are_all_kept() {
    let scim = Directory::of(&Stack::shared().await.tenant().await).await;
    let path = format!("/Groups/{}", scim.group("Finance", &[]).await);
    join_all((0..20).map(async |number: u8| {
        let user = scim.user(&number.to_string(), &number.to_string()).await;
        scim.patch(&path, json!([{"op": "add", "path": "members", "value": [{"value": user}]}]))
            .await
    }))
    .await;
    assert_eq!(ids(&scim.get(&path).await.json["members"], "value").len(), 20);
}
