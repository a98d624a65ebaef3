use std::path::PathBuf;

use anyhow::Result;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair, KeyUsagePurpose,
};

use crate::{DataDir, write_private};

impl DataDir {
    /// Writes a new authority, `ca.pem`, and for each name `NAME.pem` and `NAME.key`, good for both
    /// ends of a connection. Returns their folder. The authority's key is not kept.
    pub fn issue_certificates<'a>(
        &self,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Result<PathBuf> {
        let folder = self.path().join("tls");
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "Counterfoil development authority");
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let authority = CertifiedIssuer::self_signed(params, KeyPair::generate()?)?;
        write_private(&folder.join("ca.pem"), authority.pem())?;

        for name in names {
            let mut params = CertificateParams::new([name.to_owned()])?;
            params.distinguished_name.push(DnType::CommonName, name);
            params.use_authority_key_identifier_extension = true;
            params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
            params.extended_key_usages =
                vec![ExtendedKeyUsagePurpose::ServerAuth, ExtendedKeyUsagePurpose::ClientAuth];
            let key = KeyPair::generate()?;
            let certificate = params.signed_by(&key, &authority)?;
            write_private(&folder.join(format!("{name}.pem")), certificate.pem())?;
            write_private(&folder.join(format!("{name}.key")), key.serialize_pem())?;
        }
        Ok(folder)
    }
}
