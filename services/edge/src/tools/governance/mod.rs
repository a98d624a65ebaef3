mod query_audit;

pub use query_audit::QueryAudit;
