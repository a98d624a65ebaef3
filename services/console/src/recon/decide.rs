//! The forms that decide about matches.

use axum::response::Response;
use axum_extra::extract::Form;
use serde::Deserialize;
use wire::recon::{EscalateRequest, MatchDecision};

use super::{Back, client, given, parts::counted};
use crate::Visit;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Decision {
    match_id: Vec<String>,
    reason: String,
    assignee: String,
    back: Back,
}

impl Decision {
    fn request(&self, visit: &Visit) -> tonic::Request<MatchDecision> {
        let (match_ids, reason) = (self.match_id.clone(), self.reason.clone());
        visit.request(MatchDecision { match_ids, reason, request_id: None })
    }

    fn said(&self, verb: &str) -> String {
        format!("{verb} {}.", counted(self.match_id.len(), "match", "matches"))
    }
}

pub async fn confirm(visit: Visit, Form(form): Form<Decision>) -> Response {
    let outcome = client(&visit).confirm_now(form.request(&visit)).await;
    form.back.finish(&visit, outcome, &form.said("Confirmed"))
}

pub async fn ask(visit: Visit, Form(form): Form<Decision>) -> Response {
    form.back.asked(&visit, client(&visit).ask_to_confirm(form.request(&visit)).await)
}

pub async fn reject(visit: Visit, Form(form): Form<Decision>) -> Response {
    let outcome = client(&visit).reject_matches(form.request(&visit)).await;
    form.back.finish(&visit, outcome, &form.said("Rejected"))
}

pub async fn unmatch(visit: Visit, Form(form): Form<Decision>) -> Response {
    form.back.asked(&visit, client(&visit).ask_to_unmatch(form.request(&visit)).await)
}

pub async fn escalate(visit: Visit, Form(mut form): Form<Decision>) -> Response {
    let request = EscalateRequest {
        match_id: form.match_id.pop().unwrap_or_default(),
        reason: form.reason,
        assignee: given(&form.assignee),
    };
    form.back.finish(
        &visit,
        client(&visit).escalate_match(visit.request(request)).await,
        "Escalated.",
    )
}
