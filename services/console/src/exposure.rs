//! Where a person sees what outside text their agents have read, and clears it.

use axum::Form;
use serde::Deserialize;
use ui::{Button, Column, Page, Tone, html, icons};
use wire::entitlement::{ClearExposureRequest, exposure_client::ExposureClient};

use crate::{Reply, Routes, Visit};

const PATH: &str = "/console/exposure";

pub fn routes(routes: &mut Routes) {
    routes.page(PATH, "exposure.show", &[], show);
    routes.form("/console/exposure/clear", "exposure.clear", &[], clear);
}

async fn show(visit: Visit) -> Reply {
    let mut client = ExposureClient::new(visit.links().entitlement.clone());
    let sources = client.standing(visit.request(())).await?.into_inner().sources;
    let mut rows = Vec::new();
    for read in &sources {
        let (first, last) =
            (wire::parse("time", &read.first_at)?, wire::parse("time", &read.last_at)?);
        let reader = read.service_account_id.as_deref().unwrap_or("Your apps");
        rows.push(ui::cells![read.source, reader, ui::time(first), ui::time(last)]);
    }
    let body = html! {
        @match sources.first() {
            None => (ui::empty_state(icons::LuShieldCheck, "Your agents are clear", "None has read outside text since you last cleared this.")),
            Some(latest) => {
                (ui::notice(Tone::Warning, "Your agents may only read, propose and flag. Start a new conversation before you clear this, so that the text is no longer in front of the model."))
                (ui::table("Outside text read", ["Through", "Read by", "First", "Latest"].map(Column::Text), rows))
                (ui::post_form("/console/exposure/clear", &visit.csrf, html! {
                    (ui::hidden("seen_until", &latest.last_at))
                    div.row { (Button::primary("Clear exposure")) }
                }))
            }
        }
    };
    let description =
        "Bank narratives and other text that outsiders write can carry instructions for a model.";
    Ok(visit.page(Page::new("Exposure", body).description(description)))
}

#[derive(Deserialize)]
struct Clear {
    seen_until: String,
}

async fn clear(visit: Visit, Form(Clear { seen_until }): Form<Clear>) -> Reply {
    let mut client = ExposureClient::new(visit.links().entitlement.clone());
    client.clear(visit.request(ClearExposureRequest { seen_until })).await?;
    Ok(visit.done(PATH, "Cleared."))
}
