//! Where a code may be sent.

use url::Url;

const MAX_BYTES: usize = 2048;
/// Schemes that the desktop MCP clients own. Any other could start an arbitrary program.
const PRIVATE_SCHEMES: [&str; 7] =
    ["claude", "cursor", "vscode", "vscode-insiders", "vscodium", "windsurf", "zed"];
/// The destination of every redirect to the person's own computer.
pub const LOOPBACK: &str = "localhost";
pub const RULE: &str = "A redirect URI must be https, http on loopback, or the private scheme of \
                        a known desktop client, with no fragment or user name.";

/// A redirect URI that is HTTPS, loopback, or an allowed private scheme.
#[derive(Clone, Debug)]
pub struct Redirect {
    text: String,
    url: Url,
}

impl Redirect {
    pub fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(text).ok()?;
        let plain = text.len() <= MAX_BYTES
            && text.bytes().all(|byte| byte.is_ascii_graphic())
            && url.fragment().is_none()
            && url.username().is_empty()
            && url.password().is_none();
        let redirect = Self { text: text.to_owned(), url };
        let safe = match redirect.url.scheme() {
            "https" => true,
            "http" => redirect.is_loopback(),
            scheme => PRIVATE_SCHEMES.contains(&scheme),
        };
        (plain && safe).then_some(redirect)
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Exactly, except that a native app may listen on whichever loopback port is free.
    pub fn matches(&self, registered: &str) -> bool {
        self.text == registered
            || self.is_loopback() && without_port(&self.text) == without_port(registered)
    }

    /// Who receives the code: a host, or a private scheme such as `cursor://`.
    pub fn destination(&self) -> String {
        match (self.url.scheme(), self.url.host_str()) {
            _ if self.is_loopback() => LOOPBACK.to_owned(),
            ("https", Some(host)) => host.trim_end_matches('.').to_owned(),
            (scheme, _) => format!("{scheme}://"),
        }
    }

    /// The address as a person should see it before they agree.
    pub fn host(&self) -> String {
        let host = self.url.host_str().unwrap_or_default();
        match self.url.scheme() {
            "http" | "https" => self.url.authority().to_owned(),
            scheme => format!("{scheme}://{host}"),
        }
    }

    pub fn with<'a>(&self, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Url {
        let mut url = self.url.clone();
        url.query_pairs_mut().extend_pairs(pairs);
        url
    }

    fn is_loopback(&self) -> bool {
        matches!(self.url.scheme(), "http" | "https")
            && matches!(self.url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
    }
}

/// The text before the port and the text after it.
fn without_port(uri: &str) -> (&str, &str) {
    let host_start = uri.find("://").map_or(0, |at| at + 3);
    let end = uri[host_start..].find(['/', '?']).map_or(uri.len(), |at| host_start + at);
    let (origin, rest) = uri.split_at(end);
    let portless = origin.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(':');
    (portless.unwrap_or(origin), rest)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn only_https_loopback_and_known_schemes_receive_a_code() {
        for (uri, destination) in [
            ("https://App.example./cb?x=1", "app.example"),
            ("http://127.0.0.1:33418", "localhost"),
            ("http://[::1]/cb", "localhost"),
            ("cursor://anysphere.cursor-mcp/oauth/callback", "cursor://"),
            ("cursor://localhost/callback", "cursor://"),
        ] {
            assert_eq!(Redirect::parse(uri).unwrap().destination(), destination);
        }
        for uri in [
            "http://app.example/cb",
            "http://localhost.app.example/cb",
            "http://localhost@app.example/cb",
            "https://user@app.example/cb",
            "https://app.example/cb#part",
            "https://app.example/c\nb",
            "javascript:alert(1)",
            "file:///cb",
            "/cb",
        ] {
            assert!(Redirect::parse(uri).is_none(), "{uri}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn only_a_loopback_port_may_differ(
            hosts in prop::array::uniform2("localhost|127\\.0\\.0\\.1|\\[::1\\]|app\\.example"),
            ports in prop::array::uniform2("|:80|:3000|:51234"),
            paths in prop::array::uniform2("|/|/cb|/cb/|/cb:1|\\?a=1"),
        ) {
            let [asked, registered] = [0, 1].map(|i| format!("https://{}{}{}", hosts[i], ports[i], paths[i]));
            let same_port = ports[0] == ports[1] || hosts[0] != "app.example";
            let expected = hosts[0] == hosts[1] && paths[0] == paths[1] && same_port;
            prop_assert_eq!(Redirect::parse(&asked).unwrap().matches(&registered), expected);
        }
    }
}
