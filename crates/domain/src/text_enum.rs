/// Declares an enum with one spelling for JSON, SQL, schemas and the command line.
#[macro_export]
macro_rules! text_enum {
    ($(#[$meta:meta])* $vis:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $text:literal),+ $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        $vis enum $name {
            $($(#[$variant_meta])* $variant),+
        }

        impl $name {
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text),+
                }
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::Error;

            fn from_str(text: &str) -> $crate::Result<Self> {
                Self::ALL.iter().copied().find(|value| value.as_str() == text).ok_or_else(|| {
                    let known = [$($text),+].join(", ");
                    $crate::Error::invalid(format!("`{text:.40}` is not one of: {known}"))
                })
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl $crate::__macro_support::schemars::JsonSchema for $name {
            fn schema_name() -> ::std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(
                _: &mut $crate::__macro_support::schemars::SchemaGenerator,
            ) -> $crate::__macro_support::schemars::Schema {
                $crate::__macro_support::schemars::json_schema!({"type": "string", "enum": [$($text),+]})
            }
        }

        $crate::stored_as_text!($name);
    };
}

/// Gives a type with `as_str` and `FromStr` its JSON and SQL forms.
#[macro_export]
macro_rules! stored_as_text {
    ($name:ident) => {
        const _: () = {
            use ::std::result::Result;
            use $crate::__macro_support::serde;
            use $crate::__macro_support::sqlx::{self, Postgres, error::BoxDynError, postgres};

            impl serde::Serialize for $name {
                fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                    out.serialize_str(self.as_str())
                }
            }

            impl<'de> serde::Deserialize<'de> for $name {
                fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                    $crate::parse_json_string(input)
                }
            }

            impl sqlx::Type<Postgres> for $name {
                fn type_info() -> postgres::PgTypeInfo {
                    <&str as sqlx::Type<Postgres>>::type_info()
                }
            }

            impl postgres::PgHasArrayType for $name {
                fn array_type_info() -> postgres::PgTypeInfo {
                    <&str as postgres::PgHasArrayType>::array_type_info()
                }
            }

            impl sqlx::Encode<'_, Postgres> for $name {
                fn encode_by_ref(
                    &self,
                    out: &mut postgres::PgArgumentBuffer,
                ) -> Result<sqlx::encode::IsNull, BoxDynError> {
                    <&str as sqlx::Encode<Postgres>>::encode(self.as_str(), out)
                }
            }

            impl sqlx::Decode<'_, Postgres> for $name {
                fn decode(value: postgres::PgValueRef<'_>) -> Result<Self, BoxDynError> {
                    Ok(value.as_str()?.parse::<Self>()?)
                }
            }
        };
    };
}

/// Reads a string through `FromStr`, without copying it.
#[doc(hidden)]
pub fn parse_json_string<'de, D, T>(input: D) -> Result<T, D::Error>
where
    D: serde::Deserializer<'de>,
    T: std::str::FromStr<Err = crate::Error>,
{
    struct Text<T>(std::marker::PhantomData<T>);

    impl<T: std::str::FromStr<Err = crate::Error>> serde::de::Visitor<'_> for Text<T> {
        type Value = T;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a string")
        }

        fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<T, E> {
            text.parse().map_err(E::custom)
        }
    }

    input.deserialize_str(Text(std::marker::PhantomData))
}
