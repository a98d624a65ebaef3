use domain::{ApprovalId, Code, Error, Result};

use crate::{Link, Reply, approval::approvals_client::ApprovalsClient};

/// Makes a call at each service in turn, until one knows the approval. An outage in one does not
/// hide the approvals of another.
pub async fn at_approval_owner<T, F: Future<Output = Reply<T>>>(
    services: impl IntoIterator<Item = Link>,
    id: ApprovalId,
    call: impl Fn(ApprovalsClient<Link>) -> F,
) -> Result<T> {
    let mut outage = None;
    for service in services {
        match call(ApprovalsClient::new(service)).await.map_err(Error::from) {
            Err(error) if error.code == Code::NotFound => {}
            Err(error) if error.code == Code::Unavailable => outage = Some(error),
            answer => return Ok(answer?.into_inner()),
        }
    }
    Err(outage.unwrap_or_else(|| Error::not_found(format!("Approval {id}"))))
}
