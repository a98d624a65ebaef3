//! Every name and literal here leads to the test's own listener on loopback, guard or no guard.

use std::{
    io::Write,
    net::SocketAddr,
    sync::atomic::{AtomicUsize, Ordering},
};

use reqwest::dns::{Addrs, Name, Resolving};
use rustls::{ServerConfig, pki_types::PrivateKeyDer};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpListener,
};
use tokio_rustls::TlsAcceptor;

use super::*;

const NAME: &str = "provider.test";
const OK: &str = "HTTP/1.1 200 OK\r\ncache-control: max-age=5\r\ncontent-length: 5\r\n\r\nhello";

struct FakeResolver(&'static [&'static str]);

impl Resolve for FakeResolver {
    fn resolve(&self, _: Name) -> Resolving {
        let found = self.0.iter().map(|address| SocketAddr::new(address.parse().unwrap(), 0));
        Box::pin(async { Ok(Box::new(found) as Addrs) })
    }
}

struct Server {
    port: u16,
    authority: tempfile::NamedTempFile,
    connections: Arc<AtomicUsize>,
}

impl Server {
    /// Sends `reply` to every request, and keeps the connection open.
    async fn start(reply: &'static str) -> Self {
        crate::install_crypto();
        let issued = rcgen::generate_simple_self_signed([NAME.to_owned()]).unwrap();
        let mut authority = tempfile::NamedTempFile::new().unwrap();
        authority.write_all(issued.cert.pem().as_bytes()).unwrap();
        let key = PrivateKeyDer::Pkcs8(issued.signing_key.serialize_der().into());
        let config = ServerConfig::builder_with_provider(Arc::new(crate::crypto()));
        let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let config = config.with_single_cert(vec![issued.cert.der().clone()], key).unwrap();
        let acceptor = TlsAcceptor::from(Arc::new(config));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let connections = Arc::new(AtomicUsize::new(0));
        let count = connections.clone();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                count.fetch_add(1, Ordering::SeqCst);
                let Ok(mut stream) = acceptor.accept(socket).await else { continue };
                while stream.read(&mut [0; 4096]).await.is_ok_and(|bytes| bytes > 0) {
                    stream.write_all(reply.as_bytes()).await.unwrap();
                }
            }
        });
        Self { port, authority, connections }
    }

    fn client(&self, allow: &str, answers: &'static [&'static str]) -> Outbound {
        self.client_within(TIME_LIMIT, allow, answers)
    }

    fn client_within(&self, time: Duration, allow: &str, answers: &'static [&str]) -> Outbound {
        let mut settings = Settings::default();
        settings.set("OUTBOUND_ALLOW", allow);
        settings.set("OUTBOUND_CA", self.authority.path().display());
        Outbound::build(&settings, FakeResolver(answers), time).unwrap()
    }

    fn url(&self, host: &str) -> String {
        format!("https://{host}:{}/", self.port)
    }

    fn connections(&self) -> usize {
        self.connections.load(Ordering::SeqCst)
    }
}

#[tokio::test]
async fn a_private_destination_answers_only_once_the_operator_allows_it() {
    let server = Server::start(OK).await;
    let url = server.url(NAME);
    assert!(server.client("", &["127.0.0.1"]).get(&url, 5).await.is_err());
    assert!(server.client("", &["::ffff:127.0.0.1"]).get(&url, 5).await.is_err());
    assert_eq!(server.connections(), 0);

    let reply = server.client("127.0.0.1", &["127.0.0.1"]).get(&url, 5).await.unwrap();
    assert_eq!(reply.body(), b"hello");
    assert_eq!(reply.headers()[header::CACHE_CONTROL], "max-age=5");
}

#[tokio::test]
async fn one_forbidden_address_among_a_names_answers_refuses_it() {
    let server = Server::start(OK).await;
    let client = server.client("127.0.0.1", &["127.0.0.1", "127.0.0.2"]);
    assert!(client.get(&server.url(NAME), 5).await.is_err());
    assert_eq!(server.connections(), 0);
}

#[tokio::test]
async fn a_literal_is_checked_however_it_is_spelled() {
    let server = Server::start(OK).await;
    let client = server.client("", &[]);
    for host in ["127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1", "[::ffff:127.0.0.1]"] {
        let request = Request::post(server.url(host)).body(Vec::new()).unwrap();
        let refusal = client.send(request, 5).await.unwrap_err();
        assert!(refusal.message.ends_with("is not a public address."), "{host}: {refusal}");
    }
    assert_eq!(server.connections(), 0);
}

#[tokio::test]
async fn only_https_without_credentials_and_with_the_right_certificate_will_do() {
    let server = Server::start(OK).await;
    let client = server.client("127.0.0.1", &["127.0.0.1"]);
    for url in [server.url(NAME).replace("https", "http"), server.url("me:secret@provider.test")] {
        assert_eq!(client.get(&url, 5).await.unwrap_err().code, Code::InvalidArguments);
    }
    assert_eq!(server.connections(), 0);
    let refusal = client.get(&server.url("another.test"), 5).await.unwrap_err();
    assert!(refusal.cause().unwrap().contains("certificate"), "{refusal:?}");
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let server =
        Server::start("HTTP/1.1 302 Found\r\nlocation: /\r\ncontent-length: 0\r\n\r\n").await;
    let reply = server.client("127.0.0.1", &["127.0.0.1"]).get(&server.url(NAME), 5).await;
    assert_eq!(reply.unwrap().status(), 302);
}

#[tokio::test]
async fn a_long_reply_is_refused_without_being_quoted() {
    let server = Server::start(OK).await;
    let client = server.client("127.0.0.1", &["127.0.0.1"]);
    let refusal = client.get(&server.url(NAME), 4).await.unwrap_err();
    assert_eq!(refusal, Error::new(Code::TooLarge, "The reply is over 4 bytes."));
}

#[tokio::test]
async fn a_reply_that_never_ends_is_given_up() {
    let server = Server::start("HTTP/1.1 200 OK\r\ncontent-length: 5\r\n\r\nhe").await;
    let client = server.client_within(Duration::from_millis(300), "127.0.0.1", &["127.0.0.1"]);
    let refusal = client.get(&server.url(NAME), 5).await.unwrap_err();
    assert!(refusal.cause().unwrap().contains("timed out"), "{refusal:?}");
}
