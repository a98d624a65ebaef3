//! Walks Postgres's catalogue, so that a new table, view or function is tested by being added.

use domain::{Clock, Peer};
use sqlx::AssertSqlSafe;

use crate::harness::Stack;

/// Tables whose rows belong to no tenant.
const SHARED_TABLES: &[&str] = &["auth.registrations", "auth.used_assertions"];

/// Each of our relations as `c`, with its `name`.
const OURS: &str = "(select c.*, c.oid::regclass::text as name from pg_class c join pg_namespace n on n.oid = relnamespace
                      where nspname !~ '^pg_|^information_schema$' and relname <> '_sqlx_migrations') c";
const HAS_TENANT: &str = "exists (select from pg_attribute where attrelid = c.oid and attname = 'tenant_id' and attnotnull)";

async fn names(sql: String) -> Vec<String> {
    let mut superuser = Stack::shared().await.sql().await;
    sqlx::query_scalar(AssertSqlSafe(sql + " order by 1")).fetch_all(&mut superuser).await.unwrap()
}

async fn tables_where(condition: &str) -> Vec<String> {
    names(format!("select name from {OURS} where relkind in ('r', 'p', 'm') and ({condition})"))
        .await
}

const NONE: [&str; 0] = [];

#[tokio::test]
async fn every_table_belongs_to_tenants_under_forced_row_level_security() {
    assert!(tables_where("true").await.len() > 20);
    assert_eq!(tables_where(&format!("not {HAS_TENANT}")).await, SHARED_TABLES);
    assert_eq!(
        tables_where(&format!("{HAS_TENANT} and not (relrowsecurity and relforcerowsecurity)"))
            .await,
        NONE
    );
}

#[tokio::test]
async fn the_only_policies_are_the_tenants_and_the_crossing_roles() {
    let others = "select schemaname || '.' || tablename || ' ' || policyname from pg_policies
                   where roles <> '{counterfoil_crossing}'
                     and (qual, with_check) is distinct from ('(tenant_id = ( SELECT tenancy.current() AS current))', null)";
    assert_eq!(names(others.into()).await, NONE);
}

#[tokio::test]
async fn every_key_of_a_tenants_table_includes_the_tenant() {
    let has = |columns| {
        format!(
            "(select attnum from pg_attribute where attrelid = c.oid and attname = 'tenant_id') = any ({columns})"
        )
    };
    let unique = format!(
        "select indexrelid::regclass::text from {OURS} join pg_index on indrelid = c.oid
          where indisunique and {HAS_TENANT} and not {}",
        has("indkey")
    );
    // A slug names the tenant itself.
    assert_eq!(names(unique).await, ["auth.tenants_slug_key"]);
    let foreign = format!(
        "select conname::text from {OURS} join pg_constraint on conrelid = c.oid
          where contype = 'f' and {HAS_TENANT} and not {}",
        has("conkey")
    );
    assert_eq!(names(foreign).await, NONE);
}

#[tokio::test]
async fn every_view_runs_with_its_readers_rights() {
    let views = format!(
        "select name from {OURS} where relkind = 'v' and not coalesce(reloptions::text ~ 'security_invoker=(true|on)', false)"
    );
    assert_eq!(names(views).await, NONE);
}

#[tokio::test]
async fn every_function_that_crosses_tenants_is_confined_and_documented() {
    let definers =
        "select pronamespace::regnamespace || '.' || proname from pg_proc where prosecdef";
    let loose = format!(
        "{definers} and (proowner <> 'counterfoil_crossing'::regrole or has_function_privilege('public', oid, 'execute')
                         or not coalesce('search_path=pg_catalog, pg_temp' = any (proconfig), false))"
    );
    assert_eq!(names(loose).await, NONE);
    let mut undocumented = names(definers.into()).await;
    undocumented.retain(|name| {
        !include_str!("../../../docs/architecture.md").contains(&format!("`{name}`"))
    });
    assert_eq!(undocumented, NONE);
}

#[tokio::test]
async fn a_service_owns_nothing_writes_only_its_own_schema_and_sees_no_row_without_a_tenant() {
    let stack = Stack::shared().await;
    for (service, role) in
        Peer::ALL.iter().filter_map(|service| Some((*service, service.database_role()?)))
    {
        let may = |privileges| format!("has_table_privilege('{role}', c.oid, '{privileges}')");
        let excess = format!(
            "relowner = '{role}'::regrole or {} or {} and name <> 'audit.outbox' and 'counterfoil_' || relnamespace::regnamespace <> '{role}'",
            may("truncate, trigger, references"),
            may("insert, update, delete"),
        );
        assert_eq!(tables_where(&excess).await, NONE, "{role}");

        let mut connection = stack.sql_as(service).await;
        let readable =
            format!("{HAS_TENANT} and has_any_column_privilege('{role}', c.oid, 'select')");
        for table in tables_where(&readable).await {
            let count = sqlx::query_scalar::<_, i64>(AssertSqlSafe(format!(
                "select count(*) from {table}"
            )));
            assert_eq!(count.fetch_one(&mut connection).await.unwrap(), 0, "{role} reads {table}");
        }
    }
}

#[tokio::test]
async fn a_service_cannot_write_another_tenants_row() {
    let stack = Stack::shared().await;
    let (acme, globex) = (stack.tenant().await, stack.tenant().await);
    let url: String = stack.settings(Peer::Entitlement).required("DATABASE_URL").unwrap();
    let mut tx = platform::Db::connect(&url, Clock::System)
        .await
        .unwrap()
        .begin_as_system(acme.id)
        .await
        .unwrap();

    let insert = sqlx::query("insert into licences (tenant_id, id) values ($1, gen_random_uuid())");
    let refusal = insert.bind(globex.id).execute(&mut *tx).await.unwrap_err();

    assert!(refusal.to_string().contains("row-level security"), "{refusal}");
}

#[tokio::test]
async fn a_service_refuses_to_start_as_a_superuser() {
    let refusal =
        platform::Db::connect(&Stack::shared().await.manifest.database_url, Clock::System).await;
    assert!(refusal.err().unwrap().to_string().contains("row-level security"));
}
