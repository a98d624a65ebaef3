use domain::Result;
use wire::auth::{Person, people_client::PeopleClient};

use crate::Visit;

/// The organisation's people, past and present, for pages that hold only their ids.
pub struct Directory(Vec<Person>);

impl Directory {
    pub async fn load(visit: &Visit) -> Result<Self> {
        let people =
            PeopleClient::new(visit.links().auth.clone()).directory(visit.request(())).await?;
        Ok(Self(people.into_inner().people))
    }

    pub fn email<'a>(&'a self, id: &'a str) -> &'a str {
        self.0.iter().find(|person| person.person_id == id).map_or(id, |person| &person.email)
    }

    /// Current members, as a menu's values and labels.
    pub fn choices(&self) -> impl Iterator<Item = (&str, &str)> {
        let current = self.0.iter().filter(|person| !person.removed);
        current.map(|person| (person.person_id.as_str(), person.email.as_str()))
    }
}
