//! Files and folders that only their owner can read.

use std::{
    fs::{self, DirBuilder, File},
    io::{self, ErrorKind, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::Path,
};

use anyhow::{Context, Result, anyhow};
use ring::rand::{SecureRandom, SystemRandom};

/// Reads the secret in this file. If there is none, it first writes 32 random bytes there as hex.
pub fn secret_file(path: &Path) -> Result<String> {
    if let Some(secret) = unless_missing(fs::read_to_string(path), path)? {
        return Ok(secret.trim().to_owned());
    }
    let mut bytes = [0; 32];
    SystemRandom::new().fill(&mut bytes).map_err(|_| anyhow!("the system has no randomness"))?;
    let secret = data_encoding::HEXLOWER.encode(&bytes);
    write_private(path, &secret)?;
    Ok(secret)
}

/// Replaces a file in one step, with mode 0600, so that no reader or crash sees half of it.
pub fn write_private(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    if let Some(folder) = path.parent() {
        create_folder(folder)?;
    }
    let draft = path.with_added_extension(format!("{:x}.new", fastrand::u64(..)));
    let write = || {
        let mut file = create_file(&draft)?;
        file.write_all(content.as_ref())?;
        file.sync_all()?;
        fs::rename(&draft, path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub(crate) fn create_file(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create_new(true).mode(0o600).open(path)
}

pub(crate) fn create_folder(path: &Path) -> Result<()> {
    let created = DirBuilder::new().recursive(true).mode(0o700).create(path);
    created.with_context(|| format!("cannot create the directory {}", path.display()))
}

pub(crate) fn unless_missing<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some).with_context(|| format!("cannot use {}", path.display())),
    }
}
