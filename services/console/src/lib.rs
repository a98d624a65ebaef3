//! The web console and the admin API. It has no database: each page asks the owning service.
//!
//! A feature is a folder with a `routes` function, which is listed in [`start`].

mod approvals;
mod apps;
mod audit;
mod company;
mod directory;
mod exposure;
mod frame;
mod imports;
mod limits;
mod people;
mod policy;
mod recon;

use axum::response::Redirect;
pub use frame::{Failure, Links, Reply, Routes, Visit};

pub async fn start(context: &platform::Context) -> anyhow::Result<axum::Router> {
    let mut routes = Routes::default();
    routes.page("/console", "console.home", &[], home);
    routes.page("/console/", "console.home", &[], home);
    approvals::routes(&mut routes);
    apps::routes(&mut routes);
    audit::routes(&mut routes);
    company::routes(&mut routes);
    exposure::routes(&mut routes);
    imports::routes(&mut routes);
    limits::routes(&mut routes);
    people::routes(&mut routes);
    policy::routes(&mut routes);
    recon::routes(&mut routes);
    routes.serve(context)
}

async fn home(visit: Visit) -> Redirect {
    Redirect::to(visit.first_page())
}
