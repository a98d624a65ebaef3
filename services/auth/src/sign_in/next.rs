use serde::{Deserialize, Serialize};

const MOST_BYTES: usize = 8192;

/// Where to go after signing in. It is always a path on this origin.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Next(String);

impl Next {
    /// Anything that could lead elsewhere gives the console's home page.
    pub fn new(wanted: &str) -> Self {
        // Browsers read `\` as `/`, and drop tabs and line breaks.
        let local = matches!(wanted.as_bytes(), [b'/', second, ..] if !b"/\\".contains(second))
            && wanted.bytes().all(|byte| byte.is_ascii_graphic());
        if local && wanted.len() <= MOST_BYTES { Self(wanted.to_owned()) } else { Self::default() }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The address of a page that comes first, and then leads here.
    pub fn after(&self, path: &str) -> String {
        let next: String = url::form_urlencoded::byte_serialize(self.0.as_bytes()).collect();
        format!("{path}?next={next}")
    }
}

impl Default for Next {
    fn default() -> Self {
        Self("/console".to_owned())
    }
}

impl From<String> for Next {
    fn from(wanted: String) -> Self {
        Self::new(&wanted)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_local_address_is_kept_whole() {
        let authorize = "/authorize?redirect_uri=https%3A%2F%2Fapp.example&state=a//b";
        assert_eq!(Next::new(authorize).as_str(), authorize);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn a_browser_never_leaves_the_origin(wanted in "(https:)?[/\\\\\t\n .@]{0,4}other\\.example") {
            let here = url::Url::parse("https://finance.example/sign-in").unwrap();
            prop_assert_eq!(here.join(Next::new(&wanted).as_str()).unwrap().origin(), here.origin());
        }
    }
}
