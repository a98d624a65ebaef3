mod governance;
mod markets;
mod pending;
mod recon;

use serde::Serialize;

use crate::{call::REPLY_LIMIT_BYTES, registry::Entry};

pub fn tools() -> Vec<Entry> {
    let mut tools = vec![
        Entry::of::<markets::GetQuotes>(),
        Entry::of::<markets::GetFxRates>(),
        Entry::of::<governance::GetApproval>(),
        Entry::of::<governance::QueryAudit>(),
    ];
    tools.extend(recon::tools());
    tools
}

pub fn resources() -> Vec<Entry> {
    recon::resources().into()
}

/// Drops rows from the end until they fit in `share` percent of a reply, keeping at least one.
/// Returns whether any were dropped, so that the tool can offer a cursor.
fn fit<T: Serialize>(rows: &mut Vec<T>, share: usize) -> bool {
    let mut bytes = 0;
    let first_over = rows.iter().position(|row| {
        bytes += serde_json::to_string(row).map_or(0, |json| json.len() + 1);
        bytes > REPLY_LIMIT_BYTES * share / 100
    });
    first_over.inspect(|index| rows.truncate((*index).max(1))).is_some()
}
