//! Mutual TLS between services. A certificate's DNS name says which service holds it.

use std::{convert::Infallible, path::PathBuf, pin::pin, sync::Arc, time::Duration};

use anyhow::{Context as _, Result};
use axum::{Router, response::IntoResponse};
use domain::Peer;
use hyper_util::rt::{TokioExecutor, TokioIo};
use rustls::{
    RootCertStore, ServerConfig,
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, pem::PemObject},
    server::{ParsedCertificate, WebPkiClientVerifier},
};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tonic::transport::{self, Channel, ClientTlsConfig, Endpoint};
use tower::ServiceExt;

use crate::{Settings, Tasks};

const HANDSHAKE_DEADLINE: Duration = Duration::from_secs(5);
const WINDOW_BYTES: u32 = 4 << 20;

/// A service's certificate and key, and the authority that vouches for its peers, as PEM.
pub struct Identity {
    authority: Vec<u8>,
    certificate: Vec<u8>,
    key: Vec<u8>,
}

impl Identity {
    pub fn load(settings: &Settings) -> Result<Self> {
        let read = |name| {
            let path: PathBuf = settings.required(name)?;
            std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
        };
        Ok(Self {
            authority: read("TLS_CA")?,
            certificate: read("TLS_CERT")?,
            key: read("TLS_KEY")?,
        })
    }

    /// A channel that accepts only `peer`'s certificate at these addresses.
    pub fn channel<'a>(
        &self,
        peer: Peer,
        addresses: impl IntoIterator<Item = &'a str>,
    ) -> Result<Channel> {
        let tls = ClientTlsConfig::new()
            .ca_certificate(transport::Certificate::from_pem(&self.authority))
            .identity(transport::Identity::from_pem(&self.certificate, &self.key))
            .domain_name(peer.as_str())
            .timeout(HANDSHAKE_DEADLINE);
        let endpoint = |address| {
            Endpoint::from_shared(format!("https://{address}"))?
                .connect_timeout(Duration::from_secs(2))
                .http2_keep_alive_interval(Duration::from_secs(10))
                .tls_config(tls.clone())
        };
        let endpoints = addresses.into_iter().map(endpoint).collect::<Result<Vec<_>, _>>();
        Ok(match endpoints.with_context(|| format!("bad address for {peer}"))?.as_slice() {
            [only] => only.connect_lazy(),
            several => Channel::balance_list(several.iter().cloned()),
        })
    }

    /// Serves HTTP/2 to other services until shutdown. Each request carries its sender as a
    /// [`Peer`] extension, and runs to its end even if the sender goes away.
    pub fn serve(&self, listener: TcpListener, routes: Router, tasks: &Tasks) -> Result<()> {
        let acceptor = self.acceptor()?;
        let (routes, tasks) = (routes.with_state(()), tasks.clone());
        tasks.clone().background(async move {
            let mut listener = listener;
            loop {
                let (socket, _) = axum::serve::Listener::accept(&mut listener).await;
                let served = serve_peer(socket, acceptor.clone(), routes.clone(), tasks.clone());
                tasks.spawn(async {
                    if let Err(error) = served.await {
                        tracing::debug!("a peer's connection ended: {error:#}");
                    }
                });
            }
        });
        Ok(())
    }

    fn acceptor(&self) -> Result<TlsAcceptor> {
        let mut authorities = RootCertStore::empty();
        for certificate in CertificateDer::pem_slice_iter(&self.authority) {
            authorities.add(certificate?)?;
        }
        let chain = CertificateDer::pem_slice_iter(&self.certificate).collect::<Result<_, _>>()?;
        let crypto = Arc::new(crate::crypto());
        let clients =
            WebPkiClientVerifier::builder_with_provider(authorities.into(), crypto.clone());
        let mut config = ServerConfig::builder_with_provider(crypto)
            .with_protocol_versions(&[&rustls::version::TLS13])?
            .with_client_cert_verifier(clients.build()?)
            .with_single_cert(chain, PrivateKeyDer::from_pem_slice(&self.key)?)?;
        config.alpn_protocols = vec![b"h2".to_vec()];
        Ok(Arc::new(config).into())
    }
}

async fn serve_peer(
    socket: TcpStream,
    tls: TlsAcceptor,
    routes: Router,
    tasks: Tasks,
) -> Result<()> {
    socket.set_nodelay(true)?;
    let stream = tokio::time::timeout(HANDSHAKE_DEADLINE, tls.accept(socket)).await??;
    let certificates = stream.get_ref().1.peer_certificates().unwrap_or_default();
    let peer = certificates.first().and_then(holder_of).context("not a service's certificate")?;

    let stopping = tasks.stopping();
    let service = hyper::service::service_fn(move |mut request: http::Request<_>| {
        request.extensions_mut().insert(peer);
        let handled = tasks.spawn(routes.clone().oneshot(request));
        async {
            let panicked = |_| Ok(http::StatusCode::INTERNAL_SERVER_ERROR.into_response());
            handled.await.unwrap_or_else(panicked) as Result<_, Infallible>
        }
    });
    let mut connection = pin!(
        hyper::server::conn::http2::Builder::new(TokioExecutor::new())
            .max_concurrent_streams(4096)
            .initial_connection_window_size(16 * WINDOW_BYTES)
            .initial_stream_window_size(WINDOW_BYTES)
            .serve_connection(TokioIo::new(stream), service)
    );
    tokio::select! {
        ended = connection.as_mut() => return Ok(ended?),
        () = stopping => connection.as_mut().graceful_shutdown(),
    }
    Ok(connection.await?)
}

fn holder_of(certificate: &CertificateDer<'_>) -> Option<Peer> {
    let certificate = ParsedCertificate::try_from(certificate).ok()?;
    Peer::ALL.iter().copied().find(|peer| {
        ServerName::try_from(peer.as_str())
            .is_ok_and(|name| rustls::client::verify_server_name(&certificate, &name).is_ok())
    })
}
