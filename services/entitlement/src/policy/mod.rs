//! A tenant's policy: its versions, and changing it with a second admin.

mod change;
mod versions;

use approval::{Approvals, Ask, policy::InForce};
use platform::Db;
use tonic::{Request, Response, service::Routes};
use wire::{
    Reply,
    approval::PendingApproval,
    entitlement::{
        GetPolicyRequest, PolicyChanges, PolicyDocument, PolicyDraft, PolicyHistory,
        policies_server::{Policies, PoliciesServer},
    },
};

use self::change::ChangePolicy;

struct Service {
    db: Db,
    approvals: Approvals<ChangePolicy>,
}

pub fn add_services(routes: Routes, db: Db, public_url: &str) -> Routes {
    let approvals = Approvals::new(db.clone(), public_url);
    routes
        .add_service(approvals.server())
        .add_service(PoliciesServer::new(Service { db, approvals }))
}

#[tonic::async_trait]
impl Policies for Service {
    async fn get(&self, request: Request<GetPolicyRequest>) -> Reply<PolicyDocument> {
        let (caller, wanted) = wire::open(request)?;
        let mut read = self.db.read(caller.tenant).await?;
        Ok(Response::new(versions::document(&mut read, wanted.version).await?))
    }

    async fn history(&self, request: Request<()>) -> Reply<PolicyHistory> {
        let (caller, ()) = wire::open(request)?;
        let mut read = self.db.read(caller.tenant).await?;
        Ok(Response::new(PolicyHistory { versions: versions::history(&mut read).await? }))
    }

    async fn compare(&self, request: Request<PolicyDraft>) -> Reply<PolicyChanges> {
        let (caller, draft) = wire::open(request)?;
        let in_force = InForce::read(&mut *self.db.read(caller.tenant).await?).await?;
        let changes = ChangePolicy::new(draft, &caller, &in_force).changes(&in_force)?;
        Ok(Response::new(PolicyChanges { changes }))
    }

    async fn propose(&self, request: Request<PolicyDraft>) -> Reply<PendingApproval> {
        let (caller, draft) = wire::open(request)?;
        let in_force = InForce::read(&mut *self.db.read(caller.tenant).await?).await?;
        let change = ChangePolicy::new(draft, &caller, &in_force);
        Ok(Response::new(self.approvals.ask(&caller, &change, Ask::default()).await?))
    }
}
