//! The organisation's members, and each person's own account.

mod account;
mod api;
mod grants;
mod invitations;
mod list;
mod member;
mod parts;
mod second_factors;

use domain::Scope;
use wire::{
    Link,
    auth::{my_account_client::MyAccountClient, people_client::PeopleClient},
};

use crate::{Routes, Visit};

const ADMIN: &[Scope] = &[Scope::Administer];

pub fn routes(routes: &mut Routes) {
    list::routes(routes);
    member::routes(routes);
    invitations::routes(routes);
    grants::routes(routes);
    account::routes(routes);
    second_factors::routes(routes);
    api::routes(routes);
}

fn people(visit: &Visit) -> PeopleClient<Link> {
    PeopleClient::new(visit.links().auth.clone())
}

fn my_account(visit: &Visit) -> MyAccountClient<Link> {
    MyAccountClient::new(visit.links().auth.clone())
}
