//! Reconciliation: passes, matches, exceptions, entries and the close.

mod close;
mod decisions;
mod escalations;
mod flag_exception;
mod investigate_exception;
mod propose_adjustment;
mod propose_match;
mod resources;
mod run_recon_pass;
mod search_lines;
mod views;

use domain::{Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use wire::{Link, recon::reconciliation_client::ReconciliationClient};

use crate::{call::Admitted, registry::Entry};

pub fn tools() -> [Entry; 14] {
    [
        Entry::of::<run_recon_pass::RunReconPass>(),
        Entry::of::<search_lines::SearchLines>(),
        Entry::of::<investigate_exception::InvestigateException>(),
        Entry::of::<propose_match::ProposeMatch>(),
        Entry::of::<decisions::ConfirmMatch>(),
        Entry::of::<decisions::RejectMatch>(),
        Entry::of::<decisions::Unmatch>(),
        Entry::of::<flag_exception::FlagException>(),
        Entry::of::<escalations::EscalateMatch>(),
        Entry::of::<escalations::ListPendingEscalations>(),
        Entry::of::<escalations::ResolveEscalation>(),
        Entry::of::<propose_adjustment::ProposeAdjustment>(),
        Entry::of::<close::GenerateCloseSummary>(),
        Entry::of::<close::ClosePeriod>(),
    ]
}

pub fn resources() -> [Entry; 4] {
    [
        Entry::of::<resources::Status>(),
        Entry::of::<resources::Policy>(),
        Entry::of::<resources::Exceptions>(),
        Entry::of::<resources::RecentEvents>(),
    ]
}

fn client(call: &Admitted<'_>) -> ReconciliationClient<Link> {
    ReconciliationClient::new(call.recon())
}

/// An account's id or name, or the last digits of its number. All accounts by default.
#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
struct Account(#[schemars(length(min = 1, max = 200))] String);

/// Marks a deliberate repeat. Without one, asking again returns the first result.
#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
struct RequestId(#[schemars(length(min = 1, max = 100))] String);

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
struct Note(#[schemars(length(max = 2000))] String);

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
struct Amount(#[schemars(pattern(r"^-?[0-9]{1,15}(\.[0-9]{1,4})?$"))] String);

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
struct Email(#[schemars(length(min = 3, max = 254))] String);

fn note(note: Option<Note>) -> String {
    note.map(|note| note.0).unwrap_or_default()
}

fn text(value: Option<impl ToString>) -> Option<String> {
    value.map(|value| value.to_string())
}

/// An argument that may be given as one id or as a list.
fn one_or_more<T: ToString>(
    name: &str,
    one: Option<T>,
    more: Option<Vec<T>>,
) -> Result<Vec<String>> {
    let ids = Vec::from_iter(one.iter().chain(more.iter().flatten()).map(T::to_string));
    if ids.is_empty() {
        return Err(Error::invalid(format!("Give `{name}` or `{name}s`.")));
    }
    Ok(ids)
}
