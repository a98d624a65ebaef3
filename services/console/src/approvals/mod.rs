//! The approval inbox, gathered from each service that owns approvals.

mod api;
mod decide;
mod inbox;
mod owners;
mod parts;
mod request;

use domain::Scope;
pub use parts::{money, time};

use crate::Routes;

const INBOX: &str = "/console/approvals";
const READ: &[Scope] = &[Scope::ApprovalsRead];
const APPROVE: &[Scope] = &[Scope::Approve];

pub fn routes(routes: &mut Routes) {
    routes.page(INBOX, "approvals.list", READ, inbox::waiting);
    routes.page("/console/approvals/history", "approvals.history", READ, inbox::history);
    routes.page("/console/approvals/{id}", "approvals.show", READ, request::show);
    routes.form("/console/approvals/approve", "approvals.approve_batch", APPROVE, decide::batch);
    routes.form("/console/approvals/{id}/approve", "approvals.approve", APPROVE, decide::approve);
    routes.form("/console/approvals/{id}/decline", "approvals.decline", APPROVE, decide::decline);
    routes.form("/console/approvals/{id}/withdraw", "approvals.withdraw", READ, decide::withdraw);
    api::routes(routes);
}

pub fn path(id: impl std::fmt::Display) -> String {
    format!("{INBOX}/{id}")
}
