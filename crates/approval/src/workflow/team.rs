use domain::{PersonId, Result, Role};
use sqlx::PgConnection;

#[derive(Clone, Debug, sqlx::FromRow)]
pub(super) struct Member {
    pub person_id: PersonId,
    pub name: String,
    pub role: Role,
    /// Members in whose name a reverse proxy of theirs could prepare work.
    pub acted_for: Vec<PersonId>,
}

impl Member {
    pub fn is_among(&self, makers: &[PersonId]) -> bool {
        self.acted_for.iter().chain([&self.person_id]).any(|name| makers.contains(name))
    }
}

/// The tenant's members at this moment, by name.
#[derive(Debug)]
pub(super) struct Team(pub Vec<Member>);

impl Team {
    pub async fn read(connection: &mut PgConnection) -> Result<Self> {
        let members =
            "select person_id, name, role, acted_for from auth.current_members order by name";
        Ok(Self(sqlx::query_as(members).fetch_all(connection).await?))
    }

    pub fn member(&self, person: PersonId) -> Option<&Member> {
        self.0.iter().find(|member| member.person_id == person)
    }

    pub fn name(&self, person: PersonId) -> String {
        self.member(person).map_or("A former member", |member| &member.name).to_owned()
    }
}
