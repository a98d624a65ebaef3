//! The apps that people have connected: each person's own, and everyone's for an admin.

use axum::extract::{Path, Query};
use maud::{Markup, html};
use serde::Deserialize;
use ui::{Button, Column, icons};
use wire::auth::{AppTarget, ConnectedApp, ConnectedApps, ListConnectedAppsRequest};

use super::{ADMIN, apps, parts, rules};
use crate::{Reply, Routes, Visit};

pub const OWN: &str = "/console/apps";
pub const EVERYONE: &str = "/console/app-access";

pub fn routes(routes: &mut Routes) {
    routes.page(OWN, "apps.list_own", &[], own);
    routes.page(EVERYONE, "apps.list", ADMIN, everyone);
    routes.form("/console/apps/{id}/disconnect", "apps.disconnect", &[], |visit, id| {
        disconnect(visit, id, OWN)
    });
    routes.form("/console/app-access/{id}/disconnect", "apps.disconnect", ADMIN, |visit, id| {
        disconnect(visit, id, EVERYONE)
    });
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Position {
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
}

pub async fn list(visit: &Visit, everyone: bool, position: Position) -> Reply<ConnectedApps> {
    let request = ListConnectedAppsRequest { everyone, cursor: position.cursor };
    Ok(apps(visit).list_connected_apps(visit.request(request)).await?.into_inner())
}

async fn own(visit: Visit, Query(position): Query<Position>) -> Reply {
    let found = list(&visit, false, position).await?;
    let columns = ["App", "Purpose", "Connected", "Ends unless used by"].map(Column::Text);
    let rows = found.connections.iter().map(|app| {
        ui::cells![
            name(app),
            parts::access(&app.purpose, &app.scopes),
            parts::time(&app.connected_at),
            parts::time(&app.expires_at),
            disconnect_button(&visit, OWN, app),
        ]
    });
    let [app, purpose, connected, ends] = columns;
    let table = ui::table("Your apps", [app, purpose, connected, ends, Column::Actions], rows);
    let address = ui::card("Connect an app", ui::code_block(format!("{}/mcp", visit.public_url())))
        .description("Give this address to your AI app. It will send you here to agree.");
    let body = html! { (listing(OWN, "You have connected no apps", &found, table)) (address) };
    Ok(visit.page(parts::personal_page(OWN, body)))
}

async fn everyone(visit: Visit, Query(position): Query<Position>) -> Reply {
    let policy = apps(&visit).get_app_policy(visit.request(())).await?.into_inner();
    let found = list(&visit, true, position).await?;
    let rows = found.connections.iter().map(|app| {
        let question = format!("Block {} for everyone, and end its connections?", app.policy_entry);
        let block = Button::secondary("Block").value("block", &app.policy_entry).confirm(question);
        let block = ui::post_form(rules::PAGE, &visit.csrf, block.small());
        ui::cells![
            name(app),
            app.person_email,
            parts::access(&app.purpose, &app.scopes),
            parts::time(&app.connected_at),
            html! { div.row { (block) (disconnect_button(&visit, EVERYONE, app)) } },
        ]
    });
    let [app, person, purpose, connected] =
        ["App", "Person", "Purpose", "Connected"].map(Column::Text);
    let table = ui::table("Connections", [app, person, purpose, connected, Column::Actions], rows);
    let body = listing(EVERYONE, "Nobody has connected an app", &found, table);
    Ok(visit.page(rules::with_cut_off(&visit, &policy, parts::admin_page(EVERYONE, body))))
}

async fn disconnect(visit: Visit, Path(id): Path<String>, back: &str) -> Reply {
    Ok(match apps(&visit).disconnect_app(visit.request(AppTarget { id })).await {
        Ok(_) => visit.done(back, "The app is disconnected."),
        Err(refusal) => visit.refused(back, refusal),
    })
}

fn listing(path: &str, when_empty: &str, found: &ConnectedApps, table: Markup) -> Markup {
    let older = found.next_cursor.as_ref().map(|cursor| format!("{path}?cursor={cursor}"));
    html! {
        @if found.connections.is_empty() {
            (ui::empty_state(icons::LuPlug, when_empty, "An app appears here once it is allowed."))
        } @else {
            (table)
            (ui::pager(None, older.as_deref().map(|href| ("Older", href))))
        }
    }
}

fn name(app: &ConnectedApp) -> Markup {
    html! { bdi { (app.app_name) } p.sub.truncate title=(app.client_id) { (app.policy_entry) } }
}

fn disconnect_button(visit: &Visit, list: &str, app: &ConnectedApp) -> Markup {
    let path = format!("{list}/{}/disconnect", app.id);
    parts::action(visit, &path, "Disconnect", "Disconnect this app? Its next call will be refused.")
}
