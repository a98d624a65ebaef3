use tonic::{Request, Response};
use wire::{
    Reply,
    approval::{
        Approval, ApprovalList, ApprovalSummary, Decision, GetApprovalRequest,
        ListApprovalsRequest, Rehearsal, RehearseRequest,
        approvals_server::{self, ApprovalsServer},
    },
};

use super::{Action, Approvals, state::Step};
use crate::policy::{self, Policy};

impl<A: Action> Approvals<A> {
    /// The gRPC service, for the owning service's routes.
    pub fn server(&self) -> ApprovalsServer<Self> {
        ApprovalsServer::new(self.clone())
    }
}

#[tonic::async_trait]
impl<A: Action> approvals_server::Approvals for Approvals<A> {
    async fn get(&self, request: Request<GetApprovalRequest>) -> Reply<Approval> {
        let (caller, wanted) = wire::open(request)?;
        Ok(Response::new(self.show(&caller, wire::parse("approval_id", &wanted.id)?).await?))
    }

    async fn list(&self, request: Request<ListApprovalsRequest>) -> Reply<ApprovalList> {
        let (caller, wanted) = wire::open(request)?;
        Ok(Response::new(self.page(&caller, wanted).await?))
    }

    async fn approve(&self, request: Request<Decision>) -> Reply<ApprovalSummary> {
        let (caller, Decision { id, digest, .. }) = wire::open(request)?;
        let id = wire::parse("approval_id", &id)?;
        Ok(Response::new(Self::approve(self, caller.human()?, id, &digest).await?))
    }

    async fn decline(&self, request: Request<Decision>) -> Reply<ApprovalSummary> {
        let (caller, Decision { id, digest, reason }) = wire::open(request)?;
        let (id, step) = (wire::parse("approval_id", &id)?, Step::Decline { reason: &reason });
        Ok(Response::new(self.stop(caller.human()?, id, &digest, step).await?))
    }

    async fn withdraw(&self, request: Request<Decision>) -> Reply<ApprovalSummary> {
        let (caller, Decision { id, digest, .. }) = wire::open(request)?;
        let id = wire::parse("approval_id", &id)?;
        Ok(Response::new(self.stop(caller.human()?, id, &digest, Step::Withdraw).await?))
    }

    async fn rehearse(&self, request: Request<RehearseRequest>) -> Reply<Rehearsal> {
        let (caller, wanted) = wire::open(request)?;
        caller.require(&[A::SCOPE])?;
        let draft = Policy::from_yaml(&wanted.policy_yaml)?;
        let mut read = self.db.read(caller.tenant).await?;
        Ok(Response::new(policy::rehearse(&mut read, &draft, self.db.now()).await?))
    }
}
