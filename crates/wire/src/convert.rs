use std::{fmt::Display, str::FromStr};

use chrono::SecondsFormat;
use domain::{Caller, Error, Id, IdKind, Money, Result, Timestamp};
use uuid::Uuid;

use crate::common;

/// Reads an id, enum, date, time or decimal from its wire form. A refusal names the field.
pub fn parse<T: FromStr<Err: Display>>(field: &str, text: &str) -> Result<T> {
    text.parse().map_err(|error| Error::invalid(format!("{field}: {error}")))
}

pub fn parse_optional<T: FromStr<Err: Display>>(
    field: &str,
    text: &Option<String>,
) -> Result<Option<T>> {
    text.as_deref().map(|text| parse(field, text)).transpose()
}

/// A time in its wire form.
pub fn time(at: Timestamp) -> String {
    at.to_rfc3339_opts(SecondsFormat::AutoSi, true)
}

impl From<Money> for common::Money {
    fn from(money: Money) -> Self {
        Self { amount: money.decimal().to_string(), currency: money.currency.to_string() }
    }
}

impl TryFrom<&common::Money> for Money {
    type Error = Error;

    fn try_from(money: &common::Money) -> Result<Self> {
        Self::from_decimal(parse("amount", &money.amount)?, money.currency.parse()?)
    }
}

impl From<&Caller> for common::Caller {
    fn from(caller: &Caller) -> Self {
        Self {
            call: caller.call.uuid().into(),
            tenant: caller.tenant.uuid().into(),
            person: caller.person.uuid().into(),
            email: caller.email.clone(),
            service_account: caller.service_account.map(|id| id.uuid().into()),
            role: caller.role.to_string(),
            channel: caller.channel.to_string(),
            connection: caller.connection.uuid().into(),
            granted: caller.granted.to_string(),
            client_id: caller.client_id.clone(),
            app_name: caller.app_name.clone(),
            purpose: caller.purpose.clone(),
            source_ip: caller.source_ip.map(|address| address.to_string()),
        }
    }
}

impl TryFrom<common::Caller> for Caller {
    type Error = Error;

    fn try_from(caller: common::Caller) -> Result<Self> {
        Ok(Self {
            call: id(&caller.call)?,
            tenant: id(&caller.tenant)?,
            person: id(&caller.person)?,
            email: caller.email,
            service_account: caller.service_account.as_deref().map(id).transpose()?,
            role: caller.role.parse()?,
            channel: caller.channel.parse()?,
            connection: id(&caller.connection)?,
            granted: caller.granted.parse()?,
            client_id: caller.client_id,
            app_name: caller.app_name,
            purpose: caller.purpose,
            source_ip: parse_optional("source_ip", &caller.source_ip)?,
        })
    }
}

fn id<K: IdKind>(bytes: &[u8]) -> Result<Id<K>> {
    Uuid::from_slice(bytes).map(Id::from_uuid).map_err(Error::internal)
}
