//! Refusals that have no audit record of their own are counted in the platform's log.

use axum::{extract::State, response::Response};
use domain::{Code, TenantId};
use wire::Recorder;

/// Marks the response to one.
#[derive(Clone)]
pub(crate) struct Unrecorded(pub Code);

pub(crate) async fn count(State(recorder): State<Recorder>, response: Response) -> Response {
    if let Some(Unrecorded(code)) = response.extensions().get() {
        recorder.count(TenantId::PLATFORM, *code);
    }
    response
}
