use axum::extract::Path;
use domain::Scope;
use maud::{Markup, html};
use ui::{Button, Page, Tone};
use wire::entitlement::{GetPolicyRequest, PolicyVersion};

use super::{EDIT, POLICY, changes, policies, version_path};
use crate::{
    Reply, Visit,
    approvals::{self, time},
};

pub async fn in_force(visit: Visit) -> Reply {
    show(visit, None).await
}

pub async fn earlier(visit: Visit, Path(version): Path<i64>) -> Reply {
    show(visit, Some(version)).await
}

async fn show(visit: Visit, version: Option<i64>) -> Reply {
    let document =
        policies(&visit).get(visit.request(GetPolicyRequest { version })).await?.into_inner();
    let history = policies(&visit).history(visit.request(())).await?.into_inner().versions;
    let shown = document.about.unwrap_or_default().version;
    let in_force = history.first().is_some_and(|latest| latest.version == shown);
    let body = html! {
        @if let Some(reason) = &document.small_team_reason {
            (ui::notice(Tone::Warning, html! {
                strong { "Small-team exception. " }
                "While three people or fewer may approve, makers may approve their own work. Reason: " (reason)
            }))
        }
        div.with-aside {
            div.stack.loose {
                @if !document.changes.is_empty() { (changes(&document.changes)) }
                (ui::code_block(&document.yaml))
            }
            (ui::card("Versions", html! { ul.items { @for version in &history { (entry(version, shown)) } } }))
        }
    };
    let page = match in_force {
        true => Page::new("Policy", body)
            .status(ui::badge(Tone::Success, format!("Version {shown} in force"))),
        false => Page::new(format!("Policy, version {shown}"), body)
            .status(ui::badge(Tone::Neutral, "Replaced"))
            .back("Policy", POLICY),
    };
    let page =
        page.description("What the engine may do alone, what needs approval, and what is refused.");
    Ok(visit.page(match in_force && visit.caller.may(Scope::Administer) {
        true => page.actions(Button::primary("Edit policy").href(EDIT)),
        false => page,
    }))
}

fn entry(about: &PolicyVersion, shown: i64) -> Markup {
    html! { li {
        a href=(version_path(about.version)) aria-current=[(about.version == shown).then_some("page")] { "Version " (about.version) }
        div.muted { (time(about.adopted_at())) }
        p.muted {
            @match &about.approval_id {
                None => "The defaults",
                Some(id) => {
                    "Proposed by " (about.proposed_by()) ", "
                    a href=(approvals::path(id)) { "approved by " (about.approved_by()) }
                }
            }
        }
    } }
}
