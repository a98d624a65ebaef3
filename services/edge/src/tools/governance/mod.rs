mod get_approval;
mod query_audit;

pub use get_approval::GetApproval;
pub use query_audit::QueryAudit;
