//! Pages that name people, in an organisation with too many for a menu.

use domain::Role;

use crate::harness::Stack;

#[tokio::test]
async fn among_many_members_a_person_is_chosen_by_address() {
    let acme = Stack::shared().await.tenant().await;
    let (admin, analyst) = (&acme.admin.browser, acme.member(Role::Analyst).await);
    sqlx::query(
        "insert into auth.members (tenant_id, person_id, email, name, role, joined_at)
         select $1, gen_random_uuid(), 'viewer-' || n || '@many.example', 'Viewer', 'viewer', now()
           from generate_series(1, 5000) n",
    )
    .bind(acme.id)
    .execute(&mut acme.stack.sql().await)
    .await
    .unwrap();
    analyst.browser.get("/console/exposure").await;

    let address = analyst.email.to_uppercase();
    let budget =
        |person| [("person_id", person), ("meter", "calls"), ("period", "day"), ("allowance", "5")];
    admin.submit("/console/budgets/set", &budget(&*address)).await.unwrap();
    let refusal = admin.submit("/console/budgets/set", &budget("nobody@many.example")).await;
    assert!(refusal.unwrap_err().contains("that address"));
    admin.submit("/console/licences/grant", &[("holder", ""), ("person", &address)]).await.unwrap();

    for path in
        ["/console/budgets", "/console/licences", &format!("/console/audit?person={address}")]
    {
        let page = admin.get(path).await;
        assert!(page.status == 200 && page.html.contains(&analyst.email), "{path}");
        assert!(!page.html.contains("@many.example"), "{path}");
    }
    assert_eq!(admin.get("/console/audit?from=-9999-01-01").await.status, 400);
}
