use std::{
    fs::{self, File, Permissions, TryLockError},
    os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use domain::Error;

use crate::{orphan, private::create_folder, secret_file};

/// Marks a directory as ours, and carries its lock.
const MARKER: &str = ".counterfoil-dev";

/// The private directory of one development stack, locked for as long as this value lives.
#[derive(Debug)]
pub struct DataDir {
    path: PathBuf,
    lock: File,
}

impl DataDir {
    /// Creates the directory or takes it over, and stops whatever a killed supervisor left running.
    /// One that is in use, or is not ours, is refused with a [`domain::Error`].
    pub async fn open(path: &Path) -> Result<Self> {
        create_folder(path).map_err(|error| Error::invalid(format!("{error:#}")))?;
        let path = path.canonicalize()?;
        let (shown, marker) = (path.display(), path.join(MARKER));
        if path.metadata()?.uid() != nix::unistd::geteuid().as_raw() {
            bail!(Error::invalid(format!(
                "{shown} belongs to another user. Run as that user, or choose another data directory."
            )));
        }
        if !contents(&path)?.is_empty() && !marker.exists() {
            bail!(Error::invalid(format!(
                "{shown} holds files that Counterfoil did not make. Choose a new or empty data directory."
            )));
        }
        fs::set_permissions(&path, Permissions::from_mode(0o700))?;
        let lock = File::options().append(true).create(true).mode(0o600).open(marker)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!(Error::invalid(format!(
                "Counterfoil is already running in {shown}. Stop it, or choose another data directory."
            ))),
            locked => locked.with_context(|| format!("cannot lock {shown}"))?,
        }
        let dir = Self { path, lock };
        orphan::stop_all(&dir).await?;
        Ok(dir)
    }

    /// Deletes all the data. Call it before anything is started here.
    pub fn reset(&self) -> Result<()> {
        contents(&self.path)?.iter().try_for_each(|path| {
            let is_folder = path.symlink_metadata()?.is_dir();
            let removed = if is_folder { fs::remove_dir_all(path) } else { fs::remove_file(path) };
            removed.with_context(|| format!("cannot delete {}", path.display()))
        })
    }

    /// Whether nothing has been started here since it was made or reset.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(contents(&self.path)?.is_empty())
    }

    /// Absolute.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The [`secret_file`] `secrets/NAME`.
    pub fn secret(&self, name: &str) -> Result<String> {
        secret_file(&self.path.join("secrets").join(name))
    }
}

impl Drop for DataDir {
    fn drop(&mut self) {
        // Closing is not enough while another thread is between fork and exec.
        let _ = self.lock.unlock();
    }
}

/// Leaves out the marker, and what may be there before us without being in our way: a volume's
/// `lost+found`, and the file of `dev --data-dir DIR > DIR/dev.log`.
fn contents(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.retain(|path| {
        let is_log = path.extension().is_some_and(|extension| extension == "log");
        !(is_log || path.ends_with(MARKER) || path.ends_with("lost+found"))
    });
    Ok(paths)
}
