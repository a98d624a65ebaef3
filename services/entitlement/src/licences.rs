use chrono::NaiveDate;
use domain::{Caller, Error, Event, PersonId, Result, Role};
use platform::{Db, Tx};
use tonic::{Request, Response};
use wire::entitlement::{self, LicenceList, RevokeLicenceRequest, licences_server::Licences};

const MOST_IN_ONE_GRANT: usize = 1000;

domain::id_type!(LicenceId, OfLicence, "lic");

#[derive(sqlx::FromRow, serde::Serialize)]
struct Licence {
    id: LicenceId,
    person_id: Option<PersonId>,
    role: Option<Role>,
    venue: Option<String>,
    ends_on: Option<NaiveDate>,
}

pub struct Service(pub Db);

#[tonic::async_trait]
impl Licences for Service {
    async fn held(&self, request: Request<()>) -> wire::Reply<LicenceList> {
        let (caller, ()) = wire::open(request)?;
        Ok(reply(list(&self.0, &caller, true).await?))
    }

    async fn list(&self, request: Request<()>) -> wire::Reply<LicenceList> {
        let (caller, ()) = wire::open(request)?;
        Ok(reply(list(&self.0, &caller, false).await?))
    }

    async fn grant(&self, request: Request<LicenceList>) -> wire::Reply<LicenceList> {
        let (caller, list) = wire::open(request)?;
        Ok(reply(grant(&self.0, &caller, list.licences).await?))
    }

    async fn revoke(&self, request: Request<RevokeLicenceRequest>) -> wire::Reply<()> {
        let (caller, request) = wire::open(request)?;
        Ok(Response::new(revoke(&self.0, &caller, wire::parse("id", &request.id)?).await?))
    }
}

async fn list(db: &Db, caller: &Caller, only_held: bool) -> Result<Vec<Licence>> {
    let sql = "select * from licences
                where not $1 or person_id = $2 or person_id is null and coalesce(role, $3) = $3
                order by venue nulls first, role nulls first, person_id nulls first";
    let query = sqlx::query_as(sql).bind(only_held).bind(caller.person).bind(caller.role);
    Ok(query.fetch_all(&mut *db.read(caller.tenant).await?).await?)
}

async fn grant(
    db: &Db,
    caller: &Caller,
    wanted: Vec<entitlement::Licence>,
) -> Result<Vec<Licence>> {
    if !(1..=MOST_IN_ONE_GRANT).contains(&wanted.len()) {
        return Err(Error::invalid(format!("licences: give from 1 to {MOST_IN_ONE_GRANT}")));
    }
    let mut tx = db.begin(caller).await?;
    tx.raise_version().await?;
    let mut granted = Vec::new();
    for licence in wanted {
        granted.push(save(&mut tx, licence.try_into()?).await?);
    }
    tx.commit(Event::change("licences.granted").fact("licences", &granted)).await?;
    Ok(granted)
}

async fn save(tx: &mut Tx, licence: Licence) -> Result<Licence> {
    if let Some(person) = licence.person_id {
        tx.require_member(person).await?;
    }
    let saved = sqlx::query_as(
        "insert into licences (id, person_id, role, venue, ends_on) values ($1, $2, $3, $4, $5)
         on conflict (tenant_id, person_id, role, venue) do update set ends_on = $5 returning *",
    );
    let saved = saved.bind(licence.id).bind(licence.person_id).bind(licence.role);
    Ok(saved.bind(licence.venue).bind(licence.ends_on).fetch_one(&mut **tx).await?)
}

async fn revoke(db: &Db, caller: &Caller, id: LicenceId) -> Result<()> {
    let mut tx = db.begin(caller).await?;
    tx.raise_version().await?;
    let delete = sqlx::query_as("delete from licences where id = $1 returning *").bind(id);
    let revoked: Option<Licence> = delete.fetch_optional(&mut *tx).await?;
    let revoked = revoked.ok_or_else(|| Error::not_found("The licence"))?;
    tx.commit(Event::change("licence.revoked").fact("licence", revoked)).await
}

impl TryFrom<entitlement::Licence> for Licence {
    type Error = Error;

    fn try_from(licence: entitlement::Licence) -> Result<Self> {
        if licence.person_id.is_some() && licence.role.is_some() {
            return Err(Error::invalid("A licence is for a person or for a role, not both."));
        }
        Ok(Self {
            id: LicenceId::generate(),
            person_id: wire::parse_optional("person_id", &licence.person_id)?,
            role: wire::parse_optional("role", &licence.role)?,
            venue: licence.venue.as_deref().map(domain::market::venue).transpose()?,
            ends_on: wire::parse_optional("ends_on", &licence.ends_on)?,
        })
    }
}

fn reply(licences: Vec<Licence>) -> Response<LicenceList> {
    let licences = licences.into_iter().map(|licence| entitlement::Licence {
        id: licence.id.to_string(),
        person_id: licence.person_id.map(|id| id.to_string()),
        role: licence.role.map(|role| role.to_string()),
        venue: licence.venue,
        ends_on: licence.ends_on.map(|day| day.to_string()),
    });
    Response::new(LicenceList { licences: licences.collect() })
}
