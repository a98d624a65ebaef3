//! What an admin lets people read and spend.

mod budgets;
mod licences;

use domain::Scope;

use crate::Routes;

const ADMIN: &[Scope] = &[Scope::Administer];

pub fn routes(routes: &mut Routes) {
    licences::routes(routes);
    budgets::routes(routes);
}
