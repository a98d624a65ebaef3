use axum::{Json, http::StatusCode};
use axum_extra::extract::Form;
use serde::Deserialize;
use ui::{Button, Column, Field, Markup, Page, html, icons};
use utoipa_axum::routes;
use wire::{
    Link,
    quota::{Budget, BudgetList, budgets_client::BudgetsClient},
};

use super::ADMIN;
use crate::{Reply, Routes, Visit, directory::Directory};

const PATH: &str = "/console/budgets";
const SET: &str = "/console/budgets/set";
const EVERYONE: &str = "The whole organisation";

pub fn routes(routes: &mut Routes) {
    routes.page(PATH, "budgets.list", ADMIN, page);
    routes.form(SET, "budgets.set", ADMIN, set_form);
    routes.api("budgets.list", ADMIN, routes!(list));
    routes.api("budgets.set", ADMIN, routes!(set));
}

fn client(visit: &Visit) -> BudgetsClient<Link> {
    BudgetsClient::new(visit.links().quota.clone())
}

/// List usage budgets (quotas), with what has been used
#[utoipa::path(get, path = "/api/v1/budgets", responses((status = 200, body = BudgetList)))]
async fn list(visit: Visit) -> Reply<Json<BudgetList>> {
    Ok(Json(client(&visit).list(visit.request(())).await?.into_inner()))
}

/// Set a usage budget (quota), or with no allowance remove it
#[utoipa::path(put, path = "/api/v1/budgets", responses((status = 204)))]
async fn set(visit: Visit, Json(budget): Json<Budget>) -> Reply<StatusCode> {
    client(&visit).set(visit.request(budget)).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn page(visit: Visit) -> Reply {
    let Json(list) = list(visit.clone()).await?;
    let holders = list.budgets.iter().filter_map(|budget| budget.person_id.clone());
    let directory = Directory::load(&visit, holders.collect()).await?;
    let rows = list.budgets.iter().map(|budget| row(&visit, &directory, budget));
    let rows = rows.collect::<domain::Result<Vec<_>>>()?;
    let columns = [
        Column::Text("For"),
        Column::Text("Budget"),
        Column::Text("Used"),
        Column::Text("Resets"),
        Column::Actions,
    ];
    let form = html! {
        (directory.field("person_id", "For", EVERYONE))
        (Field::input("number", "allowance", "Allowance").required())
        (Field::select("meter", "Of", [("calls", "Calls"), ("units", "Units (instruments quoted)")]))
        (Field::select("period", "Each", [("day", "Day"), ("month", "Month")]))
        div.row { (Button::primary("Set budget")) }
    };
    let body = html! {
        div.with-aside {
            @if rows.is_empty() {
                (ui::empty_state(icons::LuGauge, "No budgets yet", "Agents are held only by the rate cap."))
            } @else {
                (ui::table("Budgets", columns, rows))
            }
            (ui::card("Set a budget", ui::post_form(SET, &visit.csrf, form)))
        }
    };
    let description = "A budget is a hard stop for agents. Days and months are in UTC.";
    Ok(visit.page(Page::new("Usage budgets", body).description(description)))
}

fn row(visit: &Visit, directory: &Directory, budget: &Budget) -> domain::Result<[Markup; 5]> {
    let allowance = budget.allowance.unwrap_or_default();
    let remove = html! {
        (ui::hidden("person_id", budget.person_id.as_deref().unwrap_or_default()))
        (ui::hidden("meter", &budget.meter))
        (ui::hidden("period", &budget.period))
        (Button::secondary("Remove").small().confirm("Remove this budget?"))
    };
    Ok(ui::cells![
        budget.person_id.as_deref().map_or(EVERYONE, |person| directory.email(person)),
        html! { (ui::number(allowance)) " " (budget.meter) " a " (budget.period) },
        html! { (ui::number(budget.used)) (ui::progress("Used", budget.used.unsigned_abs(), allowance.unsigned_abs())) },
        ui::time(wire::parse("resets_at", &budget.resets_at)?),
        ui::post_form(SET, &visit.csrf, remove),
    ])
}

#[derive(Deserialize)]
struct Set {
    person_id: Option<String>,
    meter: String,
    period: String,
    allowance: Option<i64>,
}

async fn set_form(
    visit: Visit,
    Form(Set { person_id, meter, period, allowance }): Form<Set>,
) -> Reply {
    let outcome = async {
        let person_id = Directory::chosen(&visit, person_id).await?;
        let budget = Budget { person_id, meter, period, allowance, ..Budget::default() };
        set(visit.clone(), Json(budget)).await
    };
    Ok(match outcome.await {
        Ok(_) if allowance.is_none() => visit.done(PATH, "The budget is removed."),
        Ok(_) => visit.done(PATH, "The budget is set."),
        Err(refusal) => visit.refused(PATH, refusal.0),
    })
}
