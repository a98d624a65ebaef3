//! Each approval lives in the service whose data it changes.

use domain::{ApprovalId, Result};
use futures::future::try_join_all;
use serde::{Deserialize, Serialize};
use tonic::Response;
use utoipa::{IntoParams, ToSchema};
use wire::{
    Link,
    approval::{
        Approval, ApprovalSummary, GetApprovalRequest, ListApprovalsRequest,
        approvals_client::ApprovalsClient,
    },
};

use crate::Visit;

const PAGE: usize = 100;
/// A request can describe thousands of lines, with their text.
const MOST_REQUEST_BYTES: usize = 32 << 20;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Position {
    /// The previous page's `next_cursor`.
    pub cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Approvals)]
pub struct Gathered {
    /// Newest first, at most 100.
    pub approvals: Vec<ApprovalSummary>,
    /// How many wait in all.
    pub waiting: u64,
    pub next_cursor: Option<String>,
}

fn owners(visit: &Visit) -> [Link; 2] {
    let links = visit.links();
    [links.recon.clone(), links.entitlement.clone()]
}

pub async fn gather(visit: &Visit, waiting: bool, from: &Position) -> Result<Gathered> {
    let wanted =
        ListApprovalsRequest { waiting, before: from.cursor.clone(), limit: PAGE as u32 + 1 };
    let lists = owners(visit).map(|owner| {
        let request = visit.request(wanted.clone());
        async move { ApprovalsClient::new(owner).list(request).await.map(Response::into_inner) }
    });
    let lists = try_join_all(lists).await?;
    let waiting = lists.iter().map(|list| list.waiting).sum();
    let mut approvals: Vec<_> = lists.into_iter().flat_map(|list| list.approvals).collect();
    // Ids are ordered by time, whichever service gave them out.
    approvals.sort_by(|a, b| b.id.cmp(&a.id));
    let next_cursor = (approvals.len() > PAGE).then(|| approvals[PAGE - 1].id.clone());
    approvals.truncate(PAGE);
    Ok(Gathered { approvals, waiting, next_cursor })
}

pub async fn find(visit: &Visit, id: ApprovalId) -> Result<Approval> {
    let request = || visit.request(GetApprovalRequest { id: id.to_string() });
    at_owner(visit, id, |owner| async move {
        owner.max_decoding_message_size(MOST_REQUEST_BYTES).get(request()).await
    })
    .await
}

pub async fn at_owner<T, F: Future<Output = wire::Reply<T>>>(
    visit: &Visit,
    id: ApprovalId,
    call: impl Fn(ApprovalsClient<Link>) -> F,
) -> Result<T> {
    wire::at_approval_owner(owners(visit), id, call).await
}
