use std::sync::Arc;

use rustls::{
    RootCertStore,
    client::{WebPkiServerVerifier, danger::ServerCertVerifier},
    pki_types::{CertificateDer, PrivateKeyDer, UnixTime, pem::PemObject},
    server::WebPkiClientVerifier,
    sign::CertifiedKey,
};

use super::*;

#[tokio::test]
async fn a_certificate_serves_both_ends_under_its_own_name_only() {
    #[expect(deprecated, reason = "ring is the workspace’s one provider")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let path = tempfile::tempdir().unwrap();
    let dir = DataDir::open(path.path()).await.unwrap();
    let tls = dir.issue_certificates(["edge", "market-data"]).unwrap();
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(tls.join("ca.pem")).unwrap()).unwrap();
    let roots = Arc::new(roots);
    let certificate = CertificateDer::from_pem_file(tls.join("market-data.pem")).unwrap();

    let clients = WebPkiClientVerifier::builder_with_provider(roots.clone(), provider.clone())
        .build()
        .unwrap();
    clients.verify_client_cert(&certificate, &[], UnixTime::now()).unwrap();
    let servers =
        WebPkiServerVerifier::builder_with_provider(roots, provider.clone()).build().unwrap();
    let serves = |name: &'static str| {
        let name = name.try_into().unwrap();
        servers.verify_server_cert(&certificate, &[], &name, &[], UnixTime::now()).is_ok()
    };
    assert_eq!(["market-data", "edge", "localhost"].map(serves), [true, false, false]);

    let key = PrivateKeyDer::from_pem_file(tls.join("market-data.key")).unwrap();
    CertifiedKey::from_der(vec![certificate], key, &provider).unwrap();
    assert_eq!(mode(tls.join("market-data.key")), 0o600);
}
