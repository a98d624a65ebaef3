use axum::{extract::Path, response::Response};
use axum_extra::extract::Form;
use domain::{ApprovalId, Code, Error, Result};
use serde::Deserialize;
use wire::approval::{ApprovalSummary, Decision};

use super::{INBOX, owners, path};
use crate::{Reply, Visit};

const MOST_IN_A_BATCH: usize = 100;

#[derive(Deserialize)]
pub struct Shown {
    digest: String,
    #[serde(default)]
    reason: String,
}

#[derive(Deserialize)]
pub struct Batch {
    /// Each is an id and the digest that was shown, joined by a dot.
    #[serde(default)]
    request: Vec<String>,
}

impl Shown {
    fn decision(&self, visit: &Visit, id: ApprovalId) -> tonic::Request<Decision> {
        let (digest, reason) = (self.digest.clone(), self.reason.clone());
        visit.request(Decision { id: id.to_string(), digest, reason })
    }

    async fn approve(&self, visit: &Visit, id: ApprovalId) -> Result<ApprovalSummary> {
        owners::at_owner(visit, id, |mut owner| async move {
            owner.approve(self.decision(visit, id)).await
        })
        .await
    }
}

pub async fn approve(
    visit: Visit,
    Path(id): Path<ApprovalId>,
    Form(shown): Form<Shown>,
) -> Response {
    report(&visit, id, shown.approve(&visit, id).await, "Approved, and carried out.")
}

pub async fn decline(
    visit: Visit,
    Path(id): Path<ApprovalId>,
    Form(shown): Form<Shown>,
) -> Response {
    let decision = || shown.decision(&visit, id);
    let declined =
        owners::at_owner(&visit, id, |mut owner| async move { owner.decline(decision()).await });
    report(&visit, id, declined.await, "Declined. Nothing was changed.")
}

pub async fn withdraw(
    visit: Visit,
    Path(id): Path<ApprovalId>,
    Form(shown): Form<Shown>,
) -> Response {
    let decision = || shown.decision(&visit, id);
    let withdrawn =
        owners::at_owner(&visit, id, |mut owner| async move { owner.withdraw(decision()).await });
    report(&visit, id, withdrawn.await, "Withdrawn. Nothing was changed.")
}

fn report(visit: &Visit, id: ApprovalId, outcome: Result<ApprovalSummary>, done: &str) -> Response {
    match outcome {
        Ok(_) => visit.done(&path(id), done),
        Err(error) => visit.refused(&path(id), error),
    }
}

/// Each request stands alone, so one that is refused does not hold up the others.
pub async fn batch(visit: Visit, Form(batch): Form<Batch>) -> Reply {
    let total = batch.request.len();
    if !(1..=MOST_IN_A_BATCH).contains(&total) {
        let how = format!("Select from 1 to {MOST_IN_A_BATCH} requests to approve.");
        return Ok(visit.refused(INBOX, Error::invalid(how)));
    }
    let selected = batch.request.iter().map(|value| {
        let (id, digest) = value.split_once('.').unwrap_or_default();
        Ok((
            wire::parse("request", id)?,
            Shown { digest: digest.to_owned(), reason: String::new() },
        ))
    });
    let (mut approved, mut refusal) = (0, None);
    for (id, shown) in selected.collect::<Result<Vec<_>>>()? {
        match shown.approve(&visit, id).await {
            Ok(_) => approved += 1,
            // Each further one would only wait for the same time-out.
            Err(error) if error.code == Code::Unavailable => {
                refusal = Some(error);
                break;
            }
            Err(error) => refusal = refusal.or(Some(error)),
        }
    }
    Ok(match refusal {
        None if total == 1 => visit.done(INBOX, "Approved 1 request."),
        None => visit.done(INBOX, &format!("Approved {total} requests.")),
        Some(mut error) => {
            error.message =
                format!("Approved {approved} of {total}. First refusal: {}", error.message);
            visit.refused(INBOX, error)
        }
    })
}
