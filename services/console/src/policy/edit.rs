use axum::{Form, response::Response};
use domain::Result;
use maud::{Markup, html};
use ui::{Button, Field, Page};
use wire::entitlement::{GetPolicyRequest, PolicyDraft};

use super::{EDIT, POLICY, PROPOSE, changes, policies, rehearsal};
use crate::{Reply, Visit, approvals};

#[derive(serde::Deserialize)]
pub struct Draft {
    yaml: String,
    based_on: i64,
}

impl Draft {
    fn request(&self, visit: &Visit) -> tonic::Request<PolicyDraft> {
        visit.request(PolicyDraft { yaml: self.yaml.clone(), based_on: Some(self.based_on) })
    }
}

pub async fn start(visit: Visit) -> Reply {
    let in_force =
        policies(&visit).get(visit.request(GetPolicyRequest::default())).await?.into_inner();
    let draft = Draft { yaml: in_force.yaml, based_on: in_force.about.unwrap_or_default().version };
    Ok(visit.page(editor(&visit, &draft, None)))
}

pub async fn preview(visit: Visit, Form(draft): Form<Draft>) -> Response {
    match effects(&visit, &draft).await {
        Ok(effects) => visit.page(editor(&visit, &draft, Some(effects))),
        Err(error) => visit.refused_with(editor(&visit, &draft, None), error),
    }
}

pub async fn propose(visit: Visit, Form(draft): Form<Draft>) -> Response {
    match policies(&visit).propose(draft.request(&visit)).await {
        Ok(pending) => {
            let request = approvals::path(&pending.get_ref().approval_id);
            visit.done(&request, "Proposed. The policy stays as it is until this is approved.")
        }
        Err(refusal) => visit.refused_with(editor(&visit, &draft, None), refusal),
    }
}

async fn effects(visit: &Visit, draft: &Draft) -> Result<Markup> {
    let compared = policies(visit).compare(draft.request(visit)).await?.into_inner();
    Ok(html! { (changes(&compared.changes)) (rehearsal(visit, &draft.yaml).await?) })
}

/// Proposing is offered only under a preview. The request's own page shows one again.
fn editor(visit: &Visit, draft: &Draft, effects: Option<Markup>) -> Page {
    let form = html! {
        (ui::hidden("based_on", draft.based_on))
        div.source {
            (Field::textarea("yaml", "Policy, as YAML", 26).value(&draft.yaml).required().hint("A setting left out takes its default."))
        }
        div.row {
            @if effects.is_some() {
                (Button::primary("Propose this change").action(PROPOSE))
                (Button::secondary("Preview again"))
            } @else {
                (Button::primary("Preview changes"))
            }
        }
    };
    let body = html! {
        @if let Some(effects) = effects { div.columns { (effects) } }
        (ui::post_form(EDIT, &visit.csrf, form))
    };
    Page::new("Edit policy", body).back("Policy", POLICY).description(
        "A change takes effect once it is approved, by a second admin where there is one.",
    )
}
