//! The reconciliation workbench, exceptions, adjusting entries, aliases and the close.

mod adjustments;
mod aliases;
mod api;
mod by_hand;
mod close;
mod decide;
mod exceptions;
mod line;
mod match_page;
mod parts;
mod passes;
mod statement;
mod workbench;

use axum::response::Response;
use domain::{Error, Scope};
use serde::{Deserialize, Serialize};
use wire::{
    Link,
    approval::PendingApproval,
    recon::{ChoiceLists, reconciliation_client::ReconciliationClient},
};

use crate::{Reply, Routes, Visit};

const HOME: &str = "/console/recon";
const READ: &[Scope] = &[Scope::ReconRead];
const WRITE: &[Scope] = &[Scope::ReconWrite];
const APPROVE: &[Scope] = &[Scope::Approve];
/// A page of long narratives is larger than gRPC's usual limit.
const MOST_REPLY_BYTES: usize = 32 << 20;

pub fn routes(routes: &mut Routes) {
    routes.page(HOME, "recon.workbench", READ, workbench::show);
    routes.form("/console/recon/passes", "recon.run_pass", WRITE, passes::start);
    routes.page("/console/recon/passes/{id}", "recon.pass", READ, passes::show);
    routes.page(by_hand::PATH, "recon.open_lines", READ, by_hand::show);
    routes.form("/console/recon/propose", "recon.propose_match", WRITE, by_hand::propose);
    routes.page("/console/recon/matches/{id}", "recon.match", READ, match_page::show);
    routes.form("/console/recon/confirm", "recon.confirm", APPROVE, decide::confirm);
    routes.form("/console/recon/ask", "recon.ask_to_confirm", WRITE, decide::ask);
    routes.form("/console/recon/reject", "recon.reject", READ, decide::reject);
    routes.form("/console/recon/unmatch", "recon.unmatch", WRITE, decide::unmatch);
    routes.form("/console/recon/escalate", "recon.escalate", WRITE, decide::escalate);

    routes.page(exceptions::PATH, "recon.exceptions", READ, exceptions::show);
    routes.form("/console/recon/flag", "recon.flag", WRITE, exceptions::flag);
    routes.form("/console/recon/resolve", "recon.resolve", WRITE, exceptions::resolve);
    routes.page("/console/recon/lines/{id}", "recon.line", READ, line::show);
    routes.form("/console/recon/lines/{id}/adjust", "recon.adjust", WRITE, line::adjust);

    routes.page(adjustments::PATH, "recon.adjustments", READ, adjustments::show);
    routes.form("/console/recon/reverse", "recon.reverse", WRITE, adjustments::reverse);
    routes.form("/console/recon/exports", "recon.export", WRITE, adjustments::export);
    let text = &[Scope::ReconRead, Scope::TextRead];
    routes.page("/console/recon/exports/{number}", "recon.download", text, adjustments::download);

    routes.page(aliases::PATH, "recon.aliases", text, aliases::show);
    routes.form("/console/recon/aliases/{id}", "recon.switch_alias", APPROVE, aliases::switch);

    routes.page(close::PATH, "recon.close", READ, close::show);
    routes.page("/console/recon/close/{account}", "recon.statement", READ, statement::show);
    routes.form("/console/recon/close/{account}/sign", "recon.sign", WRITE, close::sign);
    routes.form("/console/recon/close/{account}/reopen", "recon.reopen", WRITE, close::reopen);
    let import = &[Scope::Import];
    routes.form("/console/recon/close/{account}/opening", "recon.opening", import, close::opening);

    api::routes(routes);
}

fn client(visit: &Visit) -> ReconciliationClient<Link> {
    ReconciliationClient::new(visit.links().recon.clone())
        .max_decoding_message_size(MOST_REPLY_BYTES)
}

async fn choices(visit: &Visit) -> Reply<ChoiceLists> {
    Ok(client(visit).choices(visit.request(())).await?.into_inner())
}

/// What the lists' addresses can say. An empty field says nothing.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
struct Filter {
    account: String,
    status: String,
    confidence: String,
    owner: String,
    text: String,
    amount: String,
    from: String,
    as_of: String,
    cursor: String,
}

impl Filter {
    fn link(&self, path: &str) -> String {
        let query = serde_urlencoded::to_string(self).unwrap_or_default();
        let given = Vec::from_iter(query.split('&').filter(|pair| !pair.ends_with('=')));
        if given.is_empty() { path.to_owned() } else { format!("{path}?{}", given.join("&")) }
    }

    fn pager(&self, path: &str, next: Option<String>) -> ui::Markup {
        let at = |cursor| Self { cursor, ..self.clone() }.link(path);
        let (first, next) = ((!self.cursor.is_empty()).then(|| at(String::new())), next.map(at));
        ui::pager(first.as_deref().map(|to| ("First", to)), next.as_deref().map(|to| ("Next", to)))
    }
}

fn given(field: &str) -> Option<String> {
    Some(field.trim().to_owned()).filter(|text| !text.is_empty())
}

/// The page that a form came from, if it is one of these.
#[derive(Default, Deserialize)]
#[serde(transparent)]
struct Back(String);

impl Back {
    fn path(&self) -> &str {
        let plain = self.0.bytes().all(|byte| byte.is_ascii_graphic());
        if plain && self.0.starts_with(HOME) { &self.0 } else { HOME }
    }

    fn finish<T>(
        &self,
        visit: &Visit,
        outcome: Result<T, impl Into<Error>>,
        said: &str,
    ) -> Response {
        match outcome {
            Ok(_) => visit.done(self.path(), said),
            Err(refusal) => visit.refused(self.path(), refusal),
        }
    }

    /// Goes on to the request, which says who can approve it.
    fn asked(&self, visit: &Visit, outcome: wire::Reply<PendingApproval>) -> Response {
        match outcome {
            Ok(pending) => {
                let page = format!("/console/approvals/{}", pending.get_ref().approval_id);
                visit.done(&page, "Sent for approval.")
            }
            Err(refusal) => visit.refused(self.path(), refusal),
        }
    }
}
