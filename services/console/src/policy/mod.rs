//! The policy's versions, and proposing the next one.

mod api;
mod edit;
mod preview;
mod versions;

use domain::Scope;
pub use preview::{changes, rehearsal};
use wire::{Link, entitlement::policies_client::PoliciesClient};

use crate::{Routes, Visit};

const POLICY: &str = "/console/policy";
const EDIT: &str = "/console/policy/edit";
const PROPOSE: &str = "/console/policy/propose";
const READ: &[Scope] = &[Scope::ApprovalsRead];
const ADMIN: &[Scope] = &[Scope::Administer];

pub fn routes(routes: &mut Routes) {
    routes.page(POLICY, "policy.show", READ, versions::in_force);
    routes.page(
        "/console/policy/versions/{version}",
        "policy.show_version",
        READ,
        versions::earlier,
    );
    routes.page(EDIT, "policy.edit", ADMIN, edit::start);
    routes.form(EDIT, "policy.preview", ADMIN, edit::preview);
    routes.form(PROPOSE, "policy.propose", ADMIN, edit::propose);
    api::routes(routes);
}

pub fn version_path(version: i64) -> String {
    format!("{POLICY}/versions/{version}")
}

fn policies(visit: &Visit) -> PoliciesClient<Link> {
    PoliciesClient::new(visit.links().entitlement.clone())
}
