//! A client's own HTTPS site on loopback, and its signing key.

use std::{
    collections::HashMap,
    io::Write,
    sync::{Arc, Mutex},
};

use domain::Clock;
use jsonwebtoken::{Algorithm, EncodingKey, Header, jwk::Jwk};
use platform::secrets;
use rustls::{ServerConfig, crypto::CryptoProvider, pki_types::PrivateKeyDer};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpListener,
};
use tokio_rustls::TlsAcceptor;

use super::{Front, app::REDIRECT};
use crate::harness::Stack;

pub const ASSERTION_TYPE: (&str, &str) =
    ("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer");

pub struct Website {
    origin: String,
    certificate: tempfile::NamedTempFile,
    content: Arc<Mutex<Content>>,
}

#[derive(Default)]
struct Content {
    replies: HashMap<String, String>,
    requested: Vec<String>,
}

impl Website {
    pub async fn start() -> Self {
        platform::install_crypto();
        let issued = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let mut certificate = tempfile::NamedTempFile::new().unwrap();
        certificate.write_all(issued.cert.pem().as_bytes()).unwrap();
        let key = PrivateKeyDer::Pkcs8(issued.signing_key.serialize_der().into());
        let config =
            ServerConfig::builder_with_provider(CryptoProvider::get_default().unwrap().clone());
        let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let config = config.with_single_cert(vec![issued.cert.der().clone()], key).unwrap();
        let acceptor = TlsAcceptor::from(Arc::new(config));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("https://{}", listener.local_addr().unwrap());
        let content = Arc::<Mutex<Content>>::default();
        let served = content.clone();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                let Ok(stream) = acceptor.accept(socket).await else { continue };
                let (mut stream, mut head) = (BufReader::new(stream), String::new());
                while stream.read_line(&mut head).await.unwrap() > "\r\n".len() {}
                let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
                let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
                stream.read_exact(&mut body).await.unwrap();
                let reply = served.lock().unwrap().reply_to(head.split(' ').nth(1).unwrap());
                // The server hangs up on a reply that is too long.
                let _ = stream.write_all(reply.as_bytes()).await;
                let _ = stream.shutdown().await;
            }
        });
        Self { origin, certificate, content }
    }

    /// Replicas whose operator lets them reach this site.
    pub async fn front(&self, stack: &Stack) -> Front {
        Front::start(stack, &[("OUTBOUND_ALLOW", "127.0.0.1"), ("OUTBOUND_CA", self.authority())])
            .await
    }

    /// The file of the certificate to trust.
    pub fn authority(&self) -> &str {
        self.certificate.path().to_str().unwrap()
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    /// `head` is the status, and any headers.
    pub fn serve(&self, path: &str, head: &str, body: &Value) -> String {
        let length = body.to_string().len();
        let reply = format!(
            "HTTP/1.1 {head}\r\ncontent-type: application/json\r\nconnection: close\r\n\
             content-length: {length}\r\n\r\n{body}"
        );
        self.content.lock().unwrap().replies.insert(path.to_owned(), reply);
        self.url(path)
    }

    /// Publishes a metadata document with some fields changed, and returns its client id.
    pub fn publish(&self, path: &str, cache_control: &str, changes: Value) -> String {
        let usual = json!({"client_id": self.url(path), "client_name": "Site App", "redirect_uris": [REDIRECT]});
        let head = format!("200 OK\r\ncache-control: {cache_control}");
        self.serve(path, &head, &merged(usual, changes))
    }

    pub fn fetches(&self, path: &str) -> usize {
        self.content.lock().unwrap().requested.iter().filter(|asked| *asked == path).count()
    }
}

impl Content {
    fn reply_to(&mut self, path: &str) -> String {
        self.requested.push(path.to_owned());
        let missing = "HTTP/1.1 404 Not Found\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";
        self.replies.get(path).map_or(missing, String::as_str).to_owned()
    }
}

pub struct Key {
    id: &'static str,
    private: EncodingKey,
}

impl Key {
    pub fn new(id: &'static str) -> Self {
        let pair = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
        Self { id, private: EncodingKey::from_ec_der(&pair.serialize_der()) }
    }

    pub fn jwks(&self) -> Value {
        let public = Jwk::from_encoding_key(&self.private, Algorithm::ES256).unwrap();
        json!({"keys": [merged(json!(public), json!({"kid": self.id}))]})
    }

    pub fn sign(&self, claims: &Value) -> String {
        let header = Header { kid: Some(self.id.to_owned()), ..Header::new(Algorithm::ES256) };
        jsonwebtoken::encode(&header, claims, &self.private).unwrap()
    }
}

/// The claims of a fresh assertion, with some changed.
pub fn claims(client_id: &str, audience: &str, changes: Value) -> Value {
    let (exp, jti) = (Clock::System.now().timestamp() + 300, secrets::token(""));
    merged(
        json!({"iss": client_id, "sub": client_id, "aud": audience, "exp": exp, "jti": jti}),
        changes,
    )
}

pub fn merged(mut object: Value, changes: Value) -> Value {
    object.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    object
}
