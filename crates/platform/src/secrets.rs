//! Random tokens, hashes, and the keys that a service derives from its one secret.

use std::str::FromStr;

use data_encoding::{BASE64URL_NOPAD, HEXLOWER};
use domain::{Error, Result};
use ring::{
    aead::{self, Aad, LessSafeKey, Nonce, UnboundKey},
    digest, hmac,
    rand::{SecureRandom, SystemRandom},
};

pub fn fill_randomly(bytes: &mut [u8]) {
    SystemRandom::new().fill(bytes).expect("the operating system supplies random bytes");
}

pub fn random<const BYTES: usize>() -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    fill_randomly(&mut bytes);
    bytes
}

/// 256 random bits after a prefix, by which secret scanners can know it.
pub fn token(prefix: &str) -> String {
    format!("{prefix}{}", BASE64URL_NOPAD.encode(&random::<32>()))
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> [u8; 32] {
    to_array(digest::digest(&digest::SHA256, bytes.as_ref()).as_ref())
}

pub fn hex(bytes: impl AsRef<[u8]>) -> String {
    HEXLOWER.encode(bytes.as_ref())
}

/// Compares secrets without revealing, through timing, where they differ.
pub fn same(a: impl AsRef<[u8]>, b: impl AsRef<[u8]>) -> bool {
    sha256(a) == sha256(b)
}

fn to_array(digest: &[u8]) -> [u8; 32] {
    digest.try_into().expect("SHA-256 gives 32 bytes")
}

/// A service's secret key. It stays outside the database, so a dump alone opens nothing.
#[derive(Clone)]
pub struct Keyring(hmac::Key);

impl FromStr for Keyring {
    type Err = &'static str;

    fn from_str(secret: &str) -> Result<Self, Self::Err> {
        match secret.len() {
            32.. => Ok(Self(hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()))),
            _ => Err("use at least 32 random characters"),
        }
    }
}

impl Keyring {
    /// A keyed hash. Different purposes never give related results.
    pub fn mac(&self, purpose: &'static str, message: impl AsRef<[u8]>) -> [u8; 32] {
        let input = [purpose.as_bytes(), b"\0", message.as_ref()].concat();
        to_array(hmac::sign(&self.0, &input).as_ref())
    }

    /// Encrypts for one `place`, such as a tenant and a column, so that it opens nowhere else.
    pub fn seal(&self, place: &str, plain: impl AsRef<[u8]>) -> Vec<u8> {
        let nonce = random::<{ aead::NONCE_LEN }>();
        let mut sealed = plain.as_ref().to_vec();
        self.cipher(place)
            .seal_in_place_append_tag(
                Nonce::assume_unique_for_key(nonce),
                Aad::empty(),
                &mut sealed,
            )
            .expect("far below the cipher's size limit");
        [&nonce[..], &sealed].concat()
    }

    pub fn open(&self, place: &str, sealed: &[u8]) -> Result<Vec<u8>> {
        let opened = sealed.split_first_chunk().and_then(|(nonce, body)| {
            let (nonce, mut body) = (Nonce::assume_unique_for_key(*nonce), body.to_vec());
            Some(self.cipher(place).open_in_place(nonce, Aad::empty(), &mut body).ok()?.to_vec())
        });
        opened.ok_or_else(|| Error::internal("a sealed value does not open with this secret key"))
    }

    fn cipher(&self, place: &str) -> LessSafeKey {
        let key = UnboundKey::new(&aead::CHACHA20_POLY1305, &self.mac("seal", place));
        LessSafeKey::new(key.expect("a 32-byte key"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sealed_value_opens_only_in_its_place_with_its_key() {
        let (ours, theirs): (Keyring, Keyring) =
            (token("").parse().unwrap(), token("").parse().unwrap());
        let sealed = ours.seal("acme", "secret");
        assert_eq!(ours.open("acme", &sealed).unwrap(), b"secret");
        assert!(ours.open("globex", &sealed).is_err() && theirs.open("acme", &sealed).is_err());
    }
}
