use domain::{Error, Event, Human, Result};
use platform::Tx;
use wire::auth::PasswordChange;

use crate::{
    Auth,
    credentials::{
        Account,
        guesses::Guess,
        password::{self, Hashed},
    },
    links, members,
    sessions::{self, Membership, Proof},
};

/// Changes it here, and wherever else the old one signs in alone. An organisation that asks for a
/// second factor has not seen one, so it keeps the old password; their names are returned.
pub(super) async fn change(
    auth: &Auth,
    by: Human<'_>,
    change: &PasswordChange,
) -> Result<Vec<String>> {
    let wrong = || Error::invalid("Your current password is not right.");
    let hashed = password::hash_new(&auth.keys, &by.email, &change.new).await?;
    let proof = Proof::by_password(auth, &by.email, &change.current, by.source_ip).await?;
    let mut proof = proof.ok_or_else(wrong)?;
    let here = proof.memberships.iter().position(|membership| membership.person == by.person);
    let here = here.ok_or_else(wrong)?;
    Guess::by_setting_password(auth, &by.email).await?;

    let locked = lock(auth.db.begin(&by).await?, &proof.memberships[here]).await?;
    let (mut tx, _) = locked.ok_or_else(wrong)?;
    let changed = replace(&mut tx, &mut proof.memberships[here], &hashed, by).await?;
    tx.commit(changed).await?;

    let mut unchanged = Vec::new();
    for other in proof.memberships.iter_mut().filter(|other| other.person != by.person) {
        match lock(auth.db.begin_as_system(other.tenant).await?, other).await? {
            Some((_, account)) if account.second_factor_is_due() => {
                unchanged.push(account.organisation)
            }
            Some((mut tx, _)) => {
                let changed = replace(&mut tx, other, &hashed, by).await?;
                tx.commit(changed).await?;
            }
            None => {}
        }
    }
    // So that this session can still switch.
    let mut tx = auth.db.begin(&by).await?;
    sessions::replace_proof(&mut tx, auth, by.connection, &proof).await?;
    tx.commit_bookkeeping().await?;
    Ok(unchanged)
}

/// Nothing, if a reset or a removal came first.
async fn lock(mut tx: Tx, membership: &Membership) -> Result<Option<(Tx, Account)>> {
    members::lock(&mut tx).await?;
    let account = Account::lock(&mut tx, membership.person).await?;
    Ok(account.filter(|account| membership.still_opens(account)).map(|account| (tx, account)))
}

async fn replace(
    tx: &mut Tx,
    membership: &mut Membership,
    new: &Hashed,
    by: Human<'_>,
) -> Result<Event> {
    let person = membership.person;
    password::store(tx, person, new).await?;
    sessions::end_others(tx, person, by.connection).await?;
    links::cancel_reset(tx, person).await?;
    *membership = Membership::by_password(membership.tenant, person, new.as_str());
    Ok(Event::change("password.changed").fact("person_id", person))
}
