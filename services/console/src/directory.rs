use std::collections::HashMap;

use domain::{Error, Result};
use ui::Field;
use wire::auth::{DirectoryQuery, Person, PersonList, people_client::PeopleClient};

use crate::Visit;

/// The people that a page names or lets one choose, for pages that hold only their ids.
pub struct Directory {
    emails: HashMap<String, String>,
    menu: Vec<Person>,
}

impl Directory {
    pub async fn load(visit: &Visit, mut person_ids: Vec<String>) -> Result<Self> {
        person_ids.sort_unstable();
        person_ids.dedup();
        let found = ask(visit, DirectoryQuery { person_ids, email: None }).await?;
        let emails = found.people.into_iter().map(|person| (person.person_id, person.email));
        Ok(Self { emails: emails.collect(), menu: found.menu })
    }

    /// The id of the person in a [`Directory::field`], which holds an id or an address.
    pub async fn chosen(visit: &Visit, field: Option<String>) -> Result<Option<String>> {
        let Some(email) = field.as_deref().filter(|text| text.contains('@')) else {
            return Ok(field);
        };
        let query = DirectoryQuery { person_ids: Vec::new(), email: Some(email.trim().to_owned()) };
        let person = ask(visit, query).await?.people.into_iter().next();
        let person = person.ok_or_else(|| Error::not_found("A member with that address"))?;
        Ok(Some(person.person_id))
    }

    pub fn email<'a>(&'a self, id: &'a str) -> &'a str {
        self.emails.get(id).map_or(id, String::as_str)
    }

    /// Current members, as a menu's values and labels, unless they are too many for one.
    pub fn choices(&self) -> impl Iterator<Item = (&str, &str)> {
        self.menu.iter().map(|person| (person.person_id.as_str(), person.email.as_str()))
    }

    pub fn has_choices(&self) -> bool {
        !self.menu.is_empty()
    }

    /// Asks for a person: from a menu or, among many, by address. `nobody` says what none means.
    pub fn field(&self, name: &str, label: &str, nobody: &str) -> Field {
        match self.has_choices() {
            true => Field::select(name, label, [("", nobody)].into_iter().chain(self.choices())),
            false => {
                Field::input("email", name, &format!("{label} (email address)")).placeholder(nobody)
            }
        }
    }
}

async fn ask(visit: &Visit, query: DirectoryQuery) -> Result<PersonList> {
    let mut people = PeopleClient::new(visit.links().auth.clone());
    Ok(people.directory(visit.request(query)).await?.into_inner())
}
