use axum::{Json, extract::Path, http::StatusCode};
use axum_extra::extract::Form;
use domain::Role;
use serde::Deserialize;
use ui::{Button, Column, Field, Markup, Page, html, icons};
use utoipa_axum::routes;
use wire::{
    Link,
    entitlement::{Licence, LicenceList, RevokeLicenceRequest, licences_client::LicencesClient},
};

use super::ADMIN;
use crate::{Reply, Routes, Visit, directory::Directory};

const PATH: &str = "/console/licences";

pub fn routes(routes: &mut Routes) {
    routes.page(PATH, "licences.list", ADMIN, page);
    routes.form("/console/licences/grant", "licences.grant", ADMIN, grant_form);
    routes.form("/console/licences/{id}/revoke", "licences.revoke", ADMIN, revoke_form);
    routes.api("licences.list", ADMIN, routes!(list));
    routes.api("licences.grant", ADMIN, routes!(grant));
    routes.api("licences.revoke", ADMIN, routes!(revoke));
}

fn client(visit: &Visit) -> LicencesClient<Link> {
    LicencesClient::new(visit.links().entitlement.clone())
}

/// List market-data licences
#[utoipa::path(get, path = "/api/v1/licences", responses((status = 200, body = LicenceList)))]
async fn list(visit: Visit) -> Reply<Json<LicenceList>> {
    Ok(Json(client(&visit).list(visit.request(())).await?.into_inner()))
}

/// Grant up to 1,000 licences, all or none
#[utoipa::path(post, path = "/api/v1/licences", responses((status = 200, body = LicenceList)))]
async fn grant(visit: Visit, Json(licences): Json<LicenceList>) -> Reply<Json<LicenceList>> {
    Ok(Json(client(&visit).grant(visit.request(licences)).await?.into_inner()))
}

/// Revoke a licence, from the next call on
#[utoipa::path(delete, path = "/api/v1/licences/{id}", params(("id" = String, Path)), responses((status = 204)))]
async fn revoke(visit: Visit, Path(id): Path<String>) -> Reply<StatusCode> {
    client(&visit).revoke(visit.request(RevokeLicenceRequest { id })).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn page(visit: Visit) -> Reply {
    let Json(list) = list(visit.clone()).await?;
    let named = list.licences.iter().filter_map(|licence| licence.person_id.clone());
    let directory = Directory::load(&visit, named.collect()).await?;
    let rows = list.licences.iter().map(|licence| row(&visit, &directory, licence));
    let rows = rows.collect::<domain::Result<Vec<_>>>()?;
    let columns =
        [Column::Text("Venue"), Column::Text("Held by"), Column::Text("Last day"), Column::Actions];
    let roles = Role::ALL.iter().map(|role| (role.as_str(), role.title()));
    let holders = [("", "Everyone")].into_iter().chain(roles).chain(directory.choices());
    let form = html! {
        (Field::select("holder", "For", holders))
        @if !directory.has_choices() { (directory.field("person", "Or for one person", "")) }
        (Field::text("venue", "Venue").placeholder("XNAS").hint("Leave it empty for every venue."))
        (Field::input("date", "ends_on", "Last day").hint("Leave it empty for no end."))
        div.row { (Button::primary("Grant")) }
    };
    let body = html! {
        div.with-aside {
            @if rows.is_empty() {
                (ui::empty_state(icons::LuBadgeCheck, "No licences yet", "Nobody sees a price until you grant one."))
            } @else {
                (ui::table("Licences", columns, rows))
            }
            (ui::card("Grant a licence", ui::post_form("/console/licences/grant", &visit.csrf, form)))
        }
    };
    let description = "Who may see which venue's prices. A change applies from the next call.";
    Ok(visit.page(Page::new("Data licences", body).description(description)))
}

fn row(visit: &Visit, directory: &Directory, licence: &Licence) -> domain::Result<[Markup; 4]> {
    let holder = match (&licence.person_id, wire::parse_optional::<Role>("role", &licence.role)?) {
        (Some(person), _) => directory.email(person).to_owned(),
        (None, Some(role)) => format!("{} role", role.title()),
        (None, None) => "Everyone".to_owned(),
    };
    let last_day = wire::parse_optional("ends_on", &licence.ends_on)?;
    let revoke =
        Button::secondary("Revoke").small().confirm(format!("Revoke this licence of {holder}?"));
    Ok(ui::cells![
        licence.venue.as_deref().unwrap_or("Every venue"),
        holder,
        last_day.map_or(html! { span.muted { "No end" } }, ui::date),
        ui::post_form(&format!("{PATH}/{}/revoke", licence.id), &visit.csrf, revoke),
    ])
}

#[derive(Deserialize)]
struct Grant {
    /// A person's id or a role.
    holder: Option<String>,
    /// An address, where the members are too many for the menu of holders.
    person: Option<String>,
    venue: Option<String>,
    ends_on: Option<String>,
}

async fn grant_form(
    visit: Visit,
    Form(Grant { mut holder, person, venue, ends_on }): Form<Grant>,
) -> Reply {
    let role = holder.take_if(|holder| holder.parse::<Role>().is_ok());
    let outcome = async {
        let person_id = Directory::chosen(&visit, holder.or(person)).await?;
        let licences = vec![Licence { id: String::new(), person_id, role, venue, ends_on }];
        grant(visit.clone(), Json(LicenceList { licences })).await
    };
    Ok(match outcome.await {
        Ok(_) => visit.done(PATH, "The licence is granted."),
        Err(refusal) => visit.refused(PATH, refusal.0),
    })
}

async fn revoke_form(visit: Visit, id: Path<String>) -> Reply {
    revoke(visit.clone(), id).await?;
    Ok(visit.done(PATH, "The licence is revoked."))
}
