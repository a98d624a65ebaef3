use std::{borrow::Cow, fmt, hash::Hash, marker::PhantomData, str::FromStr};

use sqlx::{
    Postgres,
    encode::IsNull,
    error::BoxDynError,
    postgres::{PgArgumentBuffer, PgHasArrayType, PgTypeInfo, PgValueRef},
};
use uuid::Uuid;

use crate::{Error, Result};

/// Says what an [`Id`] names. Declare one with [`id_type!`](crate::id_type).
pub trait IdKind: Copy + Ord + Hash + Send + Sync + 'static {
    const PREFIX: &'static str;
}

/// A time-ordered UUID in the database, and `prefix_<32 hex digits>` everywhere else.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id<K>(Uuid, PhantomData<K>);

/// Declares an id type and its prefix: `id_type!(MatchId, MatchKind, "mat")`.
#[macro_export]
macro_rules! id_type {
    ($(#[$meta:meta])* $name:ident, $kind:ident, $prefix:literal) => {
        #[doc(hidden)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $kind {}

        impl $crate::IdKind for $kind {
            const PREFIX: &'static str = $prefix;
        }

        $(#[$meta])*
        pub type $name = $crate::Id<$kind>;
    };
}

id_type!(TenantId, OfTenant, "ten");
id_type!(PersonId, OfPerson, "per");
id_type!(ServiceAccountId, OfServiceAccount, "svc");
id_type!(
    /// One grant of access: a connected app, a console session or an admin API token.
    ConnectionId,
    OfConnection,
    "con"
);
id_type!(
    /// An audit event. A call's id is the id of its call record, and is its receipt.
    EventId,
    OfEvent,
    "evt"
);
id_type!(ApprovalId, OfApproval, "apr");
id_type!(ImportId, OfImport, "imp");
id_type!(AccountId, OfAccount, "acc");
id_type!(LineId, OfLine, "lin");
id_type!(MatchId, OfMatch, "mat");

impl TenantId {
    /// Owns the audit records that belong to no customer, such as counts of calls with no token.
    pub const PLATFORM: Self = Self::from_uuid(Uuid::nil());
}

impl<K: IdKind> Id<K> {
    pub fn generate() -> Self {
        Self::from_uuid(Uuid::now_v7())
    }

    pub const fn from_uuid(uuid: Uuid) -> Self {
        Self(uuid, PhantomData)
    }

    pub const fn uuid(self) -> Uuid {
        self.0
    }
}

impl<K: IdKind> fmt::Display for Id<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(K::PREFIX)?;
        f.write_str("_")?;
        f.write_str(self.0.simple().encode_lower(&mut Uuid::encode_buffer()))
    }
}

impl<K: IdKind> fmt::Debug for Id<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<K: IdKind> FromStr for Id<K> {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let digits = text.strip_prefix(K::PREFIX).and_then(|rest| rest.strip_prefix('_'));
        let uuid = digits.and_then(|digits| Uuid::try_parse(digits).ok());
        uuid.map(Self::from_uuid).ok_or_else(|| {
            Error::invalid(format!("expected an id made of `{}_` and 32 hex digits", K::PREFIX))
        })
    }
}

impl<K: IdKind> serde::Serialize for Id<K> {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

impl<'de, K: IdKind> serde::Deserialize<'de> for Id<K> {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        crate::parse_json_string(input)
    }
}

impl<K: IdKind> schemars::JsonSchema for Id<K> {
    fn schema_name() -> Cow<'static, str> {
        K::PREFIX.into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let pattern = format!("^{}_[0-9a-f]{{32}}$", K::PREFIX);
        schemars::json_schema!({"type": "string", "pattern": pattern})
    }
}

impl<K> sqlx::Type<Postgres> for Id<K> {
    fn type_info() -> PgTypeInfo {
        <Uuid as sqlx::Type<Postgres>>::type_info()
    }
}

impl<K> PgHasArrayType for Id<K> {
    fn array_type_info() -> PgTypeInfo {
        Uuid::array_type_info()
    }
}

impl<K> sqlx::Encode<'_, Postgres> for Id<K> {
    fn encode_by_ref(&self, out: &mut PgArgumentBuffer) -> Result<IsNull, BoxDynError> {
        sqlx::Encode::<Postgres>::encode_by_ref(&self.0, out)
    }
}

impl<K: IdKind> sqlx::Decode<'_, Postgres> for Id<K> {
    fn decode(value: PgValueRef<'_>) -> Result<Self, BoxDynError> {
        <Uuid as sqlx::Decode<Postgres>>::decode(value).map(Self::from_uuid)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_parses_only_as_its_own_kind() {
        let id = MatchId::generate();
        assert_eq!(id.to_string().parse::<MatchId>().unwrap(), id);
        assert!(id.to_string().parse::<LineId>().is_err());
    }
}
